from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from tenfold.core.decisions import DecisionRule, cost_matrix
from tenfold.core.measures import MEASURES, RATES
from tenfold.core.multiplicity import holm
from tenfold.core.predictions import Predictions
from tenfold.evaluation.curves import curves
from tenfold.evaluation.estimates import estimate
from tenfold.evaluation.significance import compare, corrected_t_test


def predictions(classes=3, rows=200, folds=4, seed=0):
    """Coarse probabilities, so that many tie."""
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=rows)
    votes = random.integers(1, 5, (classes, rows)) + 2 * (truth == np.arange(classes)[:, None])
    given = votes / votes.sum(axis=0)
    everyone = np.arange(rows)
    training = rows * max(folds - 1, 1)
    return Predictions(
        truth, given.argmax(axis=0), given, None, everyone, everyone * folds // rows, None, training
    )


ORACLES = {
    "accuracy": lambda y, d, p: metrics.accuracy_score(y, d),
    "balanced_accuracy": lambda y, d, p: metrics.balanced_accuracy_score(y, d),
    "macro_f1": lambda y, d, p: metrics.f1_score(y, d, average="macro"),
    "auc": lambda y, d, p: metrics.roc_auc_score(
        y, p if len(p.T) > 2 else p[:, 1], multi_class="ovr"
    ),
    "brier": lambda y, d, p: metrics.brier_score_loss(y, p),
    "log_loss": lambda y, d, p: metrics.log_loss(y, p),
}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("metric", ORACLES)
def test_measures_are_the_mean_of_scikit_learns_over_folds(metric, classes):
    each = predictions(classes)
    expected = [
        ORACLES[metric](each.truth[s], each.decisions[s], each.probabilities.T[s])
        for s in each.fold_slices
    ]
    found = estimate(MEASURES[metric], [each])
    assert (found.value, found.sd) == pytest.approx((np.mean(expected), np.std(expected, ddof=1)))
    assert found.low < found.value < found.high


@pytest.mark.parametrize("metric", ["balanced_accuracy", "macro_f1", "auc"])
def test_folds_of_one_row_are_pooled(metric):
    each = predictions(rows=40, folds=40)
    expected = ORACLES[metric](each.truth, each.decisions, each.probabilities.T)
    assert estimate(MEASURES[metric], [each]).value == pytest.approx(expected)


def test_rates_on_a_holdout_have_scipys_wilson_intervals():
    each = predictions(folds=1)
    (tn, fp), (fn, tp) = metrics.confusion_matrix(each.truth == 1, each.decisions == 1)
    counts = {"sensitivity": (tp, fn), "specificity": (tn, fp), "ppv": (tp, fp), "npv": (tn, fn)}
    for name, rate in RATES.items():
        found = estimate(rate.for_class(1), [each])
        test = stats.binomtest(counts[name][0], sum(counts[name]))
        assert found[:3] == pytest.approx((test.statistic, *test.proportion_ci(method="wilson")))


@pytest.mark.parametrize("metric", ORACLES)
def test_intervals_are_as_wide_as_the_bootstraps(metric):
    each, random = predictions(rows=600, folds=1), np.random.default_rng(0)
    values = [
        estimate(MEASURES[metric], [each.pooled(random.integers(600, size=600))]).value
        for _ in range(300)
    ]
    found = estimate(MEASURES[metric], [each])
    assert found.high - found.low == pytest.approx(2 * 1.96 * np.std(values), rel=0.15)


@pytest.mark.parametrize("metric", ORACLES)
def test_neither_copies_within_groups_nor_repeats_narrow_an_interval(metric):
    each = predictions(folds=1)
    copied = each.pooled(np.arange(200).repeat(5))
    expected = estimate(MEASURES[metric], [each])[:3]
    assert estimate(MEASURES[metric], [replace(copied, groups=copied.rows)])[:3] == pytest.approx(
        expected, rel=0.01
    )
    assert estimate(MEASURES[metric], [each] * 3)[:3] == pytest.approx(expected)


def test_the_corrected_test_is_scipys_with_a_larger_error():
    differences = np.random.default_rng(0).normal(0.02, 0.03, 30)
    plain = stats.ttest_1samp(differences, 0).statistic
    expected = 2 * stats.t.sf(plain * np.sqrt((1 / 30) / (1 / 30 + 1 / 9)), 29)
    assert corrected_t_test(differences, 1 / 9).p == pytest.approx(expected)


def test_holm_steps_down():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.parametrize(("metric", "verdict"), [("accuracy", "better"), ("brier", "worse")])
def test_verdicts_know_which_way_is_up(metric, verdict):
    scores = np.linspace(0.7, 0.8, 10)
    tests = compare(
        {"a": scores, "same": scores, "lower": scores[::-1] - 0.4}, MEASURES[metric], 1 / 9
    )
    assert [test.verdict for test in tests] == ["no clear difference", verdict, verdict]


def test_curves_agree_with_scikit_learn():
    each = predictions(2, rows=90)
    scores, positive = each.probabilities[1] * 0.9999, each.truth == 1
    found = {name: (each.x, each.y) for name, each in curves(scores, positive)[0].items()}
    precision, recall, _ = metrics.precision_recall_curve(positive, scores)
    expected = {
        "roc": metrics.roc_curve(positive, scores, drop_intermediate=False)[:2],
        "precision_recall": (recall[-2::-1], precision[-2::-1]),
        "calibration": calibration_curve(positive, scores, n_bins=10)[::-1],
    }
    for name, points in expected.items():
        assert np.array(found[name]) == pytest.approx(np.array(points), abs=1e-6)
    (_, fp), (_, tp) = metrics.confusion_matrix(positive, scores >= 0.4)
    assert dict(zip(*found["decision"], strict=True))[0.4] == pytest.approx(
        (tp - fp * 0.4 / 0.6) / 90, abs=1e-6
    )


def test_costs_move_the_threshold():
    ill = np.array([0.19, 0.21, 0.6])
    for costs in ({"ill": 4}, {"ill": {"well": 4}}):
        matrix = cost_matrix(costs, ["ill", "well"])
        assert DecisionRule(np.array([1, 2]), matrix).decide(np.array([ill, 1 - ill])).tolist() == [
            1,
            0,
            0,
        ]


def test_a_constant_answer_is_certain_and_a_faultless_run_is_not():
    each = predictions(2, folds=1)
    constant = replace(each, decisions=0 * each.truth, probabilities=0 * each.probabilities + 0.5)
    assert (
        estimate(MEASURES["auc"], [constant])[:3]
        == estimate(MEASURES["balanced_accuracy"], [constant])[:3]
        == (0.5,) * 3
    )
    faultless = replace(each, decisions=each.truth, costs=5 - 5 * np.eye(2))
    upper = stats.binomtest(0, 200).proportion_ci(method="wilson").high
    assert estimate(MEASURES["cost"], [faultless]).high == pytest.approx(5 * upper)
    assert estimate(MEASURES["balanced_accuracy"], [faultless]).low == pytest.approx(
        1 - upper, abs=0.005
    )
