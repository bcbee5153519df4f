"""numpy's arrays, scalars and dtypes as data."""

import base64
from typing import Any

import numpy as np

from .kinds import MAX_BYTES, MAX_ITEMS, Mutable, NotData, Value, text_of


def _split_dtype(dtype: Any) -> tuple[Any]:
    if dtype.kind == "T" or (dtype.hasobject and dtype.names):
        raise NotData
    return (tuple(dtype.descr) if dtype.names else dtype.str,)


def _join_dtype(layout: Any) -> Any:
    return np.dtype(list(layout) if isinstance(layout, tuple) else str.__str__(layout))


def _split(array: Any) -> list[Any]:
    if array.nbytes > MAX_BYTES or (array.dtype.hasobject and array.size > MAX_ITEMS):
        raise NotData
    content = tuple(array.ravel().tolist()) if array.dtype.hasobject else text_of(array.tobytes())
    return [*_split_dtype(array.dtype), array.shape, content]


def _join(layout: Any, shape: tuple[int, ...], content: Any) -> Any:
    dtype = _join_dtype(layout)
    if dtype.hasobject:  # Raw bytes would be taken for pointers.
        return np.fromiter(content, object, len(content)).reshape(shape)
    return np.frombuffer(bytearray(base64.b64decode(content)), dtype).reshape(shape)


def _fill(array: Any, new: Any) -> None:
    if array.shape != new.shape and array.size == new.size:
        array.resize(new.shape)
    if array.shape == new.shape and array.flags.writeable:
        array[...] = new


def _snapshot(array: Any) -> tuple[Any, bytes]:
    return array.shape, array.tobytes()


_SCALAR = Value("numpy.scalar", lambda x: _split(np.asarray(x)), lambda *parts: _join(*parts)[()])
_DTYPE = Value("numpy.dtype", _split_dtype, _join_dtype)
KINDS: dict[type, Value | Mutable] = {
    np.ndarray: Mutable(
        "numpy.array", _split, _fill, None, _join, _snapshot, lambda a, old: _snapshot(a) == old
    ),
    **{np.dtype(code).type: _SCALAR for code in np.typecodes["All"] if code != "O"},
    **{type(np.dtype(code)): _DTYPE for code in np.typecodes["All"]},
}
