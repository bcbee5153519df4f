"""A template's side of the grader's orders: start a kernel, and end one."""

import json
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from .python.frames import Frames
from .sandbox import folders


def send(channel: Frames, kind: str, content: object) -> None:
    channel.connection.sendall(Frames.frame(kind, json.dumps(content).encode()))


def _wait(pid: int) -> int:
    return os.waitpid(pid, 0)[1]


def serve(
    control: socket.socket, start: Callable[[Frames, Any], int], wait: Callable[[int], int] = _wait
) -> NoReturn:
    """`start` returns the pid of a kernel that leads its own process group, and `wait` how that one ended.

    Each order is one byte with a socket attached, on which the order's text follows. When `control` closes,
    however the grader ended, every kernel is killed and its folder removed.
    """
    homes: dict[int, str] = {}

    def end(pid: int) -> int:
        for kill in (os.kill, os.killpg):
            with suppress(OSError):
                kill(pid, signal.SIGKILL)
        folder = homes.pop(pid)
        try:
            return os.waitstatus_to_exitcode(wait(pid))
        finally:
            folders.remove(folder)

    try:
        send(Frames(control), "ready", {})
        while descriptors := socket.recv_fds(control, 1, 1)[1]:
            with socket.socket(fileno=descriptors[0]) as connection:
                channel = Frames(connection)
                kind, content = channel.receive()
                order = json.loads(content)
                if kind == "fork":
                    homes[start(channel, order)] = order["home"]
                    continue
                status = end(order["pid"])
                with suppress(OSError):  # Only a grader that saw a crash stays to hear how it ended.
                    send(channel, "ended", status)
    finally:
        for pid in list(homes):
            with suppress(OSError, ValueError):
                end(pid)
        os._exit(0)
