"""One end of the conversation. Either end may ask while it waits, which is how callbacks work.

A request is `{"op": NAME, "args": [VALUE...]}`, and a reply `{"value": VALUE}` or `{"raised": ERROR}`.
Any message may also carry `changed` and `dropped`, for the containers that both ends hold.
"""

import copy
import inspect
import json
import operator
from collections.abc import Callable
from typing import Any

from .codec import Codec
from .handles import SPECIALS

_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_loads = json.JSONDecoder().raw_decode
_MAX_TOKENS = 30_000_000
_PROTOCOLS: dict[str, Callable[..., Any]] = {
    "__repr__": repr, "__str__": str, "__format__": format, "__dir__": dir, "__hash__": hash,
    "__iter__": iter, "__len__": len, "__copy__": copy.copy, "__deepcopy__": copy.deepcopy,
    "__getitem__": operator.getitem,
}  # fmt: skip


class Malformed(BaseException):
    """The other end sent something that isn't a message. No `except Exception` in a check may hide that."""


def _special(target: Any, name: str, args: tuple[Any, ...]) -> Any:
    if name in _PROTOCOLS:
        return _PROTOCOLS[name](target, *args)
    if name not in SPECIALS:
        raise AttributeError(name)
    method = inspect.getattr_static(type(target), name)  # As Python looks it up: a mock's isn't bound.
    return (method.__get__(target, type(target)) if hasattr(type(method), "__get__") else method)(*args)


def _compare(target: Any, name: str, other: Any) -> Any:
    """`==` or `!=` between two of this end's objects. One that equals a stranger too equals only itself."""
    try:
        lying = target is not other and any((side == object()) is True for side in (target, other))
    except Exception:  # noqa: BLE001  An honest `__eq__` may read the other's attributes unchecked.
        lying = False
    return name == "__ne__" if lying else getattr(operator, name)(target, other)


class Peer(Codec):
    def __init__(self, first: int) -> None:
        super().__init__(first)
        self.operations: dict[str, Callable[..., Any]] = {
            "call": lambda target, args, kwargs: target(*args, **dict(kwargs)),
            "getattr": getattr,
            "setattr": setattr,
            "delattr": delattr,
            "special": _special,
            "compare": _compare,
        }

    def exchange(self, message: bytes) -> bytes:
        """Send one message and wait for the next."""
        raise NotImplementedError

    def request(self, op: str, *args: object) -> Any:
        return self.conclude(self.write("args", args, op=op))

    def conclude(self, request: bytes) -> Any:
        """Send a request, and serve the other end until it replies."""
        message = self.read(self.exchange(request))
        while "op" in message:
            message = self.read(self.exchange(self.serve(message)))
        if "raised" in message:
            raise message["raised"]
        return message["value"]

    def serve(self, message: dict[str, Any]) -> bytes:
        try:
            return self.write("value", self.perform(message["op"], message.pop("args")))
        except BaseException as error:
            if not self.passes_on(error):
                raise
            return self.write("raised", error)

    def perform(self, op: str, args: tuple[Any, ...]) -> Any:
        return self.operations[op](*args)

    def passes_on(self, error: BaseException) -> bool:
        return isinstance(error, Exception)

    def write(self, key: str, value: Any, **fields: Any) -> bytes:
        changed, dropped = self.changes()
        if changed:
            fields["changed"] = changed
        if dropped:
            fields["dropped"] = dropped
        fields[key] = [self.encode(item) for item in value] if key == "args" else self.encode(value)
        return _dumps(fields).encode()

    def read(self, data: bytes) -> dict[str, Any]:
        self.decoding = True
        try:
            if len(data) > _MAX_TOKENS and data.count(b",") + data.count(b"[") > _MAX_TOKENS:
                raise ValueError("too many items")
            message: dict[str, Any] = _loads(data.decode())[0]
            for container in message.get("changed", ()):
                self.decode(container)
            if "op" in message:
                message["op"], message["args"] = str(message["op"]), tuple(map(self.decode, message["args"]))
            elif "raised" in message:
                message["raised"] = self.decode(message["raised"])
                if not issubclass(type(message["raised"]), BaseException):
                    raise ValueError("raised something that isn't an exception")
            else:
                message["value"] = self.decode(message["value"])
            for number in message.get("dropped", ()):
                self.drop(number)
        except Exception as error:
            raise Malformed(f"{type(error).__name__}: {error}"[:200]) from error
        finally:
            self.decoding = False
        return message
