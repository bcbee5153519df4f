"""The kernel's end of the wire: reads names, makes calls and runs fragments for the checks."""

import builtins
import importlib
import inspect
import json
import marshal
import os
import pickle
import re
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from ..wire import conversions
from ..wire.peer import Peer

_MISSING = object()
_NEEDS_TALK = re.compile(rb'"(?:raised|stale|known|handle|class|error)"')


class Agent:
    """Answers the grader. A request marked `fresh` begins an exercise's checks, with empty tables."""

    def __init__(
        self, shell: Any, ask: Callable[[bytes], bytes], interruptible: Callable[[bool], None]
    ) -> None:
        self._start = partial(_Conversation, shell, ask, interruptible)
        self._conversation: _Conversation | None = None

    def answer(self, request: bytes, tell: Callable[[bytes], None] | None = None) -> bytes:
        """`tell` sends a reply that more will follow."""
        if self._conversation is None or request.startswith(b'{"fresh"'):
            self.forget()
            self._conversation = self._start()
            if plots := sys.modules.get(f"{__package__}.plots"):
                plots.keep_for_checks()
        return self._conversation.answer(request, tell)

    def forget(self) -> None:
        if self._conversation:
            self._conversation.undo.close()
        self._conversation = None


class _Conversation(Peer):
    def __init__(
        self, shell: Any, ask: Callable[[bytes], bytes], interruptible: Callable[[bool], None]
    ) -> None:
        super().__init__(first=1)
        self.shell, self._ask, self._interruptible = shell, ask, interruptible
        self.names: dict[str, Any] = shell.user_ns
        self.undo = ExitStack()
        self._told: dict[str, object] = {}
        self._copies: list[tuple[int, object, bytes]] = []
        self._asking = threading.RLock()
        self._process: int | None = None
        self.operations |= {
            "name": self._name,
            "names": lambda: tuple(n for n in self.names if n[0] != "_" and n not in shell.user_ns_hidden),
            "assign": self.names.__setitem__,
            "unassign": self.names.__delitem__,
            "evaluate": lambda call: eval(marshal.loads(bytes.fromhex(call)), self.names),
            "import": _import,
            "plain": conversions.plain,
            "state": conversions.state,
            "source": inspect.getsource,
            "await": lambda coroutine: shell.loop_runner(coroutine),
            "define": self._define,
            "copy": self._release,
            "rerun": lambda source: shell.run_cell(source).raise_error(),
        }

    def answer(self, request: bytes, tell: Callable[[bytes], None] | None = None) -> bytes:
        self._process = os.getpid()
        try:
            with self.shell.builtin_trap:
                message = self.read(request)
                return (
                    self._in_a_row(message["args"], tell)
                    if message["op"] == "evaluate"
                    else self.serve(message)
                )
        except BaseException as error:  # noqa: BLE001  Even a failure to describe a failure needs a reply.
            text = f"{type(error).__name__} while passing a value to the check"
            return json.dumps({"raised": ["error", 0, ["builtin", "RuntimeError"], text, None]}).encode()
        finally:
            self._process = None

    def _in_a_row(self, calls: tuple[str, ...], tell: Callable[[bytes], None] | None) -> bytes:
        """Go on from call to call while the grader can use each reply without asking anything more."""
        for left, call in zip(reversed(range(len(calls))), calls, strict=True):
            reply = self.serve({"op": "evaluate", "args": (call,)})
            if not left or not tell or _NEEDS_TALK.search(reply):
                break
            tell(reply[:-1] + b',"more":true}')
        return reply

    def perform(self, op: str, args: tuple[Any, ...]) -> Any:
        if op not in self.operations:  # Rarely used ones live in a module of their name, under `requests`.
            module = importlib.import_module(f"{__package__}.requests.{op}")
            self.operations[op] = lambda *args: module.answer(self, *args)
        return super().perform(op, args)

    def serve(self, message: dict[str, Any]) -> bytes:
        try:
            self._interruptible(True)
            return super().serve(message)
        finally:
            self._interruptible(False)

    def passes_on(self, error: BaseException) -> bool:
        return True

    def request(self, op: str, *args: object) -> Any:
        if self._process != os.getpid():
            raise RuntimeError(
                "an object that a check passed in was used after that check, or in another process"
            )
        with self._asking:
            return super().request(op, *args)

    def exchange(self, message: bytes) -> bytes:
        return self._ask(message)

    def write(self, key: str, value: Any, **fields: Any) -> bytes:
        if stale := [name for name, told in self._told.items() if self.names.get(name, _MISSING) is not told]:
            fields["stale"] = stale
            for name in stale:
                del self._told[name]
        if self._copies and key != "args":
            copies, self._copies = self._copies, []
            fields["altered"] = [number for number, copy, before in copies if _pickled(copy) != before]
        return super().write(key, value, **fields)

    def decode_object(self, tag: str, fields: list[Any], depth: int) -> Any:
        if tag != "pickle":
            return super().decode_object(tag, fields, depth)
        # Only this end ever unpickles: what comes in is the author's.
        number, data = fields
        if number not in self._lent:
            self._lent[number] = pickle.loads(self.decode(data))
            self._numbers[id(self._lent[number])] = number
        value = self._lent[number]
        if not callable(value):
            self._copies.append((number, value, _pickled(value)))
        return value

    def _release(self, number: int) -> object:
        """Make a copy that came from the check this end's own, so that it goes back as a handle."""
        del self._numbers[id(self._lent[number])]
        return self._lent[number]

    def _name(self, name: str) -> Any:
        if name not in self.names and not hasattr(builtins, name):
            raise NameError(f"name {name!r} is not defined")
        self._told[name] = self.names.get(name, _MISSING)
        return self.names[name] if name in self.names else getattr(builtins, name)

    def _define(self, source: str, name: str, values: tuple[tuple[str, Any], ...]) -> Any:
        """Make a check's subclass of one of the student's classes."""
        scope = self.names | dict(values)
        exec(source, scope)
        return scope[name]


def _import(name: str, wanted: tuple[str, ...]) -> Any:
    importlib.invalidate_caches()  # The answer may have just written the file.
    __import__(name, fromlist=wanted)
    return sys.modules[name]


def _pickled(value: object) -> bytes:
    try:
        return pickle.dumps(value)
    except Exception:  # noqa: BLE001  It could be pickled before the call, so it has changed.
        return b""
