"""The main program of a worker. When its input closes, however its parent ended, it clears up and goes."""

import _thread
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from examc.bundle import unpack
from examc.grading.grader import Grader
from examc.model.problems import MachineError
from examc.runner import Launcher
from examc.runner.beacon import Beacon
from examc_kernels.sandbox import folders


def _listen(pipe: IO[bytes], messages: "queue.SimpleQueue[Any]") -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(pipe))
    # The main thread does the clearing up, so that it starts no kernel meanwhile.
    _thread.interrupt_main(signal.SIGTERM)
    messages.put(None)


def _leave(scratch: Path) -> None:
    descendants = psutil.Process().children(recursive=True)
    for process in descendants:
        with suppress(psutil.Error, OSError):
            if os.name == "posix" and os.getpgid(process.pid) == process.pid:
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
    folders.remove(str(scratch))
    os._exit(0)


def main() -> None:
    scratch = Path(sys.argv[1])
    # What a check prints or reads mustn't touch the pipes.
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    with suppress(AttributeError, OSError):
        # Kernels inherit this. Neither end then cuts the other short by waking, which saves many a switch.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    signal.signal(signal.SIGTERM, lambda *_: _leave(scratch))
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    data, settings = jobs.get()
    bundle = unpack(data, "the bundle")
    launcher = Launcher(bundle.exam, bundle.files, settings, scratch)

    grader = Grader(bundle, launcher, Beacon(scratch / "beacon"))
    gc.freeze()
    gc.set_threshold(10_000)
    while True:
        reply: object
        try:
            reply = grader.grade(jobs.get())
        except MachineError as error:
            reply = error
        except OSError as error:
            reply = MachineError(f"Grading can't go on: {error}.")
        except Exception:  # noqa: BLE001  One paper that trips a fault of ours mustn't end the batch.
            reply = traceback.format_exc(-3)
        with suppress(BrokenPipeError):
            pickle.dump(reply, replies)
            replies.flush()


if __name__ == "__main__":
    main()
