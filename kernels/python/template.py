"""The warm process: imports an exam's libraries once, then forks a kernel on request.

It starts as a fresh interpreter and never sees a solution or runs a student's code.
"""

import gc
import json
import os
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from .. import forking, sandbox
from . import surroundings, warming
from .frames import Frames
from .kernel import Kernel, Transport
from .shell import Shell


class _Socket(Frames):
    def send(self, kind: str, content: bytes) -> None:
        self.connection.sendall(self.frame(kind, content))


def main() -> None:
    gc.disable()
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
    # No collection first: it would leave gaps, and a fork copies a whole page for each one that it fills.
    gc.freeze()
    gc.enable()

    def start(channel: Frames, order: Any) -> int:
        if pid := os.fork():
            return pid
        control.close()
        _become_kernel(shell, _Socket(channel.connection), order, policy)

    forking.serve(control, start)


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
