"""Bayesian networks against Weka, bnlearn, scikit-learn, pyAgrum and pgmpy, on one thread."""

import os
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum as gum
from peers import networks
from racing import DROPPED, EDGES, EXPERT, PEERS, Race, output_of, sampled, timed
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import CategoricalNB

from tenfold import textbook
from tenfold.bayes.network import Network
from tenfold.estimators import AODEClassifier, NetworkClassifier, TANClassifier


def wide_network(features):
    """A random TAN with three states everywhere."""
    random = np.random.default_rng(0)
    parents = {"BC": (), "x0": ("BC",)}
    parents |= {f"x{i}": ("BC", f"x{random.integers(i)}") for i in range(1, features)}
    tables = {
        node: random.dirichlet([30] * 3, [3] * len(its) or None) for node, its in parents.items()
    }
    return Network(dict.fromkeys(parents, ("a", "b", "c")), parents, tables)


def bic(data, edges):
    """Per row."""
    total = 0
    for node in data:
        parents = [a for a, b in edges if b == node]
        counts = data.groupby([*parents, node], observed=True).size()
        totals = counts.groupby(parents, observed=True).transform("sum") if parents else len(data)
        free = (data[node].nunique() - 1) * data[parents].nunique().prod()
        total += (counts * np.log(counts / totals)).sum() - np.log(len(data)) / 2 * free
    return total / len(data)


def races(folder):
    real = Path(os.environ.get("TENFOLD_DATA", ""), "bc.csv")
    name = "bc.csv" if real.exists() else "20,000 x 14, simulated"
    bc = (pd.read_csv(real, dtype="category") if real.exists() else sampled(EXPERT, 20_000)).drop(
        columns=DROPPED
    )

    def outside(program, data, task, runs):
        def run():
            data.to_csv(folder / "table.csv", index=False)
            arguments = [folder / "table.csv", "BC", task, runs, *map(">".join, EDGES)]
            return tuple(map(float, output_of(*program, *arguments).split()))

        return run

    bnlearn = partial(outside, ["Rscript", PEERS / "bnlearn.R"])
    weka = partial(
        outside, ["java", "-cp", "/usr/share/java/weka.jar", PEERS / "WekaRace.java"], bc
    )
    X, y = bc.drop(columns="BC"), bc.BC
    codes = X.apply(lambda column: column.cat.codes).to_numpy()
    models = {
        "expert": ("expert network", partial(textbook.cv_bayes_net, EXPERT.graph), EDGES),
        "nb": ("naive Bayes", textbook.cv_naive_bayes, [("BC", name) for name in X]),
        "tan": ("TAN", textbook.cv_tan, None),
    }
    for task, (title, function, edges) in models.items():
        ours = cache(timed(lambda function=function: function(bc, "BC")[0]))
        peers = {"Weka": weka(task, 30), "bnlearn": bnlearn(bc, task, 15)}
        if task == "nb":
            peers["scikit-learn"] = timed(
                lambda: cross_val_score(CategoricalNB(), codes, y.cat.codes, cv=KFold(10)).mean()
            )
        yield Race(f"ten-fold {title}, {name}", 3, ours, peers, 1e-3)
        python = {"pyAgrum": networks.pyagrum, "pgmpy": networks.pgmpy}
        peers = {peer: timed(partial(run, bc, "BC", edges)) for peer, run in python.items()}
        yield Race(f"ten-fold {title}, against Python", 100, ours, peers, 1e-3)

    for data in (
        sampled(EXPERT, 1_000_000).drop(columns=DROPPED),
        sampled(wide_network(99), 100_000),
    ):
        ours = timed(lambda data=data: textbook.cv_tan(data, "BC")[0])
        title = f"ten-fold TAN, {len(data):,} x {data.shape[1]}"
        yield Race(title, 10, ours, {"bnlearn": bnlearn(data, "tan", 2)}, 1e-3)

    def aode():
        folds = [
            (X.iloc[a], y.iloc[a], X.iloc[b], y.iloc[b].to_numpy()) for a, b in KFold(10).split(X)
        ]
        return timed(
            lambda: np.mean(
                [(AODEClassifier().fit(a, b).predict(c) == d).mean() for a, b, c, d in folds]
            )
        )()

    yield Race(f"ten-fold AODE, {name}", 2, aode, {"Weka": weka("aode", 30)}, 1e-4)

    for data in (bc, sampled(wide_network(39), 100_000)):
        yield search_race(data, bnlearn(data, "search", 5))
    yield gaps_race(X, y)


def search_race(data, bnlearn):
    X, y = data.drop(columns="BC"), data.BC

    def ours():
        seconds, model = timed(lambda: NetworkClassifier().fit(X, y))()
        return seconds, bic(
            data, [(a, b) for b, its in model.network_.parents.items() for a in its]
        )

    def pyagrum():
        learner = gum.BNLearner(data)
        learner.useScoreBIC().useNoPrior().useLocalSearchWithTabuList(10, 10)
        learner.setNumberOfThreads(1)
        seconds, graph = timed(learner.learnDAG)()
        return seconds, bic(data, [tuple(map(learner.nameFromId, arc)) for arc in graph.arcs()])

    title = f"hill climbing with tabu, {len(data):,} x {data.shape[1]}"
    return Race(title, 2, ours, {"bnlearn": bnlearn, "pyAgrum": pyagrum}, 0.1)


def gaps_race(X, y):
    model = TANClassifier().fit(X, y)
    network = networks.to_pyagrum(model.network_)
    cases = X[:5000].mask(np.random.default_rng(0).random((5000, X.shape[1])) < 1 / 3)
    peer = timed(lambda: networks.pyagrum_posteriors(network, "BC", cases).max(axis=1).mean())
    ours = timed(lambda: model.predict_proba(cases).max(axis=1).mean())
    return Race("TAN on 5,000 rows, a third of cells missing", 2, ours, {"pyAgrum": peer}, 1e-6)
