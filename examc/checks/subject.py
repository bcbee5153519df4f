"""The grader's end of the wire to one kernel, the student's or the solution's."""

import builtins
import ctypes
import re
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

from examc.checks import lending
from examc.runner import Stopped
from examc.runner.kernel import unattended
from examc_kernels.python.frames import END_OF_INPUT
from examc_kernels.wire import conversions
from examc_kernels.wire.handles import ask
from examc_kernels.wire.peer import Malformed, Peer

_REAL_INPUT, _REAL_STDIN = builtins.input, sys.stdin
_READING = re.compile(rb'\{("fresh":true,)?"op":"(names?|getattr|plain)",(?!"changed")')


def only_reads(message: bytes) -> bool:
    return bool(_READING.match(message))


class Reply(NamedTuple):
    """`stop` is set if the kernel was over its limit by the time it answered."""

    message: bytes
    stdout: str = ""
    stderr: str = ""
    stop: Stopped | None = None


Line = Callable[[bytes, Callable[[str], str]], Reply]
"""Carries a message to a kernel, with a function to answer its `input()`. An empty message only waits."""


class Subject(Peer):
    """`garbled` hears of a reply that isn't one, and returns what to raise."""

    def __init__(self, line: Line, garbled: Callable[[str], BaseException]) -> None:
        super().__init__(first=0)
        self._line, self._garbled = line, garbled
        self._names: dict[str, Any] = {}
        self.pending: list[tuple[Any, ...]] = []  # Requests that can wait until the kernel next acts.
        self.acted = False  # Whether it has done more than read, and so may have changed the kernel.
        self.foresee: Callable[[], tuple[str, ...]] = tuple  # The next calls, compiled, if they are known.
        self.replying = False  # Whether the kernel has gone on to the next of those.
        self._fresh = True
        self._stop: Stopped | None = None
        self._blank = unattended()
        self._copies: dict[int, object] = {}
        self._altered: list[int] = []
        self._replaced: dict[int, object] = {}
        self.operations |= {"plain": conversions.plain, "state": repr}

    def lookup(self, name: str) -> Any:
        """A name's value in the kernel. It is fetched once, and again only after the kernel rebinds it."""
        if name not in self._names:
            try:
                self._names[name] = self.request("name", name)
            except NameError:
                raise NameError(f"name {name!r} is not defined") from None
        return self._names[name]

    def request(self, op: str, *args: object) -> Any:
        pending, self.pending = self.pending, []
        for told in pending:
            self.request(*told)
        foresee, self.foresee = self.foresee, tuple  # A call made from within this one is no part of a row.
        try:
            if self.replying:
                if op != "call":
                    raise self._garbled("")
                self.replying = False
                return self.conclude(b"")
            calls = foresee() if op == "call" else ()
            return super().request("evaluate", *calls) if calls else super().request(op, *args)
        finally:
            self.foresee, stop, self._stop = foresee, self._stop, None
            if stop:
                raise self._garbled("") if self.replying else stop
            self._follow_copies()

    def exchange(self, message: bytes) -> bytes:
        if self._stop:  # It is past its limit, and asking for more instead of answering.
            raise self._garbled("")
        reply = self._line(message, self._type_line)
        self._stop = reply.stop
        if reply.stdout:
            sys.stdout.write(reply.stdout)
        if reply.stderr:
            sys.stderr.write(reply.stderr)
        return reply.message

    def _type_line(self, prompt: str) -> str:
        """A check scripts the student's `input()` by scripting its own."""
        if builtins.input is _REAL_INPUT and sys.stdin is _REAL_STDIN:
            return next(self._blank)
        try:
            return str(builtins.input(prompt))
        except (EOFError, StopIteration, IndexError):
            return END_OF_INPUT

    def write(self, key: str, value: Any, **fields: Any) -> bytes:
        if self._fresh:
            self._fresh, fields = False, {"fresh": True} | fields
        message = super().write(key, value, **fields)
        self.acted |= not only_reads(message)
        return message

    def read(self, data: bytes) -> dict[str, Any]:
        try:
            message = super().read(data)
            self.replying = "more" in message
            for name in message.get("stale", ()):
                self._names.pop(name, None)
            self._altered += [number for number in message.get("altered", ()) if number in self._copies]
        except (Malformed, TypeError) as error:
            raise self._garbled(str(error)) from None
        return message

    def perform(self, op: str, args: tuple[Any, ...]) -> Any:
        """The kernel may use what a check lent it, and only in the ways that lead nowhere else."""
        if op not in self.operations or not args or not self.owns(args[0]):
            raise TypeError("only what a check passed in can be used")
        if op in ("getattr", "setattr", "delattr") and not lending.exposes(args[0], args[1], op == "getattr"):
            raise AttributeError(f"{args[1]!r} can't be reached on an object that a check passed in")
        return super().perform(op, args)

    def encode_object(self, value: Any) -> list[Any]:
        number = next((n for n, copy in self._copies.items() if copy is value), None)
        data = lending.pickled(value)
        if data is None:
            return super().encode_object(value)
        if number is None:
            self._next += 2
            self._copies[number := self._next] = value
        return ["pickle", number, self.encode(data)]

    def decode(self, data: Any, depth: int = 0) -> Any:
        if self._copies and type(data) is list and data[0] == "known" and data[1] in self._copies:
            return self._replaced.get(data[1], self._copies[data[1]])
        return super().decode(data, depth)

    def decode_object(self, tag: str, fields: list[Any], depth: int) -> Any:
        value = super().decode_object(tag, fields, depth)
        return _awaited(value) if tag == "handle" and type(value).__qualname__ == "coroutine" else value

    def _follow_copies(self) -> None:
        """A library's object goes in as a copy. Once that is changed, the check's names mean the copy."""
        while self._altered:
            number = self._altered.pop()
            if number not in self._replaced:
                self._replaced[number] = changed = super().request("copy", number)
                _rebind(self._copies[number], changed)


async def _awaited(coroutine: object) -> Any:
    return ask(coroutine, "await")


def _rebind(old: object, new: object) -> None:
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals.get("__name__") == lending.MODULE:
            for names in (frame.f_globals, frame.f_locals):
                names.update({name: new for name, value in names.items() if value is old})
            if sys.version_info < (3, 13):
                ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))
        frame = frame.f_back
