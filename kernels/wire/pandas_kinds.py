"""pandas's frames, series, indexes, arrays, scalars and dtypes as data."""

from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from .kinds import MAX_BYTES, Mutable, NotData, Value

_pandas: Any = pd


def _values(column: Any) -> Any:
    """A column or index as a numpy array where that loses nothing, else as pandas's own array."""
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _split_frame(frame: Any) -> list[Any]:
    if frame.size * 8 > MAX_BYTES:
        raise NotData
    return [frame.index, frame.columns, *(_values(column) for _, column in frame.items())]


def _join_frame(index: Any, columns: Any, *arrays: Any) -> Any:
    # Left alone, pandas would turn a column of objects into one of strings or dates.
    data = {n: pd.Series(a, dtype=object) if a.dtype == object else a for n, a in enumerate(arrays)}
    frame = pd.DataFrame(data, index=pd.RangeIndex(len(index)), copy=False)
    frame.index, frame.columns = index, columns
    return frame


def _labels(table: Any) -> tuple[Any, ...]:
    return [axis.names for axis in table.axes], table.name if table.ndim == 1 else None


def _unchanged(table: Any, old: Any) -> bool:
    return bool(table.equals(old)) and _labels(table) == _labels(old)


def _table(tag: str, split: Any, join: Any) -> Mutable:
    return Mutable(
        tag, split, lambda table, new: table.__init__(new), None, join, lambda t: t.copy(), _unchanged
    )


def _split_index(index: Any) -> tuple[Any, ...]:
    return _values(index), index.name, index.freqstr if index.dtype.kind in "mM" else None


def _join_index(values: Any, name: Any, freq: str | None) -> Any:
    index: Any = pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
    return type(index)(index, freq=freq) if freq else index


def _split_extension(array: Any) -> tuple[Any, ...]:
    return array.dtype, tuple(array.to_numpy(object).tolist())


def _join_extension(dtype: Any, items: tuple[Any, ...]) -> Any:
    return pd.array(list(items), dtype=dtype)


def _join_dtype(name: str) -> Any:
    return pd.api.types.pandas_dtype(str.__str__(name))


def _named(*names: str, home: Any = pd) -> list[type]:
    return [getattr(home, name) for name in names if hasattr(home, name)]


_EXTENSION = Value("pandas.array", _split_extension, _join_extension)
_INDEX = Value("pandas.Index", _split_index, _join_index)
_DTYPE = Value("pandas.dtype", lambda dtype: (str(dtype),), _join_dtype)
KINDS: dict[type, Value | Mutable] = {
    pd.DataFrame: _table("pandas.DataFrame", _split_frame, _join_frame),
    pd.Series: _table(
        "pandas.Series",
        lambda series: [_values(series), series.index, series.name],
        lambda values, index, name: pd.Series(values, index, values.dtype, name),
    ),
    pd.RangeIndex: Value(
        "pandas.RangeIndex",
        attrgetter("start", "stop", "step", "name"),
        lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    ),
    pd.MultiIndex: Value(
        "pandas.MultiIndex",
        lambda index: (tuple(index.levels), tuple(map(np.asarray, index.codes)), tuple(index.names)),
        lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names),
    ),
    pd.Categorical: Value(
        "pandas.Categorical",
        attrgetter("codes", "dtype"),
        lambda codes, dtype: pd.Categorical.from_codes(codes, dtype=dtype),
    ),
    pd.CategoricalDtype: Value(
        "pandas.CategoricalDtype", attrgetter("categories", "ordered"), pd.CategoricalDtype
    ),
    pd.Timestamp: Value(
        "pandas.Timestamp",
        lambda stamp: (stamp.asm8, stamp.tz and str(stamp.tz)),
        lambda moment, zone: _pandas.Timestamp(moment, tz="UTC").tz_convert(zone),
    ),
    pd.Timedelta: Value("pandas.Timedelta", lambda delta: (delta.asm8,), pd.Timedelta),
    pd.Period: Value(
        "pandas.Period", attrgetter("ordinal", "freqstr"), lambda n, f: pd.Period(ordinal=n, freq=f)
    ),
    pd.Interval: Value("pandas.Interval", attrgetter("left", "right", "closed"), pd.Interval),
    type(pd.NA): Value("pandas.NA", lambda _: (), lambda: pd.NA),
    type(pd.NaT): Value("pandas.NaT", lambda _: (), lambda: pd.NaT),
    **dict.fromkeys(
        _named(
            "Index", "DatetimeIndex", "TimedeltaIndex", "PeriodIndex", "CategoricalIndex", "IntervalIndex"
        ),
        _INDEX,
    ),
    **dict.fromkeys(
        _named(
            *("StringArray", "ArrowStringArray", "ArrowExtensionArray", "BooleanArray", "IntegerArray"),
            *(
                "FloatingArray",
                "DatetimeArray",
                "TimedeltaArray",
                "PeriodArray",
                "IntervalArray",
                "SparseArray",
            ),
            home=_pandas.arrays,
        ),
        _EXTENSION,
    ),
    **dict.fromkeys(_named(*(n for n in dir(pd) if n.endswith("Dtype") and n != "CategoricalDtype")), _DTYPE),
}
