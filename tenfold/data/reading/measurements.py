"""Read a column's cells as numbers, or say which cells stand in the way."""

from collections.abc import Callable, Sequence

import numpy as np

from tenfold.data.arrow import keep, matches
from tenfold.data.reading.cells import Filled
from tenfold.data.reading.formats import TableFile
from tenfold.data.reading.numerals import Doubt, parse_numbers, plain_value, read_numbers
from tenfold.data.reading.options import ReadOptions
from tenfold.errors import TableError

Places = Callable[[Sequence[int]], list[str]]


class NumberReader:
    """For the columns of one file. `options.decimal` is certain, and `likely` is only likely."""

    def __init__(
        self, file: TableFile, options: ReadOptions, likely: str | None, places: Places
    ) -> None:
        self.stored, self._places = file.stored, places
        self._stated, self._likely = options.decimal, likely
        self._sentinels = {
            v: m for m in options.missing if (v := plain_value(m.strip())) is not None
        }
        self.decimal_commas = False  # whether any were met

    def values(self, name: str, filled: Filled, guess: bool = False) -> np.ndarray:
        """The value of each distinct cell, or NaN if it is not a number.

        Marks that leave a column of numbers in doubt are an error, unless we may `guess`.
        """
        values = np.full(len(filled.texts), np.nan)
        stored = self.stored(name, filled.texts)
        typed = keep(filled.texts, ~stored)
        values[stored] = parse_numbers(keep(filled.texts, stored), ".")
        values[~stored], mark, doubt = read_numbers(typed, self._stated, self._likely)
        if not np.isnan(values).any():
            if doubt and not guess:
                raise self._doubtful(name, filled, np.flatnonzero(~stored), doubt)
            self.decimal_commas |= mark == "," and bool(matches(typed, ".*,.*").any())
        return values

    def without_sentinels(self, values: np.ndarray, missing: dict[str, int]) -> np.ndarray:
        """With gaps for the numbers under `missing:`, which are counted into `missing`."""
        for sentinel, marker in self._sentinels.items():
            with np.errstate(over="ignore"):
                found = (values == sentinel) | (values == float(np.float32(sentinel)))
            if count := int(found.sum()):
                missing[marker] = missing.get(marker, 0) + count
                values = np.where(found, np.nan, values)
        return values

    def strays(self, name: str, filled: Filled, values: np.ndarray, what: str = "numbers") -> str:
        stray = np.isnan(values)
        count = filled.counts[stray].sum()
        examples = self._examples(filled, np.flatnonzero(stray), 5)
        return (
            f"column {name!r} should hold {what}, but {count:,} of its cells "
            f"{'does' if count == 1 else 'do'} not: {examples}"
            f"{' and more' if count > 5 else ''}."
        )

    def _doubtful(self, name: str, filled: Filled, typed: np.ndarray, doubt: Doubt) -> TableError:
        cells = " beside ".join(self._examples(filled, typed[c], 1) for c in doubt.cells if c.any())
        if doubt.mixed and self._stated:
            return TableError(f"column {name!r} mixes decimal marks: {cells}. Mend the cells.")
        cause = "so it mixes decimal marks" if doubt.mixed else "where the marks are ambiguous"
        return TableError(
            f"column {name!r} has {cells}, {cause}. Mend the cells or, in the study file, set "
            '`decimal: ","` if 1,250 is one and a quarter, or `decimal: "."` if 1.250 is.',
            keys=["decimal"],
        )

    def _examples(self, filled: Filled, codes: np.ndarray, most: int) -> str:
        rows = np.flatnonzero(np.isin(filled.codes, codes))[:most].tolist()
        texts = [filled.texts[int(filled.codes[row])].as_py()[:40] for row in rows]
        return ", ".join(f"{t!r} ({p})" for t, p in zip(texts, self._places(rows), strict=True))
