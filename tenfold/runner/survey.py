"""Checking a study against its tables before any job runs. Only the columns needed are typed."""

import numpy as np

from tenfold.data.dataset import Dataset
from tenfold.data.external import read_external
from tenfold.data.ingest import check_target, to_dataset
from tenfold.data.sources import read_source
from tenfold.errors import TableError, TenfoldError
from tenfold.evaluation.description import subgroups
from tenfold.study.options import Shape
from tenfold.study.study import Study


def survey(study: Study) -> Shape:
    settings, numbers = study.settings, study.numbers_needed
    wanted = [settings.target, *(name for names in numbers.values() for name in names)]
    only = None if study.external_path else wanted + settings.subgroups
    try:
        reading = read_source(study.ingestion, study.table_path, only)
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
    with study.file.at("subgroups"):
        known = Dataset(table, np.arange(table.rows), target.name, [], None, {})
        list(subgroups(known, settings.subgroups))
    if study.external_path:
        dataset = to_dataset(reading, study.ingestion, study.table_path)
        features, layout = dataset.feature_names, settings.external_layout
        with study.file.at("external"):  # the chosen model may do without some features
            read_external(study.external_path, dataset, features, layout, optional=features)
    return Shape(table.rows, len(reading.names), len(target.labels))
