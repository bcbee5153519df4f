"""R's and Racket's values as a Python check sees them. Each goes back to a kernel as what it was."""

import base64
import struct
from importlib.util import find_spec
from typing import Any, NamedTuple

from examc_kernels.python.suite.verdicts import AuthorFault
from examc_kernels.wire.kinds import KINDS, TAGS, Value

_Names = tuple[str, ...] | None
_NA = (1954).to_bytes(4, "little")  # How R tells NA from any other NaN.


class _Packed(tuple[Any, ...]):
    """A long vector's items."""


def _unpacked(text: str, labels: tuple[Any, ...] | None) -> _Packed:
    """With `labels`, the doubles are positions in it, counted from 1."""
    data = base64.b64decode(text)
    numbers = struct.unpack(f"<{len(data) // 8}d", data)
    if labels is not None:
        return _Packed(labels[int(number) - 1] for number in numbers)
    return _Packed(None if x != x and data.startswith(_NA, 8 * at) else x for at, x in enumerate(numbers))


class Vector(list[Any]):
    """An R vector, factor or matrix. A matrix is a list of its rows.

    It equals a list of its items, and with names a dict too. Names count only where both sides have them.
    """

    def __init__(self, kind: str, names: _Names, levels: _Names, shape: Any, *items: Any) -> None:
        self.kind, self.shape = kind, shape
        self.names, self.levels = (labels and list(labels) for labels in (names, levels))
        if items and type(items[0]) is _Packed:
            items = items[0]
        if number := {"double": float, "integer": int}.get(kind):  # The wire doesn't tell 2 from 2.0.
            items = tuple(item if item is None else number(item) for item in items)
        if shape and shape[0] > max(len(items), 1000):
            raise ValueError("a matrix has more rows than items")
        super().__init__([list(items[row :: shape[0]]) for row in range(shape[0])] if shape else items)

    def parts(self) -> tuple[Any, ...]:
        items = [item for column in zip(*self, strict=True) for item in column] if self.shape else self
        return (
            self.kind,
            *(labels and tuple(labels) for labels in (self.names, self.levels)),
            self.shape,
            *items,
        )

    def __getitem__(self, key: Any) -> Any:
        return self._named()[key] if isinstance(key, str) else super().__getitem__(key)

    def _named(self) -> dict[str, Any]:
        return dict(zip(self.names or (), self, strict=False))

    def __eq__(self, other: object) -> Any:
        if isinstance(other, dict):
            return len(self) == len(other) and self._named() == other
        if isinstance(other, Vector) and self.names and other.names and self.names != other.names:
            return False
        return super().__eq__(other)

    def __ne__(self, other: object) -> Any:
        return _negated(self.__eq__(other))

    def __repr__(self) -> str:
        return repr(self._named()) if len(self._named()) == len(self) > 0 else super().__repr__()


def _negated(equal: Any) -> Any:
    return equal if equal is NotImplemented else ~equal if hasattr(equal, "shape") else not equal


class _Single:
    """R has no scalars, so a vector of one item is both: it equals `2` and `[2]`."""

    vector: Vector

    def __eq__(self, other: object) -> Any:
        if isinstance(other, list | dict) or type(other).__name__ == "ApproxSequenceLike":
            return self.vector == other
        return self.vector[0] == (other.vector[0] if isinstance(other, _Single) else other)

    def __ne__(self, other: object) -> Any:
        return _negated(self.__eq__(other))

    def __hash__(self) -> int:
        return hash(self.vector[0])

    @property
    def names(self) -> Any:
        return self.vector.names

    @property
    def levels(self) -> Any:
        return self.vector.levels


class _Number(_Single):
    ndim = 0  # So pandas still takes it for a scalar.

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> Any:
        return iter(self.vector)


class Double(_Number, float):
    pass


class Integer(_Number, int):
    pass


class Character(_Single, str):
    pass


_SINGLES = {float: Double, int: Integer, str: Character}


def _atomic(*parts: Any) -> Any:
    vector = Vector(*parts)
    if len(vector) != 1 or vector.shape:
        return vector
    if type(vector[0]) not in _SINGLES:
        return vector[0]
    single = _SINGLES[type(vector[0])](vector[0])
    single.vector = vector
    return single


def _frame(names: _Names, rows: _Names, *columns: Any) -> Any:
    if not find_spec("pandas"):
        return dict(zip(names or (), columns, strict=True))
    import pandas as pd

    def column(values: Any) -> Any:
        kind, items = getattr(values, "kind", "list"), list(values)
        if kind in ("factor", "ordered"):
            return pd.Series(pd.Categorical(items, values.levels or [], kind == "ordered"))
        if kind in ("date", "time"):
            return pd.to_datetime(pd.Series(items, dtype=object))
        nullable = {"integer": "Int64", "logical": "boolean"} if None in items else {}
        return pd.Series(items, dtype={"double": "float64", "list": "object", **nullable}.get(kind))

    frame = pd.DataFrame(dict(enumerate(map(column, columns))))
    frame.columns = pd.Index(list(names or ()))
    return frame.set_axis(list(rows)) if rows and columns else frame


class _Word(str):
    """It equals Python's text, but not another of Racket's kinds: the symbol `a` isn't the string "a"."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return False if isinstance(other, _Word) and type(other) is not type(self) else super().__eq__(other)

    def __ne__(self, other: object) -> Any:
        return _negated(self.__eq__(other))


class String(_Word):
    __slots__ = ()


class Symbol(_Word):
    __slots__ = ()

    def __repr__(self) -> str:
        return f"'{self!s}"


class Char(_Word):
    __slots__ = ()

    def __repr__(self) -> str:
        return f"#\\{self!s}"


class Pair(NamedTuple):
    """A pair that isn't a list."""

    car: Any
    cdr: Any


def _unfit(reason: str) -> None:
    raise AuthorFault(f"{str(reason)[:1000].rstrip('.')}.")


def register() -> None:
    """Add these to the wire's closed list of types."""
    single = Value("r.atomic", lambda value: value.vector.parts(), _atomic)
    kinds: dict[type, Value] = {
        Vector: Value("r.vector", Vector.parts, Vector),
        **dict.fromkeys(_SINGLES.values(), single),
        **{
            cls: Value(f"racket.{cls.__name__.lower()}", lambda w: (str(w),), cls)
            for cls in (String, Symbol, Char)
        },
        Pair: Value("racket.pair", tuple, Pair),
    }
    KINDS.update(kinds)
    inward = (
        Value("r.packed", tuple, _unpacked),
        Value("r.frame", tuple, _frame),
        Value("unfit", tuple, _unfit),
    )
    TAGS.update((kind.tag, kind) for kind in (*kinds.values(), *inward))
