"""Where a study's table comes from: a file, a network to sample, or scikit-learn."""

from collections.abc import Collection
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

from tenfold.core.storage import Record
from tenfold.core.table import Column
from tenfold.data.networks import read_network
from tenfold.data.reading.layout import ReadOptions
from tenfold.data.reading.read import Reading, read_table
from tenfold.data.writing import write_rows


def read_options(settings: Record) -> ReadOptions:
    return ReadOptions(**{field.name: settings[field.name] for field in fields(ReadOptions)})


def read_source(
    settings: Record, path: Path | None, only: Collection[str] | None = None
) -> Reading:
    """The table of a study with these `ingestion` settings. Every source ends in one reader."""

    def read(path: Path, options: ReadOptions, coded: Collection[str] = ()) -> Reading:
        return read_table(
            path,
            options,
            target=settings["target"],
            categorical=[*settings["categorical"], *coded],
            numeric=settings["numeric"],
            group=settings["group"],
            unused=settings["drop"],
            only=only,
        )

    source = settings["table"]
    if path is None:
        columns = _scikit_learn(source["sklearn"])
    elif isinstance(source, str):
        return read(path, read_options(settings))
    else:
        network = read_network(path)
        codes = network.sample(source["rows"], settings["seed"])
        columns = [Column(name, codes[name], states) for name, states in network.states.items()]
    with TemporaryDirectory() as folder:
        written = Path(folder, "table.csv")
        with written.open("wb") as file:
            write_rows(file, {column.name: column for column in columns})
        coded = [column.name for column in columns if not column.numeric]
        return read(written, ReadOptions(header=True, separator=","), coded)


def _scikit_learn(name: str) -> list[Column]:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    features = zip(map(str, bunch.feature_names), bunch.data.T, strict=True)
    target = Column("target", bunch.target, tuple(map(str, bunch.target_names)))
    return [*(Column(name, values) for name, values in features), target]
