"""The warm process: imports an exam's libraries once, then forks a kernel on request.

It starts as a fresh interpreter and never sees a solution or runs a student's code. When its control socket
closes, however the grader ended, it kills its kernels and removes their folders.
"""

import gc
import json
import os
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from .. import sandbox
from ..sandbox import folders
from . import surroundings, warming
from .frames import Frames
from .kernel import Kernel, Transport
from .shell import Shell


class _Socket(Frames):
    def send(self, kind: str, content: bytes) -> None:
        self.connection.sendall(self.frame(kind, content))


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = json.loads(Frames(control).receive()[1])
    sys.argv[:] = [""]
    shell = Shell.create()
    for name in settings["preload"]:
        with suppress(Exception):  # The cell that imports it will meet the same error, and report it.
            import_module(name)
    warming.warm_up(shell)
    if policy := settings["policy"]:
        sandbox.prepare(policy)
    gc.collect()
    gc.freeze()
    homes: dict[int, str] = {}
    try:
        control.sendall(Frames.frame("ready", b"{}"))
        _serve(control, shell, policy, homes)
    finally:
        for pid, home in homes.items():
            _end(pid, home)
        os._exit(0)


def _serve(
    control: socket.socket, shell: Shell, policy: sandbox.Policy | None, homes: dict[int, str]
) -> None:
    """Each order is one byte with a socket attached, on which the order's text follows."""
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as connection:
            channel = _Socket(connection)
            kind, content = channel.receive()
            order = json.loads(content)
            if kind == "end":
                status = _end(order["pid"], homes.pop(order["pid"]))
                with suppress(OSError):  # Only a grader that saw a crash stays to hear how it ended.
                    channel.send("ended", json.dumps(status).encode())
            elif pid := os.fork():
                homes[pid] = order["home"]
            else:
                control.close()
                _become_kernel(shell, channel, order, policy)


def _end(pid: int, home: str) -> int:
    for kill in (os.kill, os.killpg):
        with suppress(OSError):
            kill(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    folders.remove(home)
    return status


def _become_kernel(shell: Shell, channel: _Socket, order: Any, policy: sandbox.Policy | None) -> NoReturn:
    try:
        os.setsid()
        sandbox.die_with_parent()
        leader = os.getpid()
        os.environ.update(order["environment"])
        tempfile.tempdir = None
        os.chdir(order["folder"])
        sys.path.insert(0, "")
        if policy:
            sandbox.enter({**policy, "write": policy["write"] + order["write"]})
        surroundings.seed()
        transport: Transport = channel
        if "connection" in order:
            from ..zeromq import ZeroMQ

            transport = ZeroMQ(order["connection"])
        os.register_at_fork(after_in_child=channel.connection.close)
        kernel = Kernel(shell, transport)
        channel.send("ready", json.dumps({"leader": leader, "pid": os.getpid()}).encode())
    except BaseException:  # noqa: BLE001  The grader reports it as the machine's fault.
        channel.send("failed", json.dumps(traceback.format_exc()).encode())
    else:
        kernel.serve()
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
