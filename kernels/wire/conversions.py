"""The data that an object stands for, so that the other end can compare it without asking the object."""

import collections
import numbers
import sys
from collections.abc import Callable, Mapping, Set
from itertools import islice
from typing import Any

from .kinds import MAX_ITEMS

_BASES: dict[type, Callable[[Any], Any]] = {
    str: str.__str__,
    int: int.__int__,
    float: float.__float__,
    bytes: lambda value: bytes(memoryview(value)),
    tuple: lambda value: tuple(tuple.__iter__(value)),
    list: list.copy,
    Mapping: dict,
    Set: set,
    collections.UserList: list,
    collections.UserString: str,
    collections.deque: collections.deque,
}
_CASTS: dict[str, Callable[[Any], Any]] = {
    "str": str, "int": int, "float": float, "complex": complex, "dict": dict,
    "list": lambda value: list(islice(value, MAX_ITEMS)),
    "tuple": lambda value: tuple(islice(value, MAX_ITEMS)),
    "set": lambda value: set(islice(value, MAX_ITEMS)),
}  # fmt: skip


def _defines_equality(value: object) -> bool:
    return any("__eq__" in vars(cls) for cls in type(value).__mro__[:-1])


def plain(value: Any, wanted: str) -> tuple[Any, ...]:
    """`(data,)` or `()`. `wanted` names the type, never the value, that it will be compared with."""
    if wanted in _CASTS and _defines_equality(value):
        try:
            cast = _CASTS[wanted](value)
            if (value == cast) is True:
                return (cast,)
        except Exception:  # noqa: BLE001  It has no such form.
            pass
    for base, convert in _BASES.items():
        if isinstance(value, base):
            return (convert(value),)
    if pandas := sys.modules.get("pandas"):
        for table in (pandas.DataFrame, pandas.Series):
            if isinstance(value, table):
                return (table(value),)
    if hasattr(type(value), "__array__"):
        return (sys.modules["numpy"].array(value),)
    return (float(value),) if isinstance(value, numbers.Real) else ()


def state(value: Any) -> Any:
    """What an object holds, for comparing the student's with the solution's."""
    held = object.__getstate__(value) if type(value).__module__ != "builtins" else None
    return held or repr(value)
