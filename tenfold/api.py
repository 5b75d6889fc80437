"""Saved models and networks from Python. See docs/python.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tenfold.bayes import inference
from tenfold.bayes.network import Network
from tenfold.data import frames
from tenfold.data.cases import read_cases
from tenfold.data.networks import read_network, write_network
from tenfold.errors import TenfoldError, located, unknown
from tenfold.models.predictor import Predictor

__all__ = ["load_network", "posterior", "predict", "read_network", "write_network"]


def predict(
    results: str | Path,
    cases: pd.DataFrame | str | Path,
    model: str | None = None,
    explain: bool = False,
) -> pd.DataFrame:
    """What `tenfold predict` gives, for a DataFrame or a file of cases."""
    predictor = Predictor.open(Path(results), model)
    features = predictor.model.features
    if isinstance(cases, pd.DataFrame):
        table = frames.to_cases(frames.named_columns(cases), features, len(cases))
        return frames.to_frame(predictor.columns(table, explain), cases.index)
    table = read_cases(Path(cases), predictor.model.record["reading"], list(features)).table
    return frames.to_frame(predictor.columns(table, explain))


def load_network(results: str | Path, model: str | None = None) -> Network:
    """The network of a study's final model."""
    return Predictor.open(Path(results), model).model.network


def posterior(
    network: Network, variable: str, evidence: pd.DataFrame | Mapping[str, Any] | None = None
) -> pd.DataFrame:
    """Exact P(variable | evidence): a row for each case, and a column for each state.

    `evidence` is one case as `{variable: state}`, or a DataFrame of cases with any gaps.
    """
    cases = evidence if isinstance(evidence, pd.DataFrame) else pd.DataFrame([evidence or {}])
    columns = frames.named_columns(cases)
    codes: dict[str, np.ndarray] = {}
    for name in (variable, *columns):
        if name not in network.states:
            raise TenfoldError(unknown("variable", name, network.states))
    for name, cells in columns.items():
        column, states = frames.to_column(name, cells, numeric=False).seen(), network.states[name]
        with located(name):
            for state in column.labels:
                if state not in states:
                    raise TenfoldError(unknown("state", state, states))
        codes[name] = column.recode(states).values
    probabilities = inference.posterior(network, variable, codes, len(cases))
    return pd.DataFrame(probabilities.T, cases.index, network.states[variable])
