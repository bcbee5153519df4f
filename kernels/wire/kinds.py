"""The closed list of types that cross as data, and how each is taken apart and put together."""

import base64
import collections
import datetime as dt
import decimal
import fractions
import operator
import pathlib
import types
import uuid
import zoneinfo
from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

MAX_ITEMS = 5_000_000
MAX_BYTES = 128 << 20


class NotData(Exception):
    """This value is of a listed type, but too large or too unusual to copy."""


class Value(NamedTuple):
    """An immutable type: `join(*split(value))` equals `value`."""

    tag: str
    split: Callable[[Any], Any]
    join: Callable[..., Any]


class Mutable(NamedTuple):
    """A type whose changes are passed on. With `empty`, its parts keep their identity, even in cycles."""

    tag: str
    split: Callable[[Any], list[Any]]
    fill: Callable[[Any, Any], object]
    empty: Callable[[], Any] | None = None
    join: Callable[..., Any] | None = None
    snapshot: Callable[[Any], Any] | None = None
    unchanged: Callable[[Any, Any], bool] | None = None


def same_parts(now: list[Any], before: list[Any]) -> bool:
    return len(now) == len(before) and all(map(operator.is_, now, before))


def text_of(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise NotData
    return base64.b64encode(data).decode()


def _pairs(mapping: Any) -> list[Any]:
    return list(chain.from_iterable(mapping.items()))


def _refill(container: Any, items: Any) -> None:
    container.clear()
    container.extend(items) if hasattr(container, "extend") else container.update(items)


def _refill_pairs(mapping: Any, items: list[Any]) -> None:
    mapping.clear()
    for key, value in zip(items[::2], items[1::2], strict=True):
        mapping[key] = value


def _refill_defaults(mapping: Any, items: list[Any]) -> None:
    mapping.default_factory = items[0]
    _refill_pairs(mapping, items[1:])


def _split_range(value: range) -> tuple[int, int, int]:
    # A check that walked a longer one would hang the grader instead of the kernel.
    if value[MAX_ITEMS:]:
        raise NotData
    return value.start, value.stop, value.step


def _join_range(*parts: int) -> range:
    return range(*_split_range(range(*parts)))


def _split_clock(value: Any) -> tuple[Any, ...]:
    zone = value.tzinfo
    if zone is not None and type(zone) not in (dt.timezone, zoneinfo.ZoneInfo):
        zone = dt.timezone(value.utcoffset())
    return value.replace(tzinfo=None).isoformat(), zone, value.fold


def _clock(cls: Any) -> Value:
    return Value(
        cls.__name__,
        _split_clock,
        lambda text, zone, fold: cls.fromisoformat(text).replace(tzinfo=zone, fold=fold),
    )


def _by_text(tag: str, cls: Callable[[str], Any]) -> Value:
    return Value(tag, lambda value: (str(value),), lambda text: cls(str.__str__(text)))


KINDS: dict[type, Value | Mutable] = {
    list: Mutable("list", list, _refill, list),
    set: Mutable("set", list, _refill, set),
    dict: Mutable("dict", _pairs, _refill_pairs, dict),
    collections.OrderedDict: Mutable("OrderedDict", _pairs, _refill_pairs, collections.OrderedDict),
    collections.Counter: Mutable("Counter", _pairs, _refill_pairs, collections.Counter),
    collections.defaultdict: Mutable(
        "defaultdict", lambda d: [d.default_factory, *_pairs(d)], _refill_defaults, collections.defaultdict
    ),
    collections.deque: Mutable(
        "deque",
        lambda queue: [queue.maxlen, *queue],
        lambda queue, items: queue.__init__(items[1:], items[0]),
        collections.deque,
    ),
    types.SimpleNamespace: Mutable(
        "namespace",
        lambda o: _pairs(vars(o)),
        lambda o, items: _refill_pairs(vars(o), items),
        types.SimpleNamespace,
    ),
    bytearray: Mutable(
        "bytearray",
        lambda b: [text_of(b)],
        _refill,
        None,
        lambda t: bytearray(base64.b64decode(t)),
        bytes,
        operator.eq,
    ),
    tuple: Value("tuple", tuple, lambda *items: items),
    frozenset: Value("frozenset", tuple, lambda *items: frozenset(items)),
    int: Value("int", lambda number: (hex(number),), lambda text: int(text, 16)),
    float: _by_text("float", float),
    complex: Value("complex", operator.attrgetter("real", "imag"), complex),
    bytes: Value("bytes", lambda data: (text_of(data),), base64.b64decode),
    range: Value("range", _split_range, _join_range),
    slice: Value("slice", operator.attrgetter("start", "stop", "step"), slice),
    types.EllipsisType: Value("...", lambda _: (), lambda: ...),
    types.NotImplementedType: Value("NotImplemented", lambda _: (), lambda: NotImplemented),
    decimal.Decimal: _by_text("Decimal", decimal.Decimal),
    fractions.Fraction: Value(
        "Fraction", operator.attrgetter("numerator", "denominator"), lambda n, d: fractions.Fraction(n, d)
    ),
    dt.date: _by_text("date", dt.date.fromisoformat),
    dt.datetime: _clock(dt.datetime),
    dt.time: _clock(dt.time),
    dt.timedelta: Value("timedelta", operator.attrgetter("days", "seconds", "microseconds"), dt.timedelta),
    dt.timezone: Value("timezone", lambda zone: (zone.utcoffset(None),), dt.timezone),
    zoneinfo.ZoneInfo: _by_text("ZoneInfo", zoneinfo.ZoneInfo),
    type(pathlib.Path()): _by_text("Path", pathlib.Path),
    uuid.UUID: _by_text("UUID", uuid.UUID),
}
TAGS = {kind.tag: kind for kind in KINDS.values()}
_loaded: set[str] = set()


def load(library: str) -> None:
    """Add numpy's or pandas's types. They wait until one is met, as the import is slow."""
    if library in ("numpy", "pandas") and library not in _loaded:
        if library == "numpy":
            from .numpy_kinds import KINDS as more
        else:
            from .pandas_kinds import KINDS as more
        _loaded.add(library)
        KINDS.update(more)
        TAGS.update((kind.tag, kind) for kind in more.values())
