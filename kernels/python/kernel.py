"""One student's kernel: answers Jupyter's requests and examc's, whatever carries them."""

import builtins
import getpass
import io
import json
import os
import platform
import signal
import sys
import tempfile
import threading
from functools import partial
from typing import Any, Protocol

from .agent import Agent
from .frames import END_OF_INPUT
from .shell import Shell

_OUTPUT = 4 << 20


class Transport(Protocol):
    def receive(self) -> tuple[str, bytes]: ...
    def send(self, kind: str, content: bytes) -> None: ...


def _nameless_file() -> int:
    if hasattr(os, "memfd_create"):  # conda's Python lacks it.
        return os.memfd_create("output")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


class _Stream:
    """Standard output or error, caught at the descriptor so that C code and child processes are heard."""

    def __init__(self, name: str, descriptor: int) -> None:
        self.name = name
        self._file = _nameless_file()
        os.dup2(self._file, descriptor)
        self._text = open(  # noqa: SIM115
            descriptor, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False
        )
        setattr(sys, name, self._text)

    def drain(self) -> str:
        if not self._text.closed:
            try:  # noqa: SIM105
                self._text.flush()
            except OSError:  # The output has reached the limit on a file's size.
                pass
        size = os.lseek(self._file, 0, os.SEEK_CUR)
        if not size:
            return ""
        data = os.pread(self._file, min(size, _OUTPUT), 0)
        if size > _OUTPUT:
            data += b"\n...\n" + os.pread(self._file, 4096, size - 4096)
        os.ftruncate(self._file, 0)
        os.lseek(self._file, 0, os.SEEK_SET)
        return data.decode(errors="replace")


class _Keyboard(io.TextIOBase):
    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        try:
            return input() + "\n"
        except EOFError:
            return ""

    def read(self, size: int | None = -1) -> str:
        return "".join(iter(self.readline, ""))


class Kernel:
    def __init__(self, shell: Shell, transport: Transport) -> None:
        self._shell, self._transport = shell, transport
        self._streams = (_Stream("stdout", 1), _Stream("stderr", 2))
        self._agent = Agent(shell, self._ask, self._allow_interrupts)
        self._pid = os.getpid()
        self._sending = threading.RLock()
        self._interruptible = False
        shell.publish = self._publish
        shell.builtin_trap.__enter__()  # Once, so that entering it for each cell and call costs nothing.
        builtins.input = getpass.getpass = self._input
        sys.stdin = _Keyboard()

    def serve(self) -> None:
        signal.signal(signal.SIGINT, self._interrupt)
        while self.answer(*self._transport.receive()):
            pass

    def answer(self, kind: str, content: bytes) -> bool:
        if kind == "examc_request":
            self._send("examc_reply", self._agent.answer(content, partial(self._send, "examc_reply")))
        elif kind == "execute_request":
            self._execute(json.loads(content))
        elif kind == "kernel_info_request":
            language = {"name": "python", "version": platform.python_version(), "file_extension": ".py"}
            about = {"protocol_version": "5.3", "implementation": "examc", "language_info": language}
            self._publish("kernel_info_reply", {"status": "ok", **about})
        elif kind == "shutdown_request":
            self._publish("shutdown_reply", {"status": "ok", "restart": False})
            return False
        return True

    def _execute(self, request: dict[str, Any]) -> None:
        self._agent.forget()
        try:
            self._interruptible = True
            error = self._shell.execute(request["code"])
            self._interruptible = False
        except KeyboardInterrupt:
            error = {"ename": "KeyboardInterrupt", "evalue": "", "traceback": []}
        count = self._shell.execution_count - 1
        reply = {"status": "error" if error else "ok", "execution_count": count, **(error or {})}
        self._publish("execute_reply", reply)

    def _allow_interrupts(self, allowed: bool) -> None:
        self._interruptible = allowed

    def _interrupt(self, *_: object) -> None:
        if self._interruptible:
            self._interruptible = False
            raise KeyboardInterrupt

    def _ask(self, content: bytes) -> bytes:
        self._send("examc_reply", content)
        return self._transport.receive()[1]

    def _input(self, prompt: object = "", stream: object = None) -> str:
        if os.getpid() != self._pid:
            raise EOFError
        with self._sending:
            self._publish("input_request", {"prompt": str(prompt), "password": False})
            line: str = json.loads(self._transport.receive()[1])["value"]
        if line == END_OF_INPUT:
            raise EOFError("EOF when reading a line")
        return line

    def _publish(self, kind: str, content: dict[str, Any]) -> None:
        self._send(kind, json.dumps(content, default=repr, skipkeys=True).encode())

    def _send(self, kind: str, content: bytes) -> None:
        if os.getpid() != self._pid:  # The student forked. Only the first process is the kernel.
            if kind.endswith("_reply"):
                os._exit(0)
            return
        with self._sending:
            for stream in self._streams:
                if text := stream.drain():
                    self._transport.send("stream", json.dumps({"name": stream.name, "text": text}).encode())
            self._transport.send(kind, content)
