"""From a table as read to a study's dataset: its labelled rows, and each column's role."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from tenfold.core.storage import Record
from tenfold.core.table import Column
from tenfold.data.dataset import Dataset, check_columns
from tenfold.data.networks import read_network
from tenfold.data.reading.columns import FEATURE_KINDS, Profile
from tenfold.data.reading.read import Reading
from tenfold.data.sources import read_source
from tenfold.errors import TableError, listing, located

MAX_CLASSES = 200


def ingest(settings: Record, path: Path | None) -> Dataset:
    return to_dataset(read_source(settings, path), settings, path)


def to_dataset(reading: Reading, settings: Record, path: Path | None) -> Dataset:
    with located(path or "the table"):
        for key in ("target", "group", "drop", "categorical", "numeric", "exact"):
            check_columns(key, settings[key], reading.names, settings["target"])
    roles = {profile.name: _role(profile, settings) for profile in reading.profiles}
    features = [name for name, role in roles.items() if role == "feature"]
    target = reading.table[settings["target"]]
    rows = np.flatnonzero(~target.missing).astype(np.int32)
    table = reading.table if len(rows) == reading.table.rows else reading.table.take(rows)
    with located(path or "the table"):
        check_target(target)
        if not features:
            raise TableError(
                "no column is left to learn from. Shorten `drop:`, or name a column that was "
                "taken for an identifier or text under `numeric:` or `categorical:`.",
                keys=["numeric", "categorical"],
            )
        for role in ("group", "site", "time"):
            if (name := settings.get(role)) and (gaps := table[name].missing).any():
                raise TableError(
                    f"the {role} column {name!r} is empty in data rows "
                    f"{listing(rows[gaps].tolist(), 5)} (counted from 0). Give every row a {role}."
                )
    sampled = not isinstance(settings["table"], str)
    account = {
        "rows_read": reading.table.rows,
        "notes": reading.notes if isinstance(settings["table"], str) else [],
        "columns": [
            asdict(profile) | {"role": roles[profile.name]} for profile in reading.profiles
        ],
        "variable_labels": reading.codebook.variables,
        "sampled_graph": read_network(path).graph if path and sampled else None,
        "schema": reading.schema,
    }
    if settings["group"]:
        table = table.with_columns([table[settings["group"]].numbered()])
    return Dataset(table, rows, target.name, features, settings["group"], account)


def check_target(target: Column) -> None:
    classes = len(np.unique(target.values[~target.missing]))
    if classes < 2:
        raise TableError(
            f"the target {target.name!r} has {'one class' if classes else 'no values'}, and a "
            "classifier needs two classes or more. Set `target:` to the column of classes. If "
            'blank cells are a class, name it, as in `classes: {no: [""], yes: [x]}`.'
        )
    if classes > MAX_CLASSES or 20 < classes > (~target.missing).sum() / 2:
        raise TableError(
            f"the target {target.name!r} has {classes:,} different values. The limit is "
            f"{MAX_CLASSES} classes, with two rows each on average. Merge the values under "
            "`classes:`, or set `target:` to another column."
        )


def _role(profile: Profile, settings: Record) -> str:
    for key in ("target", "group", "site", "time"):
        if profile.name == settings.get(key):
            return key
    if profile.name in settings["drop"]:
        return "dropped"
    return "feature" if profile.kind in FEATURE_KINDS else "left out"
