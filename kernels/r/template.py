"""A warm R, started through `R CMD`, that forks a kernel on request. It never runs a student's code."""

import json
import os
import socket
import sys
import traceback
from pathlib import Path
from typing import Any

from .. import forking, sandbox
from ..compiled import compiled
from ..python.frames import Frames
from . import SOURCES
from .embedded import R

_COMPILE = "for (f in dir(pattern = 'R$')) compiler::cmpfile(f, paste0(f, 'c'))"


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = json.loads(Frames(control).receive()[1])
    policy = settings["policy"]
    # Left as source, the adapter would be compiled again in every fork, by R's own just-in-time compiler.
    command = [os.path.join(os.environ["R_HOME"], "bin", "exec", "R"), "--vanilla", "-s", "-e", _COMPILE]
    folder = compiled(
        SOURCES, [*command[:-1], _COMPILE.replace(" ", "~+~")], Path(os.environ["XDG_CACHE_HOME"])
    )
    r = R()
    r.run(
        "for (file in dir(folder, 'Rc$', full.names = TRUE)) compiler::loadcmp(file, environment())",
        folder=str(folder),
    )
    r.run("warm_up(strsplit(packages, ' ')[[1]])", packages=" ".join(settings["preload"]))
    if policy:
        sandbox.prepare(policy)

    def start(channel: Frames, order: Any) -> int:
        if pid := os.fork():
            return pid
        try:
            control.close()
            _become_kernel(r, channel, order, policy)
        except BaseException:  # noqa: BLE001  The grader reports it as the machine's fault.
            forking.send(channel, "failed", traceback.format_exc())
        finally:
            os._exit(0)

    forking.serve(control, start)


def _become_kernel(r: R, channel: Frames, order: Any, policy: sandbox.Policy | None) -> None:
    os.setsid()
    sandbox.die_with_parent()
    leader = os.getpid()
    os.environ.update(order["environment"])
    os.chdir(order["folder"])
    with open(os.devnull, "wb") as nowhere:  # The template's log is every kernel's.
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    if policy:
        sandbox.enter({**policy, "write": policy["write"] + order["write"]})
    pid, kind = os.getpid(), ""

    def send(message: bytes) -> bytes:
        kind, _, content = message.partition(b"\n")
        if os.getpid() == pid:  # If the student forks, only the first process is the kernel.
            channel.connection.sendall(Frames.frame(kind.decode(), content))
        return b""

    def receive(part: bytes) -> bytes:
        nonlocal kind
        if part == b"kind":
            return kind.encode()
        try:
            if os.getpid() != pid:
                raise EOFError
            kind, content = channel.receive()
        except (EOFError, OSError):
            os._exit(0)
        if part == b"next":
            r.forget_interrupt()
        return content

    r.lend("host_send", send)
    r.lend("host_receive", receive)
    forking.send(channel, "ready", {"leader": leader, "pid": pid})
    r.run("serve()")


if __name__ == "__main__":
    main()
