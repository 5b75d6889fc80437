"""Writing files whole or not at all, with the same bytes for the same contents."""

import csv
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

Record = dict[str, Any]  # anything that JSON can hold
FORMULA = r"\s*[-=+@]|[\t\r]"  # how a cell that a spreadsheet may run starts
PLAIN_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` once it is complete."""
    path = Path(path)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def write_json(path: str | Path, record: Record) -> None:
    write_text(path, json.dumps(record, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: str | Path) -> Record:
    return json.loads(Path(path).read_bytes())


def write_arrays(path: str | Path, record: Record, arrays: Mapping[str, np.ndarray]) -> None:
    """Write a NumPy archive whose `record` member is JSON."""
    members: dict[str, Any] = {"record": np.frombuffer(json.dumps(record).encode(), np.uint8)}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **members, **arrays)


@contextmanager
def open_arrays(path: str | Path) -> Iterator[tuple[Record, Mapping[str, np.ndarray]]]:
    """An archive's record, and its arrays, each read when it is asked for."""
    with Path(path).open("rb") as file, np.load(file, allow_pickle=False) as archive:
        yield json.loads(archive["record"].tobytes()), archive


def inert(text: str) -> str:
    """A cell that no spreadsheet runs as a formula: a leading apostrophe marks it as text."""
    return f"'{text}" if re.match(FORMULA, text) and not re.fullmatch(PLAIN_NUMBER, text) else text


def read_csv(path: str | Path) -> list[dict[str, str]]:
    """A small table that `write_csv` wrote."""
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path: str | Path, rows: Sequence[Record], columns: Sequence[str] = ()) -> None:
    """Write a small table. `columns` is needed only where there may be no rows."""
    columns = columns or list(rows[0])
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        for cells in [columns, *([row.get(column) for column in columns] for row in rows)]:
            writer.writerow(inert(cell) if isinstance(cell, str) else cell for cell in cells)
