"""Delimited text, gzipped or not: find the separator, and stream the cells as text.

Arrow parses the file. Python's `csv` reads only the first rows, and finds the line of a fault.
"""

import csv
import gzip
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import TextIO

import pyarrow as pa
import pyarrow.csv

from tenfold.data.reading import limits
from tenfold.data.reading.formats import Batch, TableFile
from tenfold.data.reading.layout import SAMPLE_ROWS, ReadOptions, Row, find_layout
from tenfold.errors import TableError

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SAMPLE_CHARACTERS = 4_000_000


class DelimitedFile(TableFile):
    unit = "line"

    def __init__(
        self, path: Path, gzipped: bool, options: ReadOptions, expected: Collection[str]
    ) -> None:
        self._path, self._gzipped, self._encoding = path, gzipped, options.encoding
        lines = self._first_lines()
        given = {"tab": "\t", "\\t": "\t", "space": " "}.get(options.separator or "")
        self._separator = given or options.separator or _find_separator(lines, expected)
        if len(self._separator.encode()) != 1 or self._separator in '"\r\n':
            raise TableError(
                "`separator:` must be one plain character, such as ';', or `tab`.",
                keys=["separator"],
            )
        self.separator = self._separator
        sample = list(islice(self._rows(), min(SAMPLE_ROWS, len(lines))))
        self.layout = find_layout(sample, options, self.unit, expected)
        if self.separator != ",":
            shown = _SEPARATORS.get(self._separator, repr(self.separator))
            self.layout.notes.insert(0, f"Cells are separated by {shown}.")
        self._refuse_ragged(sample)
        self._refuse_oversize(sum(map(len, lines)) / len(lines))

    def batches(self, positions: Collection[int]) -> Iterator[Batch]:
        self.blank_lines = 0
        multiline = False
        try:
            with self._bytes() as stream, ThreadPoolExecutor(1) as pool:
                reader = self._reader(stream)
                ahead = pool.submit(next, reader, None)
                while (batch := ahead.result()) is not None:
                    ahead = pool.submit(next, reader, None)  # parse while the caller converts
                    columns = batch.columns
                    multiline = multiline or any(map(_has_line_break, columns))
                    yield dict(enumerate(columns))
        except pa.ArrowInvalid:
            self._refuse_ragged(self._rows(strict=True))
            raise
        if multiline:  # Arrow lets an unclosed quote swallow the lines that follow
            self._refuse_ragged(self._rows(strict=True))

    def locate(self, rows: Sequence[int]) -> list[int]:
        data = (row.first for row in self._rows() if row.first > self.layout.skip)
        found = {i: line for i, line in enumerate(islice(data, max(rows) + 1)) if i in rows}
        return [found.get(row, self.layout.skip + row + 1) for row in rows]

    def _text(self) -> TextIO:
        if self._gzipped:
            return gzip.open(self._path, "rt", encoding=self._encoding, newline="")
        return self._path.open(encoding=self._encoding, newline="")

    def _lines(self) -> Iterator[str]:
        with self._text() as file:
            yield file.readline().removeprefix("\ufeff")
            yield from file

    def _first_lines(self) -> list[str]:
        lines, size = [], 0
        for line in islice(filter(str.strip, self._lines()), SAMPLE_ROWS):
            if "\0" in line:
                raise UnicodeError
            lines.append(line)
            size += len(line)
            if size > _SAMPLE_CHARACTERS and len(lines) > 10:
                break
        return lines

    def _rows(self, strict: bool = False) -> Iterator[Row]:
        """The rows that are not empty."""
        lines = map(_squeeze, self._lines()) if self._separator == " " else self._lines()
        reader = csv.reader(lines, delimiter=self._separator, strict=strict)
        last = 0
        try:
            for cells in reader:
                row = Row(last + 1, reader.line_num, [unpad(cell) for cell in cells])
                last = row.last
                if any(row.cells):
                    yield row
        except csv.Error:
            raise TableError(
                f'line {last + 1:,} has a quote (") that is not closed at the end of its cell, or '
                f"a cell of over {csv.field_size_limit():,} characters. Mend that cell."
            ) from None

    def _bytes(self) -> pa.NativeFile:
        """The file as UTF-8, with one separator between cells."""
        if self._encoding.lower() in ("utf-8", "utf8", "utf-8-sig") and self._separator != " ":
            return pa.input_stream(pa.OSFile(str(self._path)), "gzip" if self._gzipped else None)
        copy = pa.BufferOutputStream()
        with self._text() as file:
            while text := "".join(file.readlines(1 << 20)):
                copy.write((_squeeze(text) if self._separator == " " else text).encode())
        return pa.BufferReader(copy.getvalue())

    def _reader(self, stream: pa.NativeFile) -> pyarrow.csv.CSVStreamingReader:
        def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
            if row.text.replace(self._separator, "").replace('""', "").strip():
                return "error"
            self.blank_lines += 1
            return "skip"

        names = [str(position) for position in range(len(self.layout.names))]
        return pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=self.layout.skip,
                block_size=min(max(len(names) << 14, 1 << 22), 1 << 26),  # many rows per block
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self._separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=skip_if_blank,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )

    def _refuse_ragged(self, rows: Iterable[Row]) -> None:
        width = len(self.layout.names)
        for row in rows:
            if row.first > self.layout.skip and len(row.cells) != width:
                cause = "an unclosed quote" if row.last > row.first else "a lost or extra separator"
                if self.separator == "," and row.last == row.first:
                    cause += ", such as a decimal comma or a comma in unquoted text"
                raise TableError(
                    f"line {row.first:,} has {len(row.cells):,} cell{'s' * (len(row.cells) > 1)} "
                    f"where the table has {width:,}. "
                    f"Look there for {cause}. If the table is not separated by "
                    f"{self.separator!r}, set `separator:` in the study file.",
                    keys=["separator"],
                )

    def _refuse_oversize(self, line_length: float) -> None:
        """Count the lines first if the file's size suggests that there are too many."""
        width = len(self.layout.names)
        most = min(limits.MAX_ROWS, limits.MAX_CELLS // width)
        if self._path.stat().st_size * (4 if self._gzipped else 1) > most * line_length:
            with self._text() as file:
                lines = -self.layout.skip
                while text := file.read(1 << 22):
                    lines += text.count("\n")
                    limits.check_size(lines, width)


def unpad(cell: str) -> str:
    """Without outer spaces, and without quotes that a space kept the parser from seeing."""
    quoted = cell.startswith(' "') and re.fullmatch(r' "(.*)"\s*', cell)
    return (quoted[1] if quoted else cell).strip()


def _squeeze(text: str) -> str:
    """Columns lined up with spaces, as if one space stood between them."""
    return re.sub(r"(?m)^ | (?=\r?$)", "", re.sub(r"[ \t]+", " ", text))


def _has_line_break(cells: pa.Array) -> bool:
    text = cells.buffers()[2]
    return text is not None and b"\n" in text.to_pybytes()


def _find_separator(lines: list[str], expected: Collection[str]) -> str:
    """The separator that cuts most lines into equally many cells."""
    if not lines or lines[0].strip() in expected:
        return ","
    lines = lines[:100]
    agreeing = {each: _agreeing_lines(lines, each) for each in ",;\t|"}
    best = max(agreeing, key=agreeing.__getitem__)
    if 2 * agreeing[best] < len(lines):
        spaced = _agreeing_lines(map(_squeeze, lines), " ")
        return " " if spaced > 0.9 * len(lines) else best
    rivals = [each for each, count in agreeing.items() if count == agreeing[best]]
    if len(rivals) == 1:
        return best
    from clevercsv import Detector  # slow to import, and seldom needed

    dialect = Detector().detect("".join(line[:1000].rstrip() + "\n" for line in lines), rivals)
    if dialect is None or dialect.delimiter not in rivals:
        raise TableError(
            f"its cells could be separated by {' or '.join(_SEPARATORS[r] for r in rivals)}. "
            f"Say which in the study file, as in `separator: {rivals[-1]!r}`.",
            keys=["separator"],
        )
    return dialect.delimiter


def _agreeing_lines(lines: Iterable[str], separator: str) -> int:
    counts = Counter(re.sub(r'"[^"]*"', "", line).count(separator) for line in lines)
    del counts[0]
    return max(counts.values(), default=0)
