"""Checking a study against its tables before any job runs. Only a few columns are parsed."""

import numpy as np

from tenfold.data.dataset import Dataset
from tenfold.data.external import read_external
from tenfold.data.ingest import check_target
from tenfold.data.sources import read_source
from tenfold.errors import TableError, TenfoldError
from tenfold.study.options import Shape
from tenfold.study.study import Study


def survey(study: Study) -> Shape:
    settings, numbers = study.settings, study.numbers_needed
    wanted = [settings.target, *(name for names in numbers.values() for name in names)]
    try:
        reading = read_source(study.ingestion, study.table_path, only=wanted)
    except TableError:
        return Shape(0, 0, 0)  # its own first job will say what is wrong; other studies go on
    study.check_columns(reading.names)
    table, target = reading.table, reading.table[settings.target]
    with study.file.at("target"):
        check_target(target)
    study.check_classes(target.labels)
    for key, names in numbers.items():
        with study.file.at(key):
            for name in names:
                if not table[name].numeric:
                    raise TenfoldError(f"{name!r} is not numeric. Name a column that is.")
    if study.external_path:
        known = Dataset(
            table, np.arange(table.rows), target.name, [], None, {"schema": reading.schema}
        )
        with study.file.at("external"):
            read_external(study.external_path, known, [])
    return Shape(table.rows, len(reading.names), len(target.labels))
