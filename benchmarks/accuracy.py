"""Accuracy of the Bayes kinds at their default settings, by stratified ten-fold validation.

TENFOLD_DATA=FOLDER python benchmarks/accuracy.py
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from tenfold.data.ingest import ingest
from tenfold.models.kinds import model_class
from tenfold.models.predictor import Predictor
from tenfold.study.options import Tuning
from tenfold.study.parts import make_split, part_names
from tenfold.study.settings import Settings

KINDS = ("naive_bayes", "tan", "aode", "kdb")


def accuracies(table, target, kinds=KINDS, repeats=1):
    """What `summary.csv` gives for a study of this table, in percent."""
    settings = Settings(table=table, target=target, cv={"repeats": repeats}).model_dump()
    dataset = ingest(settings, Path(table) if isinstance(table, str) else None)
    split = make_split(dataset.target.values, None, None, settings["cv"], settings["seed"])
    scores = {kind: [] for kind in kinds}
    for part in part_names(split.folds, repeats):
        training, test = map(dataset.take, split.part(part)[1:])
        for kind in kinds:
            model = model_class(kind).learn(model_class(kind).options_type(), training, Tuning())
            decisions = Predictor(model, test.target.labels).predict(test.table).decisions
            scores[kind].append(np.mean(decisions == test.target.values))
    return {kind: 100 * np.mean(each) for kind, each in scores.items()}


def main():
    files = sorted(Path(os.environ["TENFOLD_DATA"], "benchmarks").glob("*.csv"))
    published = pd.DataFrame({file.stem: accuracies(str(file), "class") for file in files}).T
    published.loc["mean"] = published.mean()
    names = ("iris", "wine", "digits", "breast_cancer")
    numeric = pd.DataFrame({n: accuracies({"sklearn": n}, "target", repeats=5) for n in names}).T
    print(published.round(2), numeric.round(2), sep="\n\n")


if __name__ == "__main__":
    main()
