"""Whether a student's value is the expected one. No object of the student's is ever asked."""

import cmath
import re
import sys
from collections import OrderedDict, deque
from collections.abc import Callable, Mapping
from decimal import Decimal
from numbers import Number
from typing import Any

from examc_kernels.python.suite.asserts import show
from examc_kernels.python.suite.verdicts import AuthorFault
from examc_kernels.wire.handles import UNKNOWN, ask, is_handle, origin, plain

_RELATIVE, _SINGLE = 1e-9, 1e-5
# Rounding leaves noise of about this size in place of 0. A far smaller number, as Planck's, is meant.
_NOISE, _MEANT = 1e-13, 1e-18
UNCOMPARABLE = "Two functions can't be compared by value. Call them, with `check_call`."
_ITEMS = 10_000
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


def type_key(name: str | type) -> str:
    """A library may move a class between its modules, so only the package counts."""
    words = (name if isinstance(name, str) else f"{name.__module__}.{name.__name__}").split(".")
    return words[-1] if words[0] in ("builtins", "__main__") or len(words) == 1 else f"{words[0]}.{words[-1]}"


def same(got: Any, expected: Any, converters: Mapping[str, Callable[[Any], Any]] | None = None) -> bool:
    return _Comparison(converters or {}).same(got, expected)


def converted(value: Any, converters: Mapping[str, Callable[[Any], Any]]) -> Any:
    convert = converters.get(type_key(type(value)))
    return convert(value) if convert else value


class _Comparison:
    def __init__(self, converters: Mapping[str, Callable[[Any], Any]]) -> None:
        self._converters = converters
        self._open: dict[tuple[int, int], object] = {}

    def same(self, got: Any, expected: Any) -> bool:
        if self._converters:
            expected = converted(expected, self._converters)
            try:
                got = converted(got, self._converters)
            except Exception:  # noqa: BLE001  The converter coped with the expected value, so this one is wrong.
                return False
        if type(got) is type(expected) and type(got) in (str, int, bool, bytes, type(None)):
            return bool(got == expected)
        if (pair := (id(got), id(expected))) in self._open:  # Both lead back to themselves.
            return True
        self._open[pair] = got, expected
        try:
            return (
                self._objects(got, expected)
                if is_handle(got) or is_handle(expected)
                else self._data(got, expected)
            )
        finally:
            del self._open[pair]

    def _each(self, got: Any, expected: Any) -> bool:
        return len(got) == len(expected) and all(map(self.same, got, expected))

    def _data(self, got: Any, expected: Any) -> bool:
        if _is_table(got) and _is_table(expected):
            return _same_table(got, expected)
        if _is_array(got) or _is_array(expected):
            return self._arrays(got, expected)
        if isinstance(got, Number) and isinstance(expected, Number):
            return _close(got, expected)
        if isinstance(expected, list):  # In R, one item is a vector too, and items may have names.
            got, names = getattr(got, "vector", got), getattr(expected, "names", None)
            if names and getattr(got, "names", None) not in (None, names):
                return False
        for sequence in (list, tuple, Items, deque):
            if isinstance(expected, sequence):
                return isinstance(got, sequence) and self._each(got, expected)
        if isinstance(expected, dict):
            ordered = isinstance(got, OrderedDict) and isinstance(expected, OrderedDict)
            if not isinstance(got, dict) or (
                list(got) != list(expected) if ordered else got.keys() != expected.keys()
            ):
                return False
            return all(self.same(got[key], value) for key, value in expected.items())
        if isinstance(expected, BaseException):
            return type(got).__name__ == type(expected).__name__ and str(got) == str(expected)
        if isinstance(expected, type):
            return isinstance(got, type) and type_key(got) == type_key(expected)
        try:
            return bool(got == expected) or (
                type(got) is type(expected) and bool(got != got and expected != expected)
            )
        except (TypeError, ValueError):  # As pandas's NA, which is neither true nor false.
            return got is expected

    def _arrays(self, got: Any, expected: Any) -> bool:
        """A list may stand for an array, but only with the same shape: nothing is broadcast."""
        np = sys.modules["numpy"]
        try:
            got, expected = (
                np.asarray(v) if _is_array(v) else np.array(v, dtype=object) for v in (got, expected)
            )
        except (ValueError, TypeError):
            return False
        if got.shape != expected.shape:
            return False
        kinds = {got.dtype.kind, expected.dtype.kind}
        if kinds <= set("biu") or kinds in ({"M"}, {"m"}):
            return bool(np.array_equal(got, expected, equal_nan=not kinds <= set("biu")))
        if kinds <= set("biufc"):
            relative = max(_tolerance(got), _tolerance(expected))
            largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
            return bool(np.isclose(got, expected, relative, _noise(largest), equal_nan=True).all())
        return self._each(got.ravel().tolist(), expected.ravel().tolist())

    def _objects(self, got: Any, expected: Any) -> bool:
        if is_handle(expected) and (value := plain(expected)) is not UNKNOWN:
            expected = value
        if not is_handle(expected):
            got = plain(got, expected) if is_handle(got) else got
            return got is not UNKNOWN and self._data(got, expected)
        kind = type(expected).__name__
        if kind == "function" and expected.__name__ == "<lambda>":
            raise AuthorFault(UNCOMPARABLE)
        if not is_handle(got):
            return False
        if (_is_iterator(expected) or kind.endswith("dict_values")) and (
            items := _items(expected)
        ) is not None:
            return (_is_iterator(got) or type(got).__name__ == kind) and self.same(_items(got), items)
        return type(got).__name__ == kind and self.same(_state(got), _state(expected))


def _is_iterator(handle: object) -> bool:
    return any("__next__" in type.__getattribute__(cls, "__dict__") for cls in type(handle).__mro__)


def _items(handle: object) -> Any:
    try:
        return ask(handle, "items", _ITEMS)
    except Exception as error:
        if not origin(error):
            raise
        return None


class Items(deque[Any]):
    """What an iterator held, kept so that a message can show it."""

    def __repr__(self) -> str:
        return f"an iterator over {show(list(self))}"


def drained(value: Any) -> Any:
    items = _items(value) if is_handle(value) and _is_iterator(value) else None
    return value if items is None else Items(items)


def quoted(value: object) -> str:
    text = _ADDRESS.sub("", show(value))
    return f"\n{text}\n" if "\n" in text else f"`{text}`"


def _state(handle: Any) -> Any:
    if type(handle).__name__ in ("function", "module", "ufunc", "_ArrayFunctionDispatcher"):
        return getattr(handle, "__module__", ""), handle.__name__
    try:
        state = ask(handle, "state")
    except TypeError:  # It can't be pickled.
        state = repr(handle)
    return _ADDRESS.sub("", state) if type(state) is str else state


def _tolerance(value: Any) -> float:
    return _SINGLE if str(getattr(value, "dtype", "")) in ("float32", "float16", "complex64") else _RELATIVE


def _noise(size: Any) -> float:
    return 0 if 0 < size < _MEANT else _NOISE


def _close(got: Any, expected: Any) -> bool:
    if all(hasattr(number, "denominator") or isinstance(number, Decimal) for number in (got, expected)):
        return bool(got == expected or (got != got and expected != expected))
    try:
        a, b = complex(got), complex(expected)
    except (OverflowError, TypeError, ValueError):
        return False
    relative = max(_tolerance(got), _tolerance(expected))
    if (
        b.real.is_integer()
        and a.real.is_integer()
        and not a.imag
        and abs(b) < 2**53
        and relative == _RELATIVE
    ):
        return a == b  # Whole numbers have no rounding to forgive, however large.
    return (cmath.isnan(a) and cmath.isnan(b)) or cmath.isclose(
        a, b, rel_tol=relative, abs_tol=_noise(abs(b))
    )


def _is_table(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return bool(pandas and isinstance(value, pandas.DataFrame | pandas.Series))


def _is_array(value: object) -> bool:
    return hasattr(type(value), "__array__") and hasattr(type(value), "__len__")


def _same_table(got: Any, expected: Any) -> bool:
    from pandas import testing

    compare: Any = testing.assert_frame_equal if expected.ndim == 2 else testing.assert_series_equal
    try:
        compare(got, expected, check_freq=False)
    except (AssertionError, TypeError, ValueError):
        return False
    return True


def difference(got: Any, expected: Any) -> str:
    """What sets two values apart, where their text may not show it."""
    if isinstance(got, type | Items) or isinstance(expected, type | Items):
        return ""
    if type(got).__name__ != type(expected).__name__ and not (
        isinstance(got, Number) and isinstance(expected, Number)
    ):
        return f"Its type is `{type(got).__name__}`, not `{type(expected).__name__}`."
    if _is_array(expected) and not is_handle(expected) and not is_handle(got):
        if got.shape != expected.shape:
            return f"Its shape is `{got.shape}`, not `{expected.shape}`."
        for part in ("columns", "index", "name", "dtypes") if _is_table(expected) else ():
            ours, theirs = (getattr(table, part, None) for table in (got, expected))
            if str(ours) != str(theirs):
                return f"They differ in their {part}."
    return ""
