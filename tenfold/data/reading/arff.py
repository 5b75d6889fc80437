"""Weka's ARFF: comma-separated text under a list of its columns."""

import csv
import re
from collections.abc import Collection

from tenfold.data.reading.delimited import DelimitedFile
from tenfold.data.reading.formats import Codebook
from tenfold.data.reading.layout import Layout, name_columns
from tenfold.data.reading.options import ReadOptions
from tenfold.errors import TableError

_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(.*)""")


class ArffFile(DelimitedFile):
    escape = "\\"

    def _tidy(self, text: str) -> str:
        return re.sub(r"(?m)^[ \t]*%[^\r\n]*", "", text)

    def _lay_out(self, lines: list[str], options: ReadOptions, expected: Collection[str]) -> Layout:
        attributes, numbered = [], enumerate(map(str.strip, self._lines()), 1)
        for _, line in numbered:
            if found := _ATTRIBUTE.match(line):
                attributes.append((found[1] or found[2] or found[3] or "", found[4]))
            elif line.lower().startswith("@data"):
                break
        number, first = next(((at, line) for at, line in numbered if line), (0, ""))
        if not attributes or not first:
            raise TableError("this ARFF file lacks `@attribute` lines, or rows below `@data`.")
        if first.startswith("{"):
            raise TableError(f"line {number:,} is sparse ARFF. Save it in full, or as CSV.")
        declared = "".join(kind for _, kind in attributes if kind.startswith("{")) + first
        self._quote = '"' if declared.count('"') > declared.count("'") else "'"
        layout = name_columns([name for name, _ in attributes])
        layout.skip, layout.spans, layout.decimal = number - 1, options.spans(), "."
        kinds = zip(layout.names, (kind for _, kind in attributes), strict=True)
        self.codebook = Codebook(
            values={name: self._states(kind) for name, kind in kinds if kind.startswith("{")}
        )
        return layout

    def _states(self, kind: str) -> dict[str, str]:
        listed = [kind[1:].rpartition("}")[0][: csv.field_size_limit()]]
        reader = csv.reader(listed, quotechar=self._quote, escapechar="\\", skipinitialspace=True)
        return {state.strip(): state.strip() for row in reader for state in row}
