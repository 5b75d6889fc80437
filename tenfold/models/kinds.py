"""Which kinds of model there are. A kind's module is imported only when it is asked for."""

from importlib import import_module

from tenfold.errors import TenfoldError, unknown
from tenfold.models.base import Model

KINDS = {
    "additive": ("tenfold.models.additive", "AdditiveModel"),
    "naive_bayes": ("tenfold.models.naive_bayes", "NaiveBayes"),
    "tan": ("tenfold.models.tan", "TAN"),
    "aode": ("tenfold.models.aode", "AODE"),
    "kdb": ("tenfold.models.kdb", "KDB"),
    "network": ("tenfold.models.network", "BayesianNetwork"),
    "knn": ("tenfold.models.knn", "KNN"),
    "logistic": ("tenfold.models.logistic", "Logistic"),
    "sklearn": ("tenfold.models.scikit", "ScikitLearn"),
    "score": ("tenfold.models.score", "Score"),
    "baseline": ("tenfold.models.baseline", "Baseline"),
}


def model_class(kind: str) -> type[Model]:
    if kind not in KINDS:
        raise TenfoldError(unknown("kind of model", kind, KINDS))
    module, name = KINDS[kind]
    return getattr(import_module(module), name)
