"""How large a table may be."""

from tenfold.errors import TableError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 20_000_000  # a workbook's cells pass through Python objects
MAX_CATEGORIES = 1_000


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise TableError(
            f"it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep fewer columns; a row should be a case."
        )
    if rows > MAX_ROWS:
        raise TableError(f"it has more than the limit of {MAX_ROWS:,} rows. Keep fewer rows.")
    if rows * columns > MAX_CELLS:
        raise TableError(
            f"it has more than the limit of {MAX_CELLS:,} cells. "
            f"With {columns:,} columns, keep at most {MAX_CELLS // columns:,} rows."
        )


def check_sheet_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise TableError(
            f"a sheet spans {rows:,} rows and {columns:,} columns, and the limit is "
            f"{MAX_SHEET_CELLS:,} cells. Delete cells far from the table, or save it as CSV."
        )
