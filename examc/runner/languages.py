"""What the grader must know of a language: where it is installed, and how its kernel takes requests."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from examc.model.exam import Exam, Exercise, Given
from examc.model.problems import MachineError
from examc.runner import policy
from examc.runner.kernel import Channel
from examc.runner.limits import Stopped

RACKET = "examc-racket"


class Adapter(NamedTuple):
    """For a stock kernel. `start` is run once. `answer` is a cell in which %s stands for a request in base64.

    `silent` suits a kernel that still prints then. An error that begins as `exhausted` means no more memory.
    """

    start: str
    answer: str
    silent: bool = True
    exhausted: tuple[str, ...] = ()


class Installed(NamedTuple):
    """`template` is the command of a warm process that forks kernels, if this installation allows one."""

    template: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()
    environment: dict[str, str] = {}  # noqa: RUF012
    found: bool = True


_PYTHON = "__import__('importlib').import_module('examc_kernels.python.stock')"
_R = f"""local({{
  for (file in dir(r"({policy.KERNELS / "r"})", "[.]R$", full.names = TRUE)) sys.source(file, environment())
  start_stock()
}}, new.env(parent = .BaseNamespaceEnv))"""
ADAPTERS = {
    "python": Adapter(f"{_PYTHON}.start()", f"{_PYTHON}.answer('%s')"),
    "r": Adapter(_R, ".examc_answer('%s')", False, ("Error: cannot allocate", "Error: vector memory")),
}
_ADVICE = {
    "ir": "R with IRkernel is not installed. On Debian: apt install r-cran-irkernel r-cran-testthat",
    RACKET: "Racket is not installed, or not on the PATH. On Debian or Ubuntu: apt install racket",
    "bash": "The bash kernel is not installed. Run: pip install bash_kernel && python -m bash_kernel.install",
}
_ASK_R = "writeLines(c(R.home(), system.file(package = 'jsonlite'), .libPaths()))"
# Slow to load, and known to survive a fork.
_R_PACKAGES = """tidyverse ggplot2 dplyr tidyr readr purrr tibble stringr forcats lubridate data.table MASS
    Matrix lattice survival broom"""


def missing(kernel: str) -> MachineError:
    other = f"No Jupyter kernel called {kernel} is installed. `jupyter kernelspec list` shows those that are."
    return MachineError(_ADVICE.get(kernel, other))


def answers_requests(exam: Exam) -> bool:
    return exam.language in ADAPTERS or exam.kernel == RACKET


def _module(name: str) -> tuple[str, ...]:
    return sys.executable, "-P", "-m", f"examc_kernels.{name}"


def installed(kernel: str) -> Installed:
    if kernel == RACKET:
        if not (racket := shutil.which("racket")):
            return Installed(found=False)
        prefix = Path(racket).resolve().parent.parent
        parts = (
            *policy.installation(str(prefix)),
            str(prefix / "collects"),
            str(prefix / "etc" / "config.rktd"),
        )
        return Installed((*_module("racket.template"), os.path.abspath(racket)), parts)
    # Without R on the PATH, a kernelspec may still know where one is.
    r = shutil.which("R") if kernel == "ir" else None
    return _r(os.path.abspath(r)) if r else Installed()


@cache
def _r(program: str) -> Installed:
    """A kernel has no home folder, so it is told where the user's own packages are."""
    command = [program, "--no-echo", "--no-init-file", "--no-restore", "--no-save", "-e", _ASK_R]
    quick = os.environ | {"R_DEFAULT_PACKAGES": "NULL"}
    said = subprocess.run(
        command, env=quick, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    home, jsonlite, *libraries = [*said.stdout.splitlines(), "", ""]
    if said.returncode or not jsonlite:  # IRkernel brings it.
        return Installed(found=False)
    libraries = list(filter(None, libraries))
    # The `cli` package would otherwise start a thread, which a fork leaves behind.
    environment = {"R_LIBS": os.pathsep.join(libraries), "CLI_NO_THREAD": "1"}
    settings = (f"{name}={value}" for name, value in environment.items())
    template = ("env", *settings, program, "CMD", *_module("r.template"))
    readable = (home, *libraries, *policy.installation(str(Path(program).resolve().parent.parent)))
    return Installed(template if Path(home, "lib", "libR.so").exists() else (), readable, environment)


def racket_command() -> list[str]:
    """Starts the kernel on Jupyter's sockets. The last word is the folder that it was compiled in."""
    from examc_kernels.compiled import user_cache
    from examc_kernels.racket import built

    if not (language := installed(RACKET)).found:
        raise missing(RACKET)
    racket = language.template[-1]
    return [
        "python",
        "-m",
        "examc_kernels.racket",
        "{connection_file}",
        racket,
        str(built(racket, user_cache())),
    ]


def preload(exam: Exam) -> frozenset[str]:
    """The R packages that an exam's own code mentions."""
    exercises = [part for part in exam.parts if isinstance(part, Exercise)]
    chunks = [*exam.providers, *(part.chunk for part in exam.parts if isinstance(part, Given))]
    chunks += [chunk for e in exercises for chunk in (e.setup, e.starter, e.solution) if chunk]
    words = {word for chunk in chunks for word in re.findall(r"[\w.]+", chunk.source)}
    tested = any(exercise.check and exercise.check.inside for exercise in exercises)
    return frozenset(words.intersection(_R_PACKAGES.split()) | ({"testthat"} if tested else set()))


class Aborting:
    """A Channel to Racket, which aborts when it is refused memory, and which an answer can't abort."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self.leader, self.pid = channel.leader, channel.pid

    def send(self, kind: str, content: bytes) -> None:
        self._channel.send(kind, content)

    def receive(self, timeout: float) -> tuple[str, bytes] | None:
        try:
            return self._channel.receive(timeout)
        except Stopped as stop:
            # Where it may send no signal, `abort` ends in a segmentation fault.
            if "Abort" in stop.reason or "Segmentation" in stop.reason:
                raise Stopped("memory", "used more memory than it may") from None
            raise

    def interrupt(self) -> None:
        self._channel.interrupt()

    def close(self) -> None:
        self._channel.close()
