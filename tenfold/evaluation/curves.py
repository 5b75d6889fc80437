"""ROC, precision-recall, calibration and decision curves of one class against the rest."""

import numpy as np

from tenfold.evaluation.records import Curve

_POINTS = 100  # thresholds per side
_CALIBRATION_BINS = 10
_DECISION_THRESHOLDS = np.arange(1, 100) / 100


def curves(scores: np.ndarray, positive: np.ndarray) -> tuple[dict[str, Curve], list[int]]:
    """Each curve by its name, and the rows behind each point of the calibration curve."""
    sides = np.sort(scores[positive]), np.sort(scores[~positive])

    def called(thresholds: np.ndarray) -> list[np.ndarray]:
        """The true and the false positives at each threshold."""
        return [len(side) - side.searchsorted(thresholds) for side in sides]

    quantiles = [side[np.linspace(0, len(side) - 1, _POINTS).astype(int)] for side in sides]
    true, false = called(np.unique(quantiles)[::-1])
    recall = true / len(sides[0])
    found = {
        "roc": _curve(np.append(0, false / len(sides[1])), np.append(0, recall)),
        "precision_recall": _curve(recall, true / (true + false)),
    }

    bins = np.minimum(scores * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    rows = np.bincount(bins)
    predicted, observed = (
        np.bincount(bins, each)[rows > 0] / rows[rows > 0] for each in (scores, positive)
    )
    found["calibration"] = _curve(predicted, observed)

    true, false = called(_DECISION_THRESHOLDS)
    odds, prevalence = _DECISION_THRESHOLDS / (1 - _DECISION_THRESHOLDS), positive.mean()
    found["decision"] = _curve(_DECISION_THRESHOLDS, (true - false * odds) / len(scores))
    found["treat_all"] = _curve(_DECISION_THRESHOLDS, prevalence - (1 - prevalence) * odds)
    return found, rows[rows > 0].tolist()


def _curve(x: np.ndarray, y: np.ndarray) -> Curve:
    return Curve(x.round(6).tolist(), y.round(6).tolist())
