"""What a formula is given, as arrays, or an error that names the argument."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from infotalk.errors import InputError, OptionError


def numbers(values: Any, name: str, *, least: int = 1, gaps: bool = False) -> np.ndarray:
    """One row of at least `least` numbers. With `gaps`, some may be missing, and are NaN."""
    try:
        array = pd.Series(np.asarray(list(values), object)).astype("Float64").to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be one list, array or Series of numbers") from None
    if isinstance(values, str | dict | set | pd.DataFrame):
        raise InputError(f"{name} is a {type(values).__name__}. It must be one list, array or Series of numbers")
    if np.isinf(array).any() or (np.isnan(array).any() and not gaps):
        raise InputError(f"{name} has values that are missing or infinite. Drop them first")
    if len(array) < least:
        raise InputError(f"{name} has {len(array)} values, and this takes {least} or more")
    return array


def labels(values: Any, name: str) -> pd.Series:
    """One row of names or symbols."""
    if isinstance(values, Iterable) and not isinstance(values, Mapping | set | pd.DataFrame):
        row = pd.Series(list(values), dtype=object)
        if row.map(pd.api.types.is_hashable).all():
            return row
    raise InputError(f"{name} must be one list, array or Series of labels")


def whole(value: Any, name: str, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} is {value!r}; it takes a whole number from {least}")


def equally_long(**arrays: Any) -> None:
    if len({len(one) for one in arrays.values()}) > 1:
        sizes = " and ".join(f"{name} has {len(one)}" for name, one in arrays.items())
        raise InputError(f"{' and '.join(arrays)} must be equally long, but {sizes}")


def texts(values: str | Iterable[str], name: str) -> pd.Series:
    """One text or several. A missing one is empty."""
    is_many = isinstance(values, Iterable) and not isinstance(values, str | Mapping | pd.DataFrame)
    listed = pd.Series(list(values) if is_many else [values], dtype=object).fillna("")
    if not all(isinstance(one, str) for one in listed):
        raise InputError(f"{name} must be a text, or a list or Series of texts")
    return listed.astype("str")
