"""Open a table by what its first bytes say it is, and put a bad file's fault into words."""

import codecs
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from tenfold.data.reading.delimited import DelimitedFile
from tenfold.data.reading.formats import ParquetFile, TableFile
from tenfold.data.reading.layout import ReadOptions
from tenfold.errors import TableError, located


@contextmanager
def open_table(
    path: Path, options: ReadOptions, expected: Collection[str] = ()
) -> Iterator[TableFile]:
    """The file, with any fault met while reading it raised as a TableError that names it."""
    with located(path):
        _check(options)
        try:
            yield _open(path, options, expected)
        except FileNotFoundError:
            raise TableError("there is no such file.") from None
        except UnicodeError:
            raise TableError(
                f"it is not {options.encoding} text, an xlsx workbook or a Parquet file. Save it "
                "as UTF-8, or set `encoding:` in the study file (Windows programs often write "
                "cp1252 or utf-16).",
                keys=["encoding"],
            ) from None
        except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
            if isinstance(error, OSError) and error.strerror:
                raise TableError(f"it cannot be opened ({error.strerror.lower()}).") from None
            cause = str(error).partition("\n")[0][:100]
            raise TableError(
                f"it is damaged or cut short ({cause}). Copy or save it again."
            ) from None


def _check(options: ReadOptions) -> None:
    if options.decimal not in (None, ".", ","):
        raise TableError('`decimal:` must be "." or ",".', keys=["decimal"])
    try:
        "".encode(codecs.lookup(options.encoding).name)
    except LookupError:
        raise TableError(
            f"`encoding: {options.encoding}` is unknown. Try utf-8, cp1252 or utf-16.",
            keys=["encoding"],
        ) from None


def _open(path: Path, options: ReadOptions, expected: Collection[str]) -> TableFile:
    if path.exists() and not path.is_file():  # a pipe cannot be read twice
        raise TableError("it is a folder or a pipe, not a file.")
    with path.open("rb") as file:
        start = file.read(5)
    if start.startswith(b"PAR1") and not start[4:].decode("latin-1").isprintable():
        return ParquetFile(path)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from tenfold.data.reading.workbook import Workbook

        return Workbook(path, options, expected)
    return DelimitedFile(path, start.startswith(b"\x1f\x8b"), options, expected)
