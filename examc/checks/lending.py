"""How a check's own objects reach the student's code, without opening a way back into the grader."""

import io
import pickle
import sys
import types
from collections.abc import Iterator

from examc_kernels.python.suite.verdicts import AuthorFault
from examc_kernels.wire.handles import Mirror, origin

MODULE = "examc_check"
_OF_FUNCTIONS = ("__name__", "__qualname__", "__doc__", "__module__")
_OF_ITERATORS = ("send", "close")
_TO_FRAMES = ("__", "gi_", "cr_", "ag_", "tb_", "f_", "_examc")


def _is_checks(cls: type) -> bool:
    return type(cls) is Mirror or cls.__module__ == MODULE


def _mock_class() -> type | None:
    return getattr(sys.modules.get("unittest.mock"), "NonCallableMock", None)


def _is_mock(value: object) -> bool:
    mock = _mock_class()
    return bool(mock and issubclass(type(value), mock))


def pickled(value: object) -> bytes | None:
    """A library's object or function goes in as a copy. For what is lent instead, this is None."""
    cls = type(value)
    if (
        origin(value)
        or _is_checks(cls)
        or _is_mock(value)
        or isinstance(value, BaseException | io.IOBase | Iterator)
    ):
        return None
    if isinstance(value, type):
        return None if _lends_class(value) else _dumps(value)
    if isinstance(value, types.ModuleType):
        return pickle.dumps(_Import(value.__name__))
    if callable(value):
        bound = not isinstance(getattr(value, "__self__", None), types.ModuleType | types.NoneType)
        plain = isinstance(value, types.FunctionType | types.BuiltinFunctionType | types.MethodDescriptorType)
        library = (plain or cls.__module__.startswith(("numpy", "operator"))) and not bound
        if (
            not library
            or getattr(value, "__module__", "") == MODULE
            or "<" in getattr(value, "__qualname__", "")
        ):
            return None
    return _dumps(value)


def _lends_class(cls: type) -> bool:
    """A mirror's bases are described, not pickled; and a class such as `function` can't be."""
    return (
        _is_checks(cls)
        or cls.__module__ == "builtins"
        or issubclass(cls, (io.IOBase, _mock_class() or io.IOBase, Iterator))
    )


class _Import:
    def __init__(self, name: str) -> None:
        self._name = name

    def __reduce__(self) -> tuple[object, ...]:
        from importlib import import_module

        return import_module, (self._name,)


def _dumps(value: object) -> bytes:
    try:
        data = pickle.dumps(value)
        if MODULE.encode() in data:
            raise TypeError("it holds one of the check's own objects")
    except (TypeError, AttributeError, pickle.PicklingError) as error:
        raise AuthorFault(
            f"A {type(value).__name__} can't be passed to the student's code: {error}. "
            "Make it in the setup, or put `inside=True` on the check."
        ) from None
    return data


def exposes(value: object, name: object, reading: bool) -> bool:
    """Whether the student's code may touch this attribute of a lent object."""
    if type(name) is not str:
        return False
    if reading and name in _OF_FUNCTIONS:
        return True
    if name.startswith(_TO_FRAMES):
        return False
    if origin(value):
        return True
    if _is_mock(value):  # `configure_mock` follows dotted names to anywhere.
        return not name.startswith("_") and not hasattr(_mock_class(), name)
    if isinstance(value, io.IOBase):
        return reading and not name.startswith("_")
    owners = (value if isinstance(value, type) else type(value)).__mro__
    if any(map(_is_checks, owners)):
        foreign = (cls for cls in owners if not _is_checks(cls) and cls.__module__ != "builtins")
        return not any(name in vars(cls) for cls in foreign) and name not in ("mro", "format", "format_map")
    return reading and name in _OF_ITERATORS
