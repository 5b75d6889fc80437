"""How often the 95% intervals hold the truth, and how often the paired test cries wolf.

Simulated studies go through Tenfold's own folds, models and intervals. The truth is the final
model's score on 20,000 fresh rows.

    python benchmarks/intervals.py [STUDIES]
"""

import sys
from collections import defaultdict

import numpy as np
import pandas as pd

from tenfold.core.measures import MEASURES, RATES
from tenfold.core.multiplicity import LEVEL
from tenfold.core.predictions import Predictions
from tenfold.core.table import Column, Table
from tenfold.data.dataset import Dataset
from tenfold.evaluation.estimates import estimate
from tenfold.evaluation.significance import corrected_t_test
from tenfold.models.kinds import model_class
from tenfold.models.predictor import Predictor
from tenfold.study.options import Tuning
from tenfold.study.parts import FINAL, make_split, part_names

MODELS = {"naive_bayes": {}, "knn": {"k": 7}}
# Rows, rows per group, and how far the classes lie apart in each feature.
DESIGNS = {"100 rows": (100, 1, 0.8), "500 rows": (500, 1, 0.8), "60 groups of 5": (300, 5, 0.8)}
FEATURES = list("abcdefgh")


def simulate(random, rows, group_size, shift):
    """Eight features of equal worth. Rows of a group share their class and most of their noise."""
    groups = np.arange(rows) // group_size
    labels = (random.random(rows) < 0.35).astype(np.int8)[groups]
    noise = 0.8 * random.normal(size=(8, rows))[:, groups] + 0.6 * random.normal(size=(8, rows))
    columns = [*map(Column, FEATURES, noise + shift * labels), Column("y", labels, ("no", "yes"))]
    table = Table([*columns, Column("group", groups, ())])
    return Dataset(table, np.arange(rows), "y", FEATURES, "group" if group_size > 1 else None, {})


def score(kind, features, pairs):
    """The predictions of one model for each pair of training and test rows."""
    folds = []
    for training, test in pairs:
        training = Dataset(training.table, training.rows, "y", features, None, {})
        model = model_class(kind).learn(
            model_class(kind).options_type(**MODELS[kind]), training, Tuning()
        )
        given, decisions = Predictor(model, ("no", "yes")).predict(test.table)
        fold = np.full(len(decisions), len(folds))
        groups = test.table["group"].values
        folds.append((test.target.values, decisions, given, test.rows, fold, groups))
    truth, decisions, given, rows, fold, groups = (
        np.concatenate(part, axis=-1) for part in zip(*folds, strict=True)
    )
    trained = sum(training.table.rows for training, _ in pairs)
    groups = groups if test.group_name else None
    return Predictions(truth, decisions, given, None, rows, fold, groups, trained)


def measure(predictions):
    measures = [each for each in MEASURES.values() if each.needs != "costs"]
    measures += [rate.for_class(1) for rate in RATES.values()]
    return {each.name: estimate(each, [predictions]) for each in measures}


def main(studies):
    random, covered, alarms = np.random.default_rng(0), defaultdict(list), defaultdict(list)
    for design, (rows, group_size, shift) in DESIGNS.items():
        fresh = simulate(random, 20_000, 1, shift)
        for seed in range(studies):
            data, holdout = (simulate(random, rows, group_size, shift) for _ in range(2))
            cv = {"folds": 10, "repeats": 1, "shuffle": True, "stratify": True}
            split = make_split(data.target.values, data.groups, None, cv, seed)
            folds = [tuple(map(data.take, split.part(part)[1:])) for part in part_names(10, 1)]
            final = data.take(split.part(FINAL).training)
            for kind in MODELS:
                truth = measure(score(kind, FEATURES, [(final, fresh)]))
                for name, pairs in [("cv", folds), ("holdout", [(final, holdout)])]:
                    for metric, each in measure(score(kind, FEATURES, pairs)).items():
                        covered[name, design, kind, metric].append(
                            each.low <= truth[metric].value <= each.high
                        )
                # Two halves of the features are equally good, so any verdict is a false alarm.
                first, second = (
                    estimate(MEASURES["accuracy"], [score(kind, half, folds)]).by_fold
                    for half in (FEATURES[:4], FEATURES[4:])
                )
                alarms[design, kind].append(corrected_t_test(first - second, 1 / 9).p < LEVEL)
    for title, hits in [("Coverage, percent", covered), ("False alarms, percent", alarms)]:
        table = pd.Series({key: 100 * np.mean(each) for key, each in hits.items()}).unstack(
            sort=False
        )
        print(title, table.round(1).to_string(), sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
