"""Excel workbooks: choose the sheet, and give its cells as text."""

import re
import warnings
import zipfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from tenfold.data.arrow import strings
from tenfold.data.reading.formats import Batch, TableFile
from tenfold.data.reading.layout import SAMPLE_ROWS, ReadOptions, Row, find_layout
from tenfold.data.reading.limits import MAX_SHEET_CELLS, check_sheet_size
from tenfold.errors import TableError, listing, unknown


class Workbook(TableFile):
    def __init__(self, path: Path, options: ReadOptions, expected: Collection[str]) -> None:
        try:
            _check_extent(path)
            with path.open("rb") as file:
                book = CalamineWorkbook.from_filelike(file)
            # Newer releases warn about a default for merged cells, which are not used here.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                name = _choose_sheet(book, options.sheet)
                sheet = book.get_sheet_by_name(name)
            check_sheet_size(sheet.height, sheet.width)
            cells = sheet.to_python()
        except (CalamineError, zipfile.BadZipFile):
            raise TableError(
                "it is not a workbook that can be read: it may be damaged, protected by a "
                "password or a zip archive. Save the table again as xlsx or CSV."
            ) from None
        top = sheet.start[0] + 1 if sheet.start else 1
        mark = options.decimal or "."
        rows = [
            Row(number, number, [_text(cell, mark) for cell in row])
            for number, row in enumerate(cells, top)
        ]
        sample = [row for row in rows if row.filled][:SAMPLE_ROWS]
        self.layout = find_layout(sample, options, self.unit, expected)
        if self.layout.decimal == ",":  # commas in text cells say nothing of a stored 1.234
            self.layout.decimal = None
        if len(book.sheet_names) > 1:
            self.layout.notes.insert(0, f"Read the sheet {name!r} of {len(book.sheet_names)}.")
        self._rows = [row for row in rows if row.first > self.layout.skip]

    def batches(self, positions: Collection[int]) -> Iterator[Batch]:
        yield dict(enumerate(map(strings, zip(*(row.cells for row in self._rows), strict=True))))

    def locate(self, rows: Sequence[int]) -> list[int]:
        numbers = [row.first for row in self._rows if row.filled]
        return [numbers[row] for row in rows]


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return str(cell).upper() if isinstance(cell, bool) else str(cell).strip()


def _choose_sheet(book: CalamineWorkbook, wanted: str | int | None) -> str:
    names = book.sheet_names
    if wanted is not None:
        if str(wanted) in names:
            return str(wanted)
        if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        raise TableError(unknown("sheet", wanted, names))
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ] or names
    if len(visible) == 1:
        return visible[0]
    shapes = {}
    for name in visible:
        sheet = book.get_sheet_by_name(name)
        shapes[name] = (sheet.height, sheet.width)
    tables = [name for name, shape in shapes.items() if min(shape) > 1] or visible
    largest = max(tables, key=lambda name: shapes[name][0] * shapes[name][1])
    height, width = shapes[largest]
    # Notes and code books are both much smaller than the table and narrower.
    rivals = [
        name
        for name in tables
        if shapes[name][1] >= width or 5 * shapes[name][0] * shapes[name][1] > height * width
    ]
    if len(rivals) > 1 and height:
        raise TableError(
            f"several sheets hold tables: {listing(rivals)}. "
            f"Name one in the study file, as in `sheet: {largest!r}`.",
            keys=["sheet"],
        )
    return largest


def _check_extent(path: Path) -> None:
    """Calamine allocates the whole rectangle, which one far-off cell can make enormous."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                continue
            with archive.open(member) as xml:
                chunk = xml.read(1 << 20)
                stated = re.search(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"', chunk)
                if stated and _column_number(stated[1]) * int(stated[2]) <= MAX_SHEET_CELLS:
                    continue
                rows = columns = 0  # the stated size counts cells that only have a format
                while chunk:
                    for letters, row in re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*><[^/]', chunk):
                        rows, columns = max(rows, int(row)), max(columns, _column_number(letters))
                    check_sheet_size(rows, columns)
                    chunk = xml.read(1 << 20)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
