"""What every file format offers the reader, and Parquet, which needs little more."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from tenfold.data.reading.layout import Layout, name_columns
from tenfold.data.reading.limits import check_size

Batch = Mapping[int, pa.Array]  # some rows' cells, by the position of their column


class TableFile:
    """An opened file whose layout is known."""

    layout: Layout
    separator: str | None = None
    hand_made = True  # it may hold empty rows, blank columns and a row of totals
    unit = "row"
    blank_lines = 0  # those that the last pass left out of its batches

    def batches(self, positions: Collection[int]) -> Iterator[Batch]:
        """The rows below the header: at least these columns, and all if `hand_made`."""
        raise NotImplementedError

    def locate(self, rows: Sequence[int]) -> list[int]:
        """Where a person finds these data rows, in `unit`s counted from 1."""
        return [row + 1 for row in rows]

    def places(self, rows: Sequence[int]) -> list[str]:
        return [f"{self.unit} {number:,}" for number in self.locate(rows)]


class ParquetFile(TableFile):
    hand_made = False

    def __init__(self, path: Path) -> None:
        import pyarrow.parquet

        self._file = pyarrow.parquet.ParquetFile(pa.OSFile(str(path)))
        self._fields = self._file.schema_arrow.names
        check_size(self._file.metadata.num_rows, len(self._fields))
        self.layout = name_columns(self._fields)

    def batches(self, positions: Collection[int]) -> Iterator[Batch]:
        # Columns are asked for by name, so a repeated name means reading them all.
        wanted = range(len(self._fields)) if self.layout.repeats else sorted(positions) or [0]
        names = None if self.layout.repeats else [self._fields[position] for position in wanted]
        for batch in self._file.iter_batches(columns=names):
            yield dict(zip(wanted, batch.columns, strict=True))
