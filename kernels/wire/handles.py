"""Stand-ins for objects and classes that stay at the other end.

A remote class is mirrored by a real local one, so `type`, `isinstance` and `except` mean what they say.
A handle is never asked whether it equals a local value: it is asked for its own, which is compared here.
"""

import builtins
import numbers
import operator
import sys
import types
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from .peer import Peer

_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor".split()  # noqa: SIM905
_OTHERS = """call len iter next reversed contains getitem setitem delitem enter exit bool int float complex
    index round trunc floor ceil neg pos abs invert divmod rdivmod lt le gt ge bytes fspath array"""
SPECIALS = frozenset(
    f"__{name}__"
    for name in (*_OTHERS.split(), *(side + name for side in ("", "r", "i") for name in _ARITHMETIC))
)
_OPPOSITES = {"__lt__": "__ge__", "__ge__": "__lt__", "__gt__": "__le__", "__le__": "__gt__"}
_OWN_TO_CLASS = {
    "__name__",
    "__qualname__",
    "__module__",
    "__class__",
    "__mro__",
    "__bases__",
    "__base__",
    "mro",
}
_OWN_TO_OBJECT = {"__class__", "__deepcopy__", "__copy__", "__reduce_ex__", "__eq__", "__ne__"}
_INTERNAL_TYPES = {cls.__name__: cls for cls in vars(types).values() if isinstance(cls, type)}
# Raising these steers a test runner, so the other end can't.
_STEERING = ("_pytest", "pytest", "unittest", "bdb", "examc", "examc_kernels")
UNKNOWN: Any = object()
_decoy = "\0examc"


class Origin(NamedTuple):
    peer: "Peer"
    number: int


def origin(value: object) -> Origin | None:
    """Where a handle, a mirrored class or an exception from the other end really lives."""
    found = None
    if type(value) is Mirror:
        found = type.__getattribute__(value, "__dict__").get("_examc")
    elif type(type(value)) is Mirror or issubclass(type(value), BaseException):
        found = object.__getattribute__(value, "__dict__").get("_examc")
    return found


def ask(remote: object, op: str, *args: object) -> Any:
    home = origin(remote)
    assert home
    return home.peer.request(op, remote, *args)


def _attribute(remote: object, name: str) -> Any:
    # numpy would hand a whole comparison over to an object that has `__array_function__`.
    # A module's `__dict__` would bring half a library across.
    if name.startswith(("__array", "_examc", "_abc_")) or (name, type(remote).__name__) == (
        "__dict__",
        "module",
    ):
        raise AttributeError(name)
    return ask(remote, "getattr", name)


def _forward(name: str) -> Callable[..., Any]:
    return lambda self, *args: ask(self, "special", name, args)


class Mirror(type):
    def __call__(cls, /, *args: object, **kwargs: object) -> Any:
        return ask(cls, "call", args, tuple(kwargs.items()))

    def __getattribute__(cls, name: str) -> Any:
        if name in _OWN_TO_CLASS or name in ("_examc_real", "__abstractmethods__") or not origin(cls):
            return type.__getattribute__(cls, name)
        return _attribute(cls, name)

    def __setattr__(cls, name: str, value: object) -> None:
        ask(cls, "setattr", name, value)

    def __instancecheck__(cls, instance: object) -> bool:
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, other: type) -> bool:
        real = _same_class(cls)
        return type.__subclasscheck__(cls, other) or (real is not None and issubclass(other, real))

    def __eq__(cls, other: object) -> bool:
        if type(other) is Mirror and origin(cls)[0] is not origin(other)[0]:  # type: ignore[index]
            return cls.__qualname__ == other.__qualname__
        return cls is other or (other is not None and other is _same_class(cls))

    def __bool__(cls) -> bool:
        return True

    def __dir__(cls) -> Any:
        return ask(cls, "special", "__dir__", ())

    __hash__ = type.__hash__
    __iter__, __len__, __getitem__, __contains__ = map(
        _forward, ("__iter__", "__len__", "__getitem__", "__contains__")
    )


def _same_class(cls: type) -> type | None:
    """This end's own copy of a library's class, if that library is already loaded."""
    module, name = cls.__module__, cls.__qualname__
    if module == "builtins":
        return _INTERNAL_TYPES.get(name)
    found = None if module == "__main__" else vars(sys.modules.get(module, builtins)).get(name)
    return found if isinstance(found, type) and module in sys.modules else None


class Handle:
    def __getattribute__(self, name: str) -> Any:
        if name in _OWN_TO_OBJECT or name == "__array__":
            return object.__getattribute__(self, name)
        return _attribute(self, name)

    def __setattr__(self, name: str, value: object) -> None:
        ask(self, "setattr", name, value)

    def __delattr__(self, name: str) -> None:
        ask(self, "delattr", name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """What `isinstance` falls back on: the nearest built-in or library class."""
        for cls in type(self).__mro__[:-2]:
            if real := _same_class(cls):
                return real
        return type(self)._examc_real or type(self)  # type: ignore[attr-defined]

    def __eq__(self, other: object) -> Any:
        return _compare(self, other, "__eq__")

    def __ne__(self, other: object) -> Any:
        return _compare(self, other, "__ne__")

    def __hash__(self) -> int:
        notes = object.__getattribute__(self, "__dict__")
        return int(notes["hash"]) if "hash" in notes else int(ask(self, "special", "__hash__", ()))

    def __reduce_ex__(self, protocol: object) -> Any:
        raise TypeError("an object in another process can't be pickled")

    def __deepcopy__(self, memo: object) -> Any:
        return ask(self, "special", "__deepcopy__", ())

    __repr__, __str__, __format__, __dir__, __copy__ = map(
        _forward, ("__repr__", "__str__", "__format__", "__dir__", "__copy__")
    )


def is_handle(value: object) -> bool:
    return issubclass(type(value), Handle)


def plain(handle: object, like: object = None) -> Any:
    """The data that a handle stands for, if possible of the type of `like`; else UNKNOWN."""
    found = ask(handle, "plain", "" if is_handle(like) else type(like).__name__)
    return found[0] if type(found) is tuple and found and not is_handle(found[0]) else UNKNOWN


def _compare(handle: Handle, other: object, name: str) -> Any:
    here, there = origin(handle), origin(other)
    assert here
    if here.peer.decoding:  # Filling a dict or a set, whose keys the other end has already told apart.
        return (handle is other) == (name == "__eq__")
    if there and is_handle(other) and there.peer is here.peer:
        return ask(handle, "compare", name, other)
    if (value := plain(handle, other)) is not UNKNOWN:
        return getattr(operator, name)(value, other)
    if there and is_handle(other):
        return _alike(handle, other, set()) == (name == "__eq__")
    return NotImplemented


def _alike(a: Any, b: Any, seen: set[tuple[int, int]]) -> bool:
    """Whether objects in two kernels have the same class name and the same contents."""
    if is_handle(a) and is_handle(b):
        if (id(a), id(b)) in seen:
            return True
        seen.add((id(a), id(b)))
        return type(a).__name__ == type(b).__name__ and _alike(ask(a, "state"), ask(b, "state"), seen)
    if type(a) is type(b) is dict:
        return a.keys() == b.keys() and all(_alike(a[key], b[key], seen) for key in a)
    if type(a) is type(b) and type(a) in (list, tuple):
        return len(a) == len(b) and all(_alike(x, y, seen) for x, y in zip(a, b, strict=True))
    if hasattr(type(a), "shape") and not is_handle(a):
        return type(a) is type(b) and a.shape == b.shape and bool((a == b).all(axis=None))
    return bool(a == b)


def _guarded(name: str) -> Callable[..., Any]:
    """An operator that could stand in for equality. An object that agrees with a decoy too is ignored."""

    def method(self: Handle, other: Any) -> Any:
        answer = ask(self, "special", name, (other,))
        if name == "__contains__":
            decoy: tuple[str, Any] | None = (name, _decoy) if answer is True else None
        elif name in _OPPOSITES:
            decoy = (_OPPOSITES[name], other) if answer is True and not is_handle(other) else None
        else:
            decoy = (
                (name, other + 1)
                if type(other) in (int, float) and isinstance(answer, numbers.Real)
                else None
            )
        try:
            agrees = decoy is not None and ask(self, "special", decoy[0], (decoy[1],)) == answer
        except Exception:  # noqa: BLE001  An honest class may well refuse the decoy.
            agrees = False
        if agrees is True:
            raise TypeError(
                f"this {type(self).__name__} gives the same answer to `{name}` whatever it is asked"
            )
        return answer

    return method


def _array(self: Handle, dtype: object = None, copy: object = None) -> Any:
    import numpy as np

    if (value := plain(self, np.empty(0))) is UNKNOWN:
        raise TypeError(f"this {type(self).__name__} is too large to leave the kernel, or isn't an array")
    return np.asarray(value, dtype)  # type: ignore[call-overload]


_METHODS: dict[str, Any] = {
    **{name: _forward(name) for name in SPECIALS},
    **{name: _guarded(name) for name in (*_OPPOSITES, "__contains__", "__sub__", "__rsub__")},
    "__call__": lambda self, /, *args, **kwargs: ask(self, "call", args, tuple(kwargs.items())),
    "__exit__": lambda self, kind, error, _: ask(self, "special", "__exit__", (kind, error, None)),
    "__array__": _array,
}
_ERROR_METHODS = {"__getattr__": _attribute, "__str__": lambda self: self.__dict__.get("_examc_text", "")}


def mirror(home: Origin, name: str, module: str, bases: list[type], specials: Iterable[str]) -> type:
    body: dict[str, Any] = {"_examc": home, "__module__": module, "__qualname__": name}
    name = name.rpartition(".")[2]
    errors = [base for base in bases if issubclass(base, BaseException)]
    if errors:
        real = _same_class(type(name, (), dict(body)))
        if real and issubclass(real, Exception) and module.partition(".")[0] not in _STEERING:
            errors.insert(0, real)
        try:
            return Mirror(name, tuple(errors), body | _ERROR_METHODS)
        except TypeError:  # The library's class can't come before the mirrors of its own bases.
            return Mirror(name, tuple(errors[1:]), body | _ERROR_METHODS)
    mirrors = tuple(base for base in bases if type(base) is Mirror)
    if built_in := [base for base in bases if type(base) is not Mirror and base is not object]:
        body["_examc_real"] = built_in[0]
    elif not mirrors:
        body["_examc_real"] = None
    return Mirror(name, mirrors or (Handle,), body | {special: _METHODS[special] for special in specials})
