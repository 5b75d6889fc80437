import numpy as np
import pandas as pd
import pytest
from helpers import patients
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

from tenfold import estimators
from tenfold.errors import TenfoldError

CLASSES = [
    getattr(estimators, f"{name}Classifier")
    for name in ("NaiveBayes", "TAN", "AODE", "KDB", "Network", "KNN")
]


@pytest.fixture
def cases():
    X = patients(200, gaps=0.1)
    return X.astype({"ward": "category"}), X.pop("disease")


@pytest.mark.parametrize("kind", CLASSES)
def test_scikit_learns_own_checks_pass(kind):
    assert {result["status"] for result in check_estimator(kind(), on_skip=None)} <= {
        "passed",
        "skipped",
    }


@pytest.mark.parametrize("kind", CLASSES)
def test_frames_with_strings_and_gaps_go_through_pipelines(kind, cases):
    X, y = cases
    pipeline = make_pipeline(
        FunctionTransformer(lambda frame: frame.drop(columns="disease")), kind()
    )
    assert 0.75 < cross_val_score(pipeline, X, y, error_score="raise").mean() < 0.97


def test_options_can_be_searched(cases):
    X, y = cases
    search = GridSearchCV(estimators.TANClassifier(), {"alpha": [1, 1e6]}, scoring="neg_log_loss")
    assert search.fit(X.drop(columns="disease"), y).best_params_ == {"alpha": 1}


def test_weights_of_evidence_in_naive_bayes_are_likelihood_ratios():
    X, y = pd.DataFrame({"test": list("+++-+---"), "other": list("ababcccc")}), list("iiiiwwww")
    told = (
        estimators.NaiveBayesClassifier(alpha=1)
        .fit(X, y)
        .explain(X[:1].assign(other="new"))
        .iloc[0]
    )
    assert told.predicted == "i"
    assert told.evidence_test == pytest.approx(np.log((3 + 1) / (1 + 1)))
    assert np.isnan(told.evidence_other)


def test_the_class_node_is_the_one_without_a_column():
    X, y = (frame := patients())[["smoker", "age"]], frame.disease
    graph = {"smoker": ["disease"], "disease": ["age"]}
    expected = estimators.NetworkClassifier(graph).fit(X, y.to_numpy()).predict_proba(X)
    wider = estimators.NetworkClassifier(graph | {"disease": ["age", "death"]})
    assert wider.fit(X, y).predict_proba(X) == pytest.approx(expected)
    with pytest.raises(TenfoldError, match="is the class"):
        wider.fit(X, y.to_numpy())
    with pytest.raises(TenfoldError, match="Did you mean 'age'"):
        estimators.NetworkClassifier(graph | {"disease": ["agee"]}).fit(X, y)


def test_a_bad_option_is_named():
    with pytest.raises(TenfoldError, match="alpha: -1 should be greater than or equal to 0"):
        estimators.TANClassifier(alpha=-1).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("kind", ["str", "category"])
def test_the_score_is_scikit_learns_accuracy(cases, kind):
    X, y = cases[0].drop(columns="disease"), cases[1]
    model, weights = estimators.TANClassifier().fit(X, y), np.arange(200)
    y = y.mask(y.index < 9, "unseen").astype(kind)
    expected = accuracy_score(y, model.predict(X), sample_weight=weights)
    assert model.score(X, y, weights) == pytest.approx(expected)
