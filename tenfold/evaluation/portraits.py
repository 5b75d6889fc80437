"""What the report says about each model itself: its method, graph, sweep and elimination."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tenfold.bayes.graph import d_separated
from tenfold.core.storage import Record, inert, read_csv
from tenfold.data.dataset import Dataset
from tenfold.evaluation.significance import judge_independencies
from tenfold.models import MODEL_FILE, load_model
from tenfold.study.parts import FINAL

_NEAR = 0.01  # a k within one point of the best accuracy fits well


def portray(
    folder: Path, parts: Sequence[str], training: Dataset, questions: Sequence[Record]
) -> Record:
    """The final model in `folder`, and how the models of the folds differed from it."""
    final = load_model(folder / FINAL / MODEL_FILE)
    portrait = {
        "name": folder.name,
        "kind": final.kind,
        "title": final.title,
        "options": final.record["options"],
        "complexity": final.complexity,
        "features": list(final.features),
        "chosen": {},
        **final.describe(),
    }
    if "graph" in portrait:
        graph = portrait["graph"]
        portrait["summed_out"] = [
            n for n in graph if n not in (final.target, *training.feature_names)
        ]
        portrait["blanket"] = _markov_blanket(graph, final.target)
        portrait["separated"] = [_answer(graph, question) for question in questions]
    if tests := final.examine(training).get("implied"):
        portrait["implied"] = judge_independencies(tests)
    for step in final.options.steps:
        portrait[step] = _step_table(folder / FINAL / f"{step}.csv", training.feature_names)
    if "sweep" in portrait:
        portrait["fit"] = _fit_ranges(portrait["sweep"])
    if portrait["chosen"]:
        survivors: Counter[str] = Counter()
        portrait["chosen_by_fold"] = []
        for part in parts:
            model = load_model(folder / part / MODEL_FILE)
            portrait["chosen_by_fold"].append(model.describe()["chosen"])
            survivors.update(list(model.features))
        if "elimination" in portrait:
            portrait["survival"] = {name: survivors[name] for name in training.feature_names}
    return portrait


def _markov_blanket(graph: dict[str, list[str]], target: str) -> list[str]:
    """The target's parents, its children, and their other parents."""
    family = {target, *graph[target]}
    return [
        node
        for node, children in graph.items()
        if node != target and (node in family or not family.isdisjoint(children))
    ]


def _answer(graph: dict[str, list[str]], question: Record) -> bool | None:
    if any(node not in graph for nodes in question.values() for node in nodes):
        return None
    return d_separated(graph, question["x"], question["given"], question["y"])


def _step_table(path: Path, features: Sequence[str]) -> list[Record]:
    names = {inert(name): name for name in features}
    kinds: dict[str, Any] = {"k": int, "features": int, "removed": names.get}

    def number(cell: str) -> float | None:
        return None if cell == "nan" else float(cell)

    rows = read_csv(path)
    return [{key: kinds.get(key, number)(cell) for key, cell in row.items()} for row in rows]


def _fit_ranges(sweep: Sequence[Record]) -> Record:
    """The peak, and the ks before and after those that come within a point of it."""
    ks, accuracy = ([row[key] for row in sweep] for key in ("k", "cv_accuracy"))
    near = np.flatnonzero(np.array(accuracy) >= max(accuracy) - _NEAR)
    return {
        "best": sweep[int(np.round(accuracy, 9).argmax())],
        "overfit": [ks[0], ks[near[0] - 1]] if near[0] else None,
        "underfit": [ks[near[-1] + 1], ks[-1]] if near[-1] + 1 < len(ks) else None,
    }
