"""Puts a check where the student's code is: in their folder, sharing their source and their random seeds."""

import contextlib
import inspect
import io
import os
import random
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from examc.checks.lending import MODULE
from examc.checks.subject import Subject
from examc_kernels.python import surroundings
from examc_kernels.wire.handles import ask, origin


class Seeds:
    """A check that seeds `random` or numpy means to seed the code that it calls."""

    def __init__(self) -> None:
        self._subjects: list[Subject] = []
        self._latest: dict[str, Any] = {}

    def share_with(self, subject: Subject) -> None:
        self._subjects.append(subject)
        for module, value in self._latest.items():
            subject.request("seed", module, value)

    def sow(self, module: str, value: Any) -> None:
        self._latest[module] = value
        for subject in self._subjects:
            subject.request("seed", module, value)


_current: list[Seeds] = []


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _share_seed(module: Any) -> None:
    own = module.seed

    def seed(value: Any = None, *args: Any, **kwargs: Any) -> None:
        own(value, *args, **kwargs)
        if _current and sys._getframe(1).f_globals.get("__name__") == MODULE:
            _current[-1].sow(module.__name__, value)

    module.seed = seed


@cache
def _patch_libraries() -> None:
    _share_seed(random)
    surroundings.when_imported("numpy.random", _share_seed)
    own = inspect.getsource
    inspect.getsource = lambda object: str(ask(object, "source")) if origin(object) else own(object)


@contextlib.contextmanager
def beside(folder: Path, temporary: Path, seeds: Seeds) -> Iterator[None]:
    """This changes the whole process, which is why checks run only in a worker of their own."""
    _patch_libraries()
    surroundings.seed()
    before = os.getcwd(), tempfile.tempdir, sys.stdout, sys.stderr
    with contextlib.suppress(OSError):  # The student may have removed their own folder.
        os.chdir(folder)
    tempfile.tempdir, sys.stdout, sys.stderr = str(temporary), _Sink(), _Sink()
    _current.append(seeds)
    try:
        yield
    finally:
        _current.pop()
        _, tempfile.tempdir, sys.stdout, sys.stderr = before
        with contextlib.suppress(OSError):
            os.chdir(before[0])
