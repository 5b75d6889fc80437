"""Gather a file's columns compactly, before their types are decided.

The text of a large table outweighs its values. So each batch is reduced as it arrives: to floats
while a column holds only plain numbers and gaps, and otherwise to its distinct cells and codes.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenfold.core.table import code_type
from tenfold.data.arrow import as_text, from_numpy, keep, matches, strings, to_numpy
from tenfold.data.reading.formats import Batch, TableFile
from tenfold.data.reading.limits import check_size
from tenfold.data.reading.numerals import is_number
from tenfold.errors import TableError

_EXACT_INTEGERS = 1e15  # floats would run longer identifiers together
_ZERO_PADDED = re.compile(r"\s*0\d").match  # perhaps a code, which must keep its spelling


@dataclass(frozen=True)
class Texts:
    """Row i holds spellings[codes[i]]. The spellings are distinct, and each is in some row."""

    spellings: pa.Array
    codes: np.ndarray

    @classmethod
    def of(cls, cells: pa.Array) -> "Texts":
        encoded = cells.dictionary_encode()
        codes = to_numpy(encoded.indices).astype(code_type(len(encoded.dictionary)))
        return cls(encoded.dictionary, codes)

    @classmethod
    def join(cls, pieces: list["Texts"]) -> "Texts":
        if len(pieces) <= 1:
            return pieces[0] if pieces else _NO_TEXTS
        pooled = cls.of(pa.concat_arrays([piece.spellings for piece in pieces]))
        starts = np.cumsum([0, *(len(piece.spellings) for piece in pieces)])
        codes = [pooled.codes[at:].take(p.codes) for at, p in zip(starts, pieces, strict=False)]
        return cls(pooled.spellings, np.concatenate(codes))

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.spellings))

    def trimmed(self) -> pa.Array:
        """The spellings without outer spaces, or quotes that a space hid from the parser."""
        spellings = self.spellings
        if matches(spellings, ' ".*').any():
            spellings = pc.replace_substring_regex(spellings, r'^ "(.*)"\s*$', r"\1")
        return pc.utf8_trim_whitespace(spellings)

    def cells(self) -> pa.Array:
        return self.trimmed().take(from_numpy(self.codes))

    def keep(self, rows: np.ndarray) -> "Texts":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.spellings)) > 0
        return Texts(keep(self.spellings, used), (used.cumsum() - 1).astype(codes.dtype)[codes])


_NO_TEXTS = Texts(strings([]), np.empty(0, np.int8))


@dataclass(frozen=True)
class Numbers:
    """Finite values, and the marker that stood at each NaN."""

    values: np.ndarray
    gaps: Texts = _NO_TEXTS

    @classmethod
    def join(cls, pieces: list["Numbers"]) -> "Numbers":
        gaps = Texts.join([piece.gaps for piece in pieces if len(piece.gaps.codes)])
        return cls(np.concatenate([piece.values for piece in pieces]), gaps)

    def keep(self, rows: np.ndarray) -> "Numbers":
        return Numbers(self.values[rows], self.gaps.keep(rows[np.isnan(self.values)]))


Cells = Texts | Numbers


class Gatherer:
    """Reads a file's columns, and counts what it leaves out on the way."""

    def __init__(self, file: TableFile, markers: Collection[str], decimal: str | None) -> None:
        self._file, self._markers, self._decimal = file, strings(markers), decimal
        self.rows = self.empty_rows = 0
        self.totals_row = False
        self.blank_columns: set[int] = set()

    def gather(self, names: Collection[str], as_texts: Collection[str]) -> dict[str, Cells]:
        """These columns, in the file's order. Those in `as_texts` keep their spelling."""
        wanted = {i: name for i, name in enumerate(self._file.layout.names) if name in names}
        texts: dict[int, list[Texts]] = {i: [] for i in wanted if wanted[i] in as_texts}
        numbers: dict[int, list[Numbers]] = {i: [] for i in wanted if i not in texts}
        late = []
        for batch in self._tidy_batches(wanted):
            for position, pieces in list(numbers.items()):
                if piece := self._numbers(batch[position], pieces):
                    pieces.append(piece)
                elif numbers.pop(position):
                    late.append(wanted[position])
                else:
                    texts[position] = []
            for position in texts:
                texts[position].append(Texts.of(as_text(batch[position])))
        if not self.rows:
            raise TableError("it has a header but no rows of data.")
        cells: dict[str, Cells] = {wanted[i]: Texts.join(texts.pop(i)) for i in list(texts)}
        for position in list(numbers):
            cells[wanted[position]] = Numbers.join(numbers.pop(position))
            if self.rows > 100_000:
                pa.default_memory_pool().release_unused()
        if late:  # their earlier cells were kept only as values
            cells |= self.gather(late, late)
        return {name: cells[name] for name in wanted.values()}

    def _numbers(self, cells: pa.Array, earlier: list[Numbers]) -> Numbers | None:
        """The cells as floats, if they are all plain numbers or gaps."""
        if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
            return _stored_numbers(cells)
        cells = as_text(cells)
        if not earlier and any(map(_ZERO_PADDED, cells[:20].to_pylist())):
            return None
        # A cast that fails is slow, so it is not tried on a column that has had gaps.
        clean = not earlier or not len(earlier[-1].gaps.codes)
        if clean and (values := self._floats(cells)) is not None:
            return Numbers(values)
        cells = pc.utf8_trim_whitespace(cells)
        gaps = to_numpy(pc.is_in(cells, value_set=self._markers))
        if (values := self._floats(keep(cells, ~gaps))) is None:
            return None
        spread = np.full(len(cells), np.nan)
        spread[~gaps] = values
        return Numbers(spread, Texts.of(keep(cells, gaps)))

    def _floats(self, cells: pa.Array) -> np.ndarray | None:
        if self._decimal == ",":
            if pc.any(pc.match_substring(cells, ".")).as_py():
                return None
            cells = pc.replace_substring(cells, ",", ".")
        try:
            values = to_numpy(cells.cast(pa.float64()))
        except pa.ArrowInvalid:
            return None
        return values if (np.abs(values) < _EXACT_INTEGERS).all() else None

    def _tidy_batches(self, positions: Collection[int]) -> Iterator[Batch]:
        """Without empty rows, or a last row of totals."""
        layout = self._file.layout
        self.rows = self.empty_rows = 0
        self.blank_columns = set()
        if self._file.hand_made:
            self.blank_columns = {
                i for i, name in enumerate(layout.names) if name in layout.unnamed
            }
        held: Batch = {}
        for batch in self._file.batches(positions):
            if self._file.hand_made:
                batch = self._without_empty_rows(batch)
                self.blank_columns = {i for i in self.blank_columns if _blank(batch[i]).all()}
            if rows := len(next(iter(batch.values()))):
                self.rows += rows
                check_size(self.rows, len(layout.names))
                if held:
                    yield held
                held = batch
        self.empty_rows += self._file.blank_lines
        self.totals_row = self._file.hand_made and self.rows > 1 and _ends_in_totals(held)
        self.rows -= self.totals_row
        if held:
            yield {i: cells[:-1] for i, cells in held.items()} if self.totals_row else held

    def _without_empty_rows(self, batch: Batch) -> Batch:
        empty = np.ones(len(batch[0]), bool)
        for cells in batch.values():
            empty &= _blank(cells)
            if not empty.any():
                return batch
        self.empty_rows += int(empty.sum())
        return {position: keep(cells, ~empty) for position, cells in batch.items()}


def _stored_numbers(cells: pa.Array) -> Numbers | None:
    cells = cells.cast(pa.float64(), safe=False)
    values = to_numpy(cells.fill_null(from_numpy(np.array([np.nan]))[0]))
    if (np.abs(values) >= _EXACT_INTEGERS).any():
        return None
    gaps = np.isnan(values).sum()
    return Numbers(values, Texts(strings([""]), np.zeros(gaps, np.int8)) if gaps else _NO_TEXTS)


def _blank(cells: pa.Array) -> np.ndarray:
    return to_numpy(pc.binary_length(pc.utf8_trim_whitespace(cells))) == 0


def _ends_in_totals(batch: Batch) -> bool:
    """Whether the last row is the word Total, which is nowhere above it, and then numbers."""
    filled = ((cells, text) for cells in batch.values() if (text := cells[-1].as_py().strip()))
    cells, label = next(filled)
    return (
        re.fullmatch(r"(?i)(grand )?totals?:?|sum", label) is not None
        and all(is_number(text) for _, text in filled)
        and matches(cells, rf"\s*(?i:{label})\s*").sum() == 1
    )
