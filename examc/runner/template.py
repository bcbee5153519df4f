"""Starts a warm template, and talks to the kernels that it forks."""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from examc.model.problems import MachineError
from examc.runner import policy
from examc.runner.limits import Stopped
from examc_kernels.compiled import user_cache
from examc_kernels.python.frames import Frames, Oversized
from examc_kernels.sandbox import Policy

PYTHON = (sys.executable, "-P", "-m", "examc_kernels.python.template")
_PATIENCE = 300


class Template:
    def __init__(
        self, preload: list[str], rules: Policy | None, scratch: Path, command: Sequence[str] = PYTHON
    ) -> None:
        self._control, theirs = socket.socketpair()
        self._ready = False
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # Only the template, which runs no student's code, writes here: it is matplotlib's list of fonts.
        cache = user_cache()
        home = tempfile.mkdtemp(dir=scratch)
        with theirs:
            self._process = subprocess.Popen(
                [*command, str(theirs.fileno())],
                env=policy.common_environment()
                | {"HOME": home, "TMPDIR": home, "XDG_CACHE_HOME": str(cache)},
                cwd=home,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                start_new_session=True,
            )
        self._control.sendall(
            Frames.frame("start", json.dumps({"preload": preload, "policy": rules}).encode())
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def order(self, kind: str, content: dict[str, Any]) -> Frames:
        ours, theirs = socket.socketpair()
        ours.settimeout(_PATIENCE)
        with theirs:
            socket.send_fds(self._control, [b"."], [theirs.fileno()])
        ours.sendall(Frames.frame(kind, json.dumps(content).encode()))
        return Frames(ours)

    def fork(self, home: Path, **more: Any) -> "Fork":
        order = {"home": str(home), "folder": str(home / "work"), "write": [str(home)]} | more
        try:
            if not self._ready:
                Frames(self._control).receive()
                self._ready = True
            frames = self.order("fork", order | {"environment": policy.environment(home)})
            kind, content = frames.receive()
        except (OSError, EOFError) as error:
            self._log.seek(0)
            detail = self._log.read().decode(errors="replace")[-1000:] or str(error)
            raise MachineError(f"A kernel could not be started. {detail}") from error
        if kind != "ready":
            raise MachineError(f"A kernel could not be started. {json.loads(content)}")
        return Fork(self, frames, **json.loads(content))

    def close(self) -> None:
        self._control.close()
        if not self._ready:
            self._process.kill()
        self._process.wait()
        self._log.close()


class Fork:
    """A forked kernel, as a Channel."""

    def __init__(self, template: Template, frames: Frames, leader: int, pid: int) -> None:
        self.leader: int | None = leader
        self.pid: int | None = pid
        self._group = leader
        self._template, self._frames = template, frames
        self._socket = frames.connection
        self._socket.setblocking(False)
        self._unsent = memoryview(b"")
        self._ended = False
        self._poll = select.poll()
        self._poll.register(self._socket, select.POLLIN)

    def send(self, kind: str, content: bytes) -> None:
        self._unsent = memoryview(Frames.frame(kind, content))
        self._write()

    def _write(self) -> None:
        """Never block: a kernel that has stopped reading must still meet its limits."""
        try:
            self._unsent = self._unsent[self._socket.send(self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent = memoryview(b"")
        self._poll.modify(self._socket, select.POLLIN | (select.POLLOUT if self._unsent else 0))

    def receive(self, timeout: float) -> tuple[str, bytes] | None:
        try:
            message = self._frames.take()
            for _, events in () if message else self._poll.poll(timeout * 1000):
                if events == select.POLLOUT:
                    self._write()
                else:
                    self._frames.read()
                    message = self._frames.take()
        except Oversized:
            raise Stopped("crashed", "sent the grader more than it can take") from None
        except (EOFError, OSError):
            raise Stopped("crashed", self._obituary()) from None
        return message

    def _obituary(self) -> str:
        self._ended = True
        self._socket.close()
        try:
            frames = self._template.order("end", {"pid": self._group})
            with frames.connection:
                code = int(frames.receive()[1])
        except (OSError, EOFError) as error:
            raise MachineError("The process that starts kernels was killed.") from error
        cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        return f"ended the kernel ({cause})"

    def signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if not self._ended:
                os.killpg(self._group, number)

    def interrupt(self) -> None:
        self.signal(signal.SIGINT)

    def close(self) -> None:
        self.signal(signal.SIGKILL)
        self._socket.close()
        if not self._ended:
            self._ended = True
            with suppress(OSError):
                self._template.order("end", {"pid": self._group}).connection.close()
