"""`python -m examc_kernels.racket CONNECTION_FILE RACKET [FOLDER]` puts the kernel on Jupyter's sockets."""

import json
import signal
import subprocess
import sys
from pathlib import Path

from ..compiled import user_cache
from ..python.frames import Frames
from ..zeromq import ZeroMQ
from . import built

# Endless recursion would otherwise fill the machine. The grader, which gives a folder, has its own limit.
_STUDENTS_MEGABYTES = "1024"


def main() -> None:
    connection, racket, *given = sys.argv[1:]
    folder = Path(given[0]) if given else built(racket, user_cache())
    # An interrupt is sent to the whole process group, and is Racket's to handle.
    signal.signal(signal.SIGINT, lambda *_: None)
    command = [racket, str(folder / "kernel.rkt"), *([] if given else [_STUDENTS_MEGABYTES])]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as kernel:
        assert kernel.stdin and kernel.stdout
        jupyter = ZeroMQ(json.loads(Path(connection).read_bytes()))
        kind = ""
        while kind != "shutdown_reply":
            kernel.stdin.write(Frames.frame(*jupyter.receive()))
            kernel.stdin.flush()
            kind = ""
            while not kind.endswith(("_reply", "_request", "ignored")):
                frame = kernel.stdout.read(int.from_bytes(kernel.stdout.read(4)))
                if not frame:
                    sys.exit(kernel.wait())
                name, _, content = frame.partition(b"\n")
                if (kind := name.decode()) != "ignored":
                    jupyter.send(kind, content)


main()
