"""Drives one kernel of any kind: runs cells, passes requests, and stops it at its limits."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from examc.model.result import Output
from examc.runner.limits import Allowance, Stopped, Watch, out_of_memory
from examc.runner.outputs import Outputs, clean
from examc_kernels.python.frames import END_OF_INPUT

_BLANK_LINES = 20


class Channel(Protocol):
    """Jupyter messages to and from one kernel, as (type, JSON content), and that kernel's life."""

    leader: int | None
    pid: int | None

    def send(self, kind: str, content: bytes) -> None: ...

    def receive(self, timeout: float) -> tuple[str, bytes] | None:
        """Raises Stopped when the kernel has died or is past understanding."""

    def interrupt(self) -> None: ...

    def close(self) -> None:
        """Kill the kernel and all that it started, and remove its folders."""


class Ran(NamedTuple):
    """How a cell went. `error` is the name and the text of what it raised."""

    outputs: tuple[Output, ...] = ()
    printed: str = ""
    error: tuple[str, str] | None = None
    stop: Stopped | None = None


def unattended(lines: Iterable[str] = ()) -> Iterator[str]:
    """What `input()` gets: these lines, blank ones so that a stray prompt costs nothing, then the end."""
    return chain(lines, repeat("", _BLANK_LINES), repeat(END_OF_INPUT))


class Kernel:
    def __init__(self, channel: Channel, home: Path, given: int, streams: bool = False) -> None:
        """One that `streams` can send several replies to one request."""
        self.streams = streams
        self.folder, self.temporary = home / "work", home / "tmp"
        self.alive = True
        self._channel = channel
        self._watch = Watch(channel.leader, channel.pid, home, given)

    @property
    def peak_memory(self) -> int:
        return self._watch.peak

    def run(self, source: str, allowance: Allowance, lines: Iterable[str] = (), tables: bool = True) -> Ran:
        outputs, keyboard = Outputs(tables), unattended(lines)

        def type_line(prompt: str) -> str:
            line = next(keyboard)
            outputs.add("stream", {"text": f"{prompt}{line.strip(END_OF_INPUT)}\n"})
            return line

        request = {"code": source, "silent": False, "allow_stdin": True, "stop_on_error": False}
        error, stop = None, None
        try:
            reply, stop = self._converse(
                "execute", json.dumps(request).encode(), allowance, outputs, type_line
            )
            content = _content(reply)
            if content.get("status") != "ok":
                error = clean(content.get("ename", "Error"), 100), clean(content.get("evalue", ""), 1000)
            if error and error[0] == "MemoryError":
                raise out_of_memory(allowance.memory)
            self._watch.settle(allowance)
        except Stopped as fatal:
            stop = fatal
            self.close()
        return Ran(outputs.shown(), outputs.printed(), None if stop else error, stop)

    def exchange(
        self, request: bytes, allowance: Allowance, outputs: Outputs, type_line: Callable[[str], str]
    ) -> tuple[bytes, Stopped | None]:
        """Pass on one message of the wire. If an interrupt brought the reply, the stop comes with it."""
        try:
            return self._converse("examc", request, allowance, outputs, type_line)
        except BaseException:
            self.close()
            raise

    def _converse(
        self,
        verb: str,
        request: bytes,
        allowance: Allowance,
        outputs: Outputs,
        type_line: Callable[[str], str],
    ) -> tuple[bytes, Stopped | None]:
        if not self.alive:
            raise Stopped("crashed", "ended the kernel")
        self._watch.limit_memory(allowance.memory)
        if request:
            self._channel.send(f"{verb}_request", request)
        stop: Stopped | None = None
        while True:
            try:
                message = self._channel.receive(allowance.interval)
                if message and message[0] == f"{verb}_reply":
                    # Many quick calls add up, so a reply doesn't excuse the look.
                    # But if the kernel has gone on, what it uses now is the next call's.
                    stop = stop or (
                        None if message[1].endswith(b'"more":true}') else self._overdue(allowance)
                    )
                    return message[1], stop
                self._watch.look_if_due(allowance)
            except Stopped as found:
                if stop or found.status != "timeout" or len(self._watch.members()) > 3:
                    raise stop or found from None
                stop, allowance = found, Allowance(0.2, allowance.memory)
                self._channel.interrupt()
                continue
            if message and message[0] == "input_request":
                line = type_line(clean(_content(message[1]).get("prompt", ""), 1000))
                self._channel.send("input_reply", json.dumps({"value": line}).encode())
            elif message:
                outputs.add(message[0], _content(message[1]))

    def _overdue(self, allowance: Allowance) -> Stopped | None:
        try:
            self._watch.look_if_due(allowance)
        except Stopped as found:
            if found.status != "timeout":
                raise
            return found
        return None

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self._watch.note_peak()
            self._channel.close()


def _content(data: bytes) -> dict[str, Any]:
    try:
        content = json.loads(data) if len(data) < 64 << 20 else {}
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict):
        raise Stopped("crashed", "broke the kernel's connection to the grader")
    return content
