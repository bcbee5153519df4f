"""A process that grades one job after another, and the handle by which it is kept."""

import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from msgspec.structs import replace

from examc.model.problems import MachineError
from examc.model.result import Result
from examc.model.submission import Job
from examc.runner import Settings
from examc.runner.beacon import Beacon
from examc_kernels.sandbox import folders

_ATTEMPTS = 20


class Worker:
    """Checks get a process of their own, as they change folder and may crash. Both ends are trusted."""

    def __init__(self, bundle: bytes, settings: Settings) -> None:
        self._start_up = bundle, settings
        self._closed = False
        self._start()

    def _start(self) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix="examc-"))
        self._beacon = Beacon(self._scratch / "beacon")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "examc.grading.serving", str(self._scratch)],
            env=os.environ
            | {"PYTHONHASHSEED": "0", "MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(self._process.stdout, self._replies), daemon=True).start()
        self._introduced = False

    @staticmethod
    def _listen(pipe: IO[bytes], replies: "queue.SimpleQueue[Any]") -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError), pipe:
            while True:
                replies.put(pickle.load(pipe))
        replies.put(None)

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # A dead worker is noticed when its reply doesn't come.
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def grade(self, job: Job) -> Result:
        unexplained = 0
        for _ in range(_ATTEMPTS):
            if not self._introduced:
                self._send(self._start_up)
                self._introduced = True
            self._send(job)
            reply = self._reply()
            if isinstance(reply, Result):
                return reply
            if isinstance(reply, MachineError):
                raise reply
            check = self._beacon.read()[0]
            self._stop(patience=0)
            if self._closed:
                raise MachineError("Grading was stopped.")
            self._start()
            unexplained += not check
            if unexplained > 1:
                break
            job = replace(job, fatal=job.fatal | {check})
        cause = f"The grader failed on this paper, through no fault of the student's. {reply or ''}"
        return Result(
            job.work.student, "unreadable", flags=(cause.strip(),), identity=getattr(job.work, "identity", {})
        )

    def _reply(self) -> Any:
        while not self._beacon.read()[1]:
            with suppress(queue.Empty):
                return self._replies.get(timeout=0.5)
        return None

    def _stop(self, patience: float) -> None:
        assert self._process.stdin
        if not patience:
            self._process.kill()
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        self._process.kill()
        self._process.wait()
        folders.remove(str(self._scratch))

    def close(self) -> None:
        self._closed = True
        self._stop(patience=2)
