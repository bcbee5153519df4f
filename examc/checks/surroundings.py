"""Puts a check where the student's code is: same folder, seeds, patches, variables, warnings and logs.

Each hook here changes the whole process, which is why checks run only in a worker of their own.
"""

import contextlib
import inspect
import io
import logging
import os
import random
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module
from importlib.machinery import FileFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from examc.checks.lending import MODULE
from examc.checks.subject import Subject
from examc_kernels.python import surroundings
from examc_kernels.wire.handles import ask, origin

_current: list["Ambience"] = []


class Ambience:
    """Tells each kernel what the check has done to its process, even a kernel that joins later."""

    def __init__(self, folder: Path, source: str, python: bool) -> None:
        self.folder, self._python = folder, python
        self._subjects: list[Subject] = []
        self._told: list[tuple[Any, ...]] = []
        # A function of a module would be copied into the kernel; a partial is lent.
        if "warn" in source.lower():
            self.tell("warnings", partial(_warn))
        if "caplog" in source or "assertLogs" in source:
            self.tell("logs", partial(_log))

    def share_with(self, subject: Subject) -> None:
        self._subjects.append(subject)
        subject.pending += self._told

    def tell(self, *action: Any) -> None:
        """Of all this, another language's kernel knows only `seed`."""
        if self._python or action[0] == "seed":
            self._told.append(("ambient", *action) if self._python else action)
            for subject in self._subjects:
                subject.pending.append(self._told[-1])


def _warn(warning: Any) -> None:
    if issubclass(type(warning), Warning):
        warnings.warn(warning, stacklevel=1)


def _log(name: Any, level: Any, text: Any, passed_own_level: Any) -> None:
    logger = logging.getLogger(str(name))
    if passed_own_level or logger.isEnabledFor(int(level)):
        logger.handle(logger.makeRecord(logger.name, int(level), "", 0, str(text), (), None))


class _Elsewhere(ModuleType):
    """A module as a patch's target. The patch goes to the kernels, and the grader's copy is left alone."""

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__name__), name)

    def __setattr__(self, name: str, value: object) -> None:
        if value is getattr(self, name, self):
            delattr(self, name)
        elif _current:
            _current[-1].tell("patch", self.__name__, name, value)

    def __delattr__(self, name: str) -> None:
        if _current:
            _current[-1].tell("unpatch", self.__name__, name)


def _target(target: Any, name: str) -> Any:
    """The kernel's streams and keyboard already lead to the grader's."""
    local = name in ("stdin", "stdout", "stderr") or (name == "input" and target is sys.modules["builtins"])
    library = type(target) is ModuleType and target.__name__ != MODULE
    return _Elsewhere(target.__name__) if _current and library and not local else target


def _hook_mock(mock: Any) -> None:
    own = mock._patch.__init__

    def start(self: Any, getter: Any, attribute: str, *args: Any, **kwargs: Any) -> None:
        own(self, lambda: _target(getter(), attribute), attribute, *args, **kwargs)

    mock._patch.__init__ = start


def _hook_monkeypatch(module: Any) -> None:
    own = module.MonkeyPatch.setattr

    def set_attribute(self: Any, target: Any, *args: Any, **kwargs: Any) -> None:
        if isinstance(target, str) and len(args) == 1:
            name, target = module.derive_importpath(target, kwargs.get("raising", True))
            args = (name, *args)
        own(self, _target(target, args[0]) if args else target, *args, **kwargs)

    module.MonkeyPatch.setattr = set_attribute


def _after(module: Any, name: str, action: Any) -> None:
    """Have `action` word what to tell the kernels after each call of a module's function during a check."""
    own = getattr(module, name)

    def hooked(*args: Any, **kwargs: Any) -> None:
        own(*args, **kwargs)
        if _current and (told := action(*args, *kwargs.values())):
            _current[-1].tell(*told)

    setattr(module, name, hooked)


def _hook_seed(module: Any) -> None:
    def action(value: Any = None, *_: Any) -> Any:
        return sys._getframe(2).f_globals.get("__name__") == MODULE and ("seed", module.__name__, value)

    _after(module, "seed", action)


def _variable(own: dict[str, str], name: Any, value: Any = None) -> Any:
    """Putting back one of the grader's `own` variables mustn't tell the kernel its value."""
    name, value = os.fsdecode(name), None if value is None else os.fsdecode(value)
    return not name.startswith("PYTEST_") and ("environ", name, *(() if value == own.get(name) else (value,)))


def _no_imports(path: str) -> Any:
    """A check may add the student's folder to `sys.path`. What is in it still mustn't be run here."""
    if _current and Path(path).resolve().is_relative_to(_current[-1].folder.parent):
        return FileFinder(os.devnull)
    raise ImportError


@cache
def _install_hooks() -> None:
    _hook_seed(random)
    for name in ("putenv", "unsetenv"):
        _after(os, name, partial(_variable, dict(os.environ)))
    sys.path_hooks.insert(0, _no_imports)
    _after(os, "chdir", lambda _: ("folder", None if Path.cwd() == _current[-1].folder else os.getcwd()))
    surroundings.when_imported("numpy.random", _hook_seed)
    surroundings.when_imported("unittest.mock", _hook_mock)
    surroundings.when_imported("_pytest.monkeypatch", _hook_monkeypatch)
    own = inspect.getsource
    inspect.getsource = lambda object: str(ask(object, "source")) if origin(object) else own(object)


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


@contextlib.contextmanager
def beside(ambience: Ambience, temporary: Path) -> Iterator[None]:
    _install_hooks()
    surroundings.seed()
    before = os.getcwd(), tempfile.tempdir, sys.stdout, sys.stderr, sys.path[:]
    with contextlib.suppress(OSError):  # The student may have removed their own folder.
        os.chdir(ambience.folder)
    tempfile.tempdir, sys.stdout, sys.stderr = str(temporary), _Sink(), _Sink()
    _current.append(ambience)
    try:
        yield
    finally:
        _current.pop()
        _, tempfile.tempdir, sys.stdout, sys.stderr, sys.path[:] = before
        with contextlib.suppress(OSError):
            os.chdir(before[0])
