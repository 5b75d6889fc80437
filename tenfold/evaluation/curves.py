"""ROC, precision-recall, calibration and decision curves of one class against the rest."""

from collections.abc import Iterator

import numpy as np

from tenfold.core.storage import Record

_POINTS = 100  # thresholds per side
_CALIBRATION_BINS = 10
_DECISION_THRESHOLDS = np.arange(1, 100) / 100


def curves(scores: np.ndarray, positive: np.ndarray) -> Iterator[Record]:
    """Each curve's name, its points as `x` and `y`, and for calibration the `rows` behind each."""
    sides = np.sort(scores[positive]), np.sort(scores[~positive])
    if not all(map(len, sides)):
        return

    def called(thresholds: np.ndarray) -> list[np.ndarray]:
        """The true and the false positives at each threshold."""
        return [len(side) - side.searchsorted(thresholds) for side in sides]

    quantiles = [side[np.linspace(0, len(side) - 1, _POINTS).astype(int)] for side in sides]
    true, false = called(np.unique(quantiles)[::-1])
    recall = true / len(sides[0])
    yield _curve("roc", np.append(0, false / len(sides[1])), np.append(0, recall))
    yield _curve("precision_recall", recall, true / (true + false))

    bins = np.minimum(scores * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    rows = np.bincount(bins)
    predicted, observed = (
        np.bincount(bins, each)[rows > 0] / rows[rows > 0] for each in (scores, positive)
    )
    yield _curve("calibration", predicted, observed) | {"rows": rows[rows > 0].tolist()}

    true, false = called(_DECISION_THRESHOLDS)
    odds = _DECISION_THRESHOLDS / (1 - _DECISION_THRESHOLDS)
    yield _curve("decision", _DECISION_THRESHOLDS, (true - false * odds) / len(scores))


def treat_all(prevalence: float) -> Record:
    """The net benefit of calling every row positive."""
    odds = _DECISION_THRESHOLDS / (1 - _DECISION_THRESHOLDS)
    return _curve("treat_all", _DECISION_THRESHOLDS, prevalence - (1 - prevalence) * odds)


def _curve(name: str, x: np.ndarray, y: np.ndarray) -> Record:
    return {"curve": name, "x": x.round(6).tolist(), "y": y.round(6).tolist()}
