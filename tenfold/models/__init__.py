"""The kinds of model. A kind's module is imported only when it is asked for."""

from importlib import import_module
from pathlib import Path
from zipfile import BadZipFile

from tenfold.core.storage import open_arrays
from tenfold.errors import TenfoldError, unknown
from tenfold.models.base import FORMAT, Model

MODEL_FILE = "model.npz"
KINDS = {
    "naive_bayes": ("tenfold.models.naive_bayes", "NaiveBayes"),
    "tan": ("tenfold.models.tan", "TAN"),
    "aode": ("tenfold.models.aode", "AODE"),
    "kdb": ("tenfold.models.kdb", "KDB"),
    "network": ("tenfold.models.network", "BayesianNetwork"),
    "knn": ("tenfold.models.knn", "KNN"),
    "logistic": ("tenfold.models.logistic", "Logistic"),
    "sklearn": ("tenfold.models.scikit", "ScikitLearn"),
}


def model_class(kind: str) -> type[Model]:
    if kind not in KINDS:
        raise TenfoldError(unknown("kind of model", kind, KINDS))
    module, name = KINDS[kind]
    return getattr(import_module(module), name)


def load_model(path: str | Path) -> Model:
    """Open a saved model. It holds only JSON and arrays, so loading runs no code."""
    try:
        with open_arrays(path) as (record, arrays):
            if record["format"] <= FORMAT and record["kind"] in KINDS:
                members = {name: arrays[name] for name in record["arrays"]}
                return model_class(record["kind"])(record, members)
    except FileNotFoundError:
        raise TenfoldError(f"{path}: there is no such model. Run the study to make it.") from None
    except (BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError):
        raise TenfoldError(
            f"{path}: this saved model is damaged. Delete it and run the study again."
        ) from None
    raise TenfoldError(
        f"{path}: this {record.get('kind')} model, in format {record['format']}, was saved by a "
        f"newer Tenfold; this one reads up to format {FORMAT}. Upgrade Tenfold."
    )
