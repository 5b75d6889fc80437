"""Scoring new cases with a study's saved models."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tenfold.core.decisions import cost_matrix, decide
from tenfold.core.storage import read_json
from tenfold.core.table import Column, Table
from tenfold.errors import TenfoldError, located, unknown
from tenfold.models import MODEL_FILE, load_model
from tenfold.models.base import Model
from tenfold.study.parts import FINAL


def available_threads() -> int:
    """This process's cores, or fewer where a scheduler or joblib has said so."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(limit) if limit.isdigit() and int(limit) else cores or 1


@dataclass(frozen=True)
class Scorer:
    """A final model, with the costs that turn its probabilities into decisions."""

    model: Model
    classes: tuple[str, ...]
    costs: np.ndarray | None = None

    @classmethod
    def open(cls, folder: Path, name: str | None = None) -> "Scorer":
        """The model of this name in a study's results; by default the chosen one."""
        try:
            record = read_json(folder / "scoring.json")
            classes, models, chosen = tuple(record["classes"]), record["models"], record["chosen"]
            costs = cost_matrix(record["costs"], classes)
        except OSError:
            example = next((each.parent for each in folder.glob("*/scoring.json")), "results/STUDY")
            raise TenfoldError(
                f"{folder}: no finished study is here. Give a folder such as {example}."
            ) from None
        except (AttributeError, KeyError, TypeError, ValueError):
            raise TenfoldError(
                f"{folder}: scoring.json is damaged. Delete it and run the study again."
            ) from None
        with located(folder):
            if name is not None and name not in models:
                raise TenfoldError(unknown("model", name, models))
        model = load_model(folder / "models" / (name or chosen) / FINAL / MODEL_FILE)
        model.threads = available_threads()
        return cls(model, classes, costs)

    def score(self, table: Table, explain: bool = False) -> dict[str, Column | np.ndarray]:
        """The columns `predicted` and `p_<class>`, and those of the explanation."""
        probabilities = self.model.predict(table, self.classes)
        own = [self.classes.index(name) for name in self.model.classes]
        counts = np.zeros(len(self.classes))
        counts[own] = self.model.class_counts
        predicted = Column("predicted", decide(probabilities, counts, self.costs), self.classes)
        decisions = predicted.recode(self.model.classes).values
        return {
            "predicted": predicted,
            **{f"p_{name}": each for name, each in zip(self.classes, probabilities, strict=True)},
            **(self.model.explain(table, decisions) if explain else {}),
        }
