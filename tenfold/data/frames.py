"""Between pandas and Tenfold's typed columns, for the faces that notebooks call."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tenfold.core.table import Column, Table, translate
from tenfold.data.dataset import Dataset
from tenfold.errors import TenfoldError, listing


def state_name(value: Any) -> str:
    """1 and 1.0 are one state: a gap turns a pandas column of integers into floats."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def factorize(cells: Any) -> tuple[np.ndarray, list[Any]]:
    """Codes, with -1 for a gap, and the value of each."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        array = cells.array
        return array.codes, array.categories.tolist()
    try:
        codes, values = pd.factorize(cells)
    except TypeError as error:
        raise TypeError(
            f"each cell of the argument must be a string or a number: {error}"
        ) from None
    return codes, values.tolist()


def to_column(name: str, cells: Any, numeric: bool | None) -> Column:
    """From a Series or an array. Unless told, numbers are numeric and the rest categorical."""
    if numeric is None:
        numbers = ("integer", "floating", "mixed-integer-float", "decimal")
        numeric = cells.dtype.kind in "iuf" or pd.api.types.infer_dtype(cells) in numbers
    if not numeric:
        codes, values = factorize(cells.astype(object) if cells.dtype.kind == "S" else cells)
        names = [state_name(value) for value in values]
        states = {state: code for code, state in enumerate(sorted(set(names)))}
        return Column(name, translate(codes, [states[each] for each in names]), tuple(states))
    try:
        plain = isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iufb"
        floats = (
            np.asarray(cells, float) if plain else pd.Series(cells).to_numpy(float, na_value=np.nan)
        )
    except (TypeError, ValueError) as error:
        raise TenfoldError(f"the column {name!r} should hold numbers: {error}.") from None
    if np.isinf(floats).any():
        raise TenfoldError(f"the column {name!r} holds inf. Make it a number, or NaN for a gap.")
    return Column(name, floats)


def to_target(name: str, cells: Any) -> tuple[Column, np.ndarray]:
    """The column of classes, and the classes themselves, sorted as scikit-learn has them."""
    codes, values = factorize(cells)
    column = Column(name, codes, tuple(map(str, values))).seen()
    seen = set(column.labels)
    classes = sorted(value for value in values if str(value) in seen)
    plain = isinstance(cells.dtype, np.dtype) and cells.dtype != object
    text = all(isinstance(value, str) for value in classes)
    column = column.recode([str(value) for value in classes])
    return column, np.array(classes, cells.dtype if plain else object if text else None)


def named_columns(data: Any) -> dict[str, Any]:
    """The columns of a DataFrame by name, or of a 2-D array as x0, x1, ..."""
    if not isinstance(data, pd.DataFrame):
        return {f"x{index}": cells for index, cells in enumerate(np.asarray(data).T)}
    columns = {str(name): cells for name, cells in data.items()}
    if len(columns) < data.shape[1]:
        raise TenfoldError("two columns have the same name. Rename one.")
    return columns


def to_dataset(
    cells: Mapping[str, Any], target: Column, categorical: Collection[str] = (), groups: Any = None
) -> Dataset:
    require_columns(cells, categorical)
    columns = [
        to_column(name, each, False if name in categorical else None)
        for name, each in cells.items()
    ]
    rows = len(columns[0].values)
    if len(target.values) != rows or target.missing.any():
        raise TenfoldError(f"each of the {rows:,} rows needs one class. Leave out rows without.")
    group = None if groups is None else to_column("(group)", np.asarray(groups), False).numbered()
    table = Table([*columns, target, *filter(None, [group])])
    return Dataset(
        table, np.arange(table.rows), target.name, list(cells), group.name if group else None, {}
    )


def to_cases(
    cells: Mapping[str, Any], features: Mapping[str, list[str] | None], rows: int
) -> Table:
    """The columns that a model reads, each of the type that it had in training."""
    require_columns(cells, features)
    return Table(
        (to_column(name, cells[name], states is None) for name, states in features.items()), rows
    )


def require_columns(present: Collection[Any], needed: Collection[Any]) -> None:
    if lacking := [name for name in needed if name not in present]:
        raise TenfoldError(
            f"the data lack {listing(lacking)}. Their columns are {listing(present)}."
        )


def to_frame(columns: Mapping[str, Column | np.ndarray], index: Any = None) -> pd.DataFrame:
    plain = {
        name: np.array(each.labels, object)[each.values] if isinstance(each, Column) else each
        for name, each in columns.items()
    }
    return pd.DataFrame(plain, index=index)
