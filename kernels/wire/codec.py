"""Values to JSON and back, keeping each container that both ends hold in step.

None, booleans, text and ordinary numbers are themselves. Anything else is an array that starts with a tag.
"""

import builtins
import math
import sys
from typing import Any

from . import kinds
from .handles import SPECIALS, Mirror, Origin, is_handle, mirror, origin
from .kinds import KINDS, MAX_BYTES, MAX_ITEMS, TAGS, Mutable, NotData, Value, same_parts

MAX_DEPTH = 100
_BIG = 1 << 53
_BUILT_IN: dict[str, type] = {
    cls.__name__: cls
    for cls in (*KINDS, bool, str, object, type(None), *vars(builtins).values())
    if isinstance(cls, type)
    and (cls in KINDS or cls in (bool, str, object, type(None)) or issubclass(cls, Exception | SystemExit))
}
_NAMES = {cls: name for name, cls in _BUILT_IN.items()} | {BaseException: "Exception"}
_UNSHARED = sys.getrefcount([[]][0]) + 1


def _flat(items: Any) -> bool:
    """Whether JSON can take these as they are."""
    found = set(map(type, items))
    if found <= {str, bool, type(None)}:
        return True
    return (
        found <= {int, float, bool}
        and min(items) > -_BIG
        and max(items) < _BIG
        and not math.isnan(sum(items))
    )


class Codec:
    """One end's tables. The kernel numbers things 1, 3, 5 and the grader 2, 4, 6."""

    def __init__(self, first: int) -> None:
        self.decoding = False
        self._next = first
        self._shared: dict[int, list[Any]] = {}  # number: [container, kind, snapshot]
        self._lent: dict[int, object] = {}
        self._numbers: dict[int, int] = {}  # of both those, by id()
        self._borrowed: dict[int, Any] = {}
        self._keyed = False

    def owns(self, value: object) -> bool:
        return self._numbers.get(id(value)) in self._lent

    def _number(self, value: object) -> int:
        self._next += 2
        self._numbers[id(value)] = self._next
        return self._next

    # Outward

    def changes(self) -> tuple[list[Any], list[int]]:
        """The shared containers that changed since the last message, and those that this end has let go."""
        changed, dropped = [], []
        for number, entry in list(self._shared.items()):
            kind = entry[1]
            if not (
                kind.unchanged(entry[0], entry[2])
                if kind.unchanged
                else same_parts(kind.split(entry[0]), entry[2])
            ):
                try:
                    changed.append(self._mutable(entry[0], kind, number, 0))
                except NotData:
                    raise ValueError(f"a {type(entry[0]).__name__} grew too large to check") from None
            elif sys.getrefcount(entry[0]) <= _UNSHARED:
                dropped.append(number)
                self.drop(number)
                entry.clear()
        return changed, dropped

    def drop(self, number: int) -> None:
        if entry := self._shared.pop(number, None):
            self._numbers.pop(id(entry[0]), None)

    def encode(self, value: Any, depth: int = 0, share: bool = True) -> Any:
        cls = type(value)
        if value is None or cls is bool or (cls is str and len(value) < MAX_BYTES):
            return value
        if (cls is int or cls is float) and -_BIG < value < _BIG:
            return value
        number = self._numbers.get(id(value))
        # A lent object that is used as a key goes again, with its hash.
        if number is not None and (not self._keyed if number in self._lent else share):
            return ["known", number]
        if type(cls) is not Mirror and cls not in KINDS:
            kinds.load(str(cls.__module__).partition(".")[0])
        kind = None if type(cls) is Mirror or depth > MAX_DEPTH else KINDS.get(cls)
        try:
            if isinstance(kind, Value):
                return [
                    kind.tag,
                    *self._parts(kind.split(value), depth, share and cls is tuple, cls is frozenset),
                ]
            if kind:
                return self._mutable(value, kind, None if share else 0, depth)
        except NotData:
            pass
        if (home := origin(value)) and home.peer is self:
            return ["known", home.number]
        return self.encode_object(value)

    def _parts(self, items: Any, depth: int, share: bool, keyed: bool = False) -> Any:
        if len(items) > MAX_ITEMS:
            raise NotData
        if _flat(items):
            return items
        before, self._keyed = self._keyed, self._keyed or keyed
        try:
            return [self.encode(item, depth + 1, share) for item in items]
        finally:
            self._keyed = before

    def _mutable(self, value: Any, kind: Mutable, number: int | None, depth: int) -> list[Any]:
        """With `number` 0, the value is a copy that neither end tracks."""
        parts = kind.split(value)
        if len(parts) > MAX_ITEMS:
            raise NotData
        number = self._number(value) if number is None else number
        if number:
            self._shared[number] = [value, kind, kind.snapshot(value) if kind.snapshot else parts]
        keyed = isinstance(value, dict | set)
        return [kind.tag, number, *self._parts(parts, depth, bool(number and kind.empty), keyed)]

    def encode_object(self, value: Any) -> list[Any]:
        """Lend a value that isn't data."""
        if issubclass(type(value), type):
            return self._class(value)
        cls = self.encode(type(value))
        number = self._numbers.get(id(value))
        if number not in self._lent:
            self._lent[number := self._number(value)] = value
        if issubclass(type(value), BaseException):
            return ["error", number, cls, str(value)[:2000], self.encode(value.args, MAX_DEPTH - 3, False)]
        try:
            key = hex(hash(value)) if self._keyed and not is_handle(value) else None
        except Exception:  # noqa: BLE001  Then it is a dict's value, not a key.
            key = None
        return ["handle", number, cls, key]

    def _class(self, cls: Any) -> list[Any]:
        if type(cls) is not Mirror and cls in _NAMES:
            return ["builtin", _NAMES[cls]]
        if (number := self._numbers.get(id(cls))) is not None:
            return ["known", number]
        bases = [self._class(base) for base in cls.__bases__]
        self._lent[number := self._number(cls)] = cls
        defined = (type.__getattribute__(base, "__dict__") for base in reversed(cls.__mro__[:-1]))
        methods = {name: body[name] for body in defined for name in SPECIALS.intersection(body)}
        specials = sorted(name for name, method in methods.items() if method is not None)
        return ["class", number, cls.__qualname__, str(cls.__module__), bases, specials]

    # Inward

    def decode(self, data: Any, depth: int = 0) -> Any:
        if type(data) is not list:
            if type(data) is dict:
                raise ValueError("an untagged object")
            return data
        if depth > 2 * MAX_DEPTH:
            raise ValueError("nested too deep")
        tag = data[0]
        if tag == "known":
            number = data[1]
            if number in self._shared:
                return self._shared[number][0]
            return self._lent[number] if number in self._lent else self._borrowed[number]
        if tag not in TAGS:
            kinds.load(tag.partition(".")[0])
        kind = TAGS.get(tag)
        if kind is None:
            return self.decode_object(tag, data[1:], depth)
        if isinstance(kind, Value):
            return kind.join(*self._decode_all(data[1:], depth))
        number, entry = data[1], self._shared.get(data[1])
        if entry and entry[1] is not kind:
            raise ValueError("a container changed its type")
        if kind.empty:
            value = entry[0] if entry else self._adopt(number, kind.empty(), kind)
            kind.fill(value, self._decode_all(data[2:], depth))
        elif kind.join:
            value = kind.join(*self._decode_all(data[2:], depth))
            if entry:
                kind.fill(entry[0], value)
            value = entry[0] if entry else self._adopt(number, value, kind)
        if number:
            self._shared[number][2] = (kind.snapshot or kind.split)(value)
        return value

    def _decode_all(self, items: list[Any], depth: int) -> list[Any]:
        if {list, dict}.isdisjoint(map(type, items)):
            return items
        return [self.decode(item, depth + 1) for item in items]

    def _adopt(self, number: int, value: Any, kind: Mutable) -> Any:
        if number:
            self._shared[number] = [value, kind, []]
            self._numbers[id(value)] = number
        return value

    def decode_object(self, tag: str, fields: list[Any], depth: int) -> Any:
        if tag == "builtin":
            return _BUILT_IN[fields[0]]
        home = Origin(self, int(fields[0]))  # type: ignore[arg-type]
        if tag == "class":
            _, name, module, bases, specials = fields
            value: Any = mirror(home, str(name), str(module), self._decode_all(bases, depth), specials)
        elif tag == "error":
            value = _error(
                self.decode(fields[1], depth + 1), str(fields[2]), self.decode(fields[3], depth + 1)
            )
            value.__dict__["_examc"] = home
        elif tag == "handle":
            cls = self.decode(fields[1], depth + 1)
            if type(cls) is not Mirror:  # A built-in type's instance that is too large or too deep to copy.
                specials = SPECIALS.intersection(dir(cls))
                cls = mirror(Origin(self, 0), cls.__name__, "builtins", [cls], specials)  # type: ignore[arg-type]
            value = self._borrowed[home.number] if home.number in self._borrowed else object.__new__(cls)
            notes = object.__getattribute__(value, "__dict__")
            notes["_examc"] = home
            if fields[2] is not None:
                notes["hash"] = int(fields[2], 16)
        else:
            raise ValueError(f"unknown tag {tag[:40]!r}")
        self._borrowed[home.number] = value
        return value


def _error(cls: Any, text: str, args: Any) -> BaseException:
    """An exception of a built-in class or a mirrored one, made without running any library's constructor."""
    base = next(c for c in cls.__mro__ if type(c) is not Mirror and c.__module__ == "builtins")
    if not issubclass(base, BaseException):
        raise ValueError("not an exception")
    args = args if type(args) is tuple else (text,)
    error: BaseException = base.__new__(cls, *args)
    base.__init__(error, *args)
    if issubclass(base, OSError) and cls is base and str(error) != text:  # `args` leaves out the file's name.
        error.filename = text.partition(f"{error.strerror}: ")[2].strip("'") or None  # type: ignore[attr-defined]
    error.__dict__["_examc_text"] = text
    return error
