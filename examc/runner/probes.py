"""Tries the sandbox's walls from a real kernel, on a file, a socket and a process made for the purpose."""

import os
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path

from examc.model.exam import Exam
from examc.runner.launcher import Launcher
from examc.runner.limits import Allowance


def probe() -> Iterator[tuple[str, bool]]:
    """Each thing that a student's code mustn't do, and whether it was stopped."""
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(f"{folder}/socket", family=socket.AF_UNIX),
        Launcher(Exam("", ()), {}) as launcher,
    ):
        Path(folder, "file").touch()
        attempts = {
            "Reading your files": f"open({folder!r} + '/file')",
            "Writing your files": f"open({folder!r} + '/file', 'a')",
            "The network": f"socket.socket().connect({tcp.getsockname()})",
            "Local services": f"socket.socket(socket.AF_UNIX).connect({folder!r} + '/socket')",
            "Signals to other processes": f"os.kill({os.getpid()}, 0)",
            "Your environment variables": f"open('/proc/{os.getpid()}/environ')",
        }
        kernel = launcher.start()
        for name, attempt in attempts.items():
            error = kernel.run(f"import os, socket\n{attempt}", Allowance(10, 1 << 30)).error
            yield name, bool(error and error[0] == "PermissionError")
        kernel.close()
