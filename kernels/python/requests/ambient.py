"""Repeats here what a check did to its own process, meaning it for the code that it calls."""

import logging
import os
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from typing import Any

_ABSENT = object()
_originals: dict[tuple[str, str], object] = {}
_variables: dict[str, str | None] = {}
_first_folder: list[str] = []


def _seed(_: ExitStack, module: str, value: Any) -> None:
    import_module(module).seed(value)


def _patch(undo: ExitStack, module: str, name: str, value: object) -> None:
    target = import_module(module)
    _originals.setdefault((module, name), vars(target).get(name, _ABSENT))
    undo.callback(_unpatch, undo, module, name)
    setattr(target, name, value)


def _unpatch(_: ExitStack, module: str, name: str) -> None:
    if (module, name) in _originals:
        original, target = _originals.pop((module, name)), import_module(module)
        delattr(target, name) if original is _ABSENT else setattr(target, name, original)


def _environ(undo: ExitStack, name: str, *given: str | None) -> None:
    """None removes the variable. With nothing given, it is put back as it was."""
    if name not in _variables:
        _variables[name] = os.environ.get(name)
        undo.callback(_variables.pop, name)
        undo.callback(_environ, undo, name)
    value = given[0] if given else _variables[name]
    os.environ.pop(name, None) if value is None else os.environ.update({name: value})


def _folder(undo: ExitStack, path: str | None) -> None:
    """None is wherever this kernel was when the checks began."""
    if not _first_folder:
        _first_folder.append(os.getcwd())
        undo.callback(lambda: os.chdir(_first_folder.pop()))
    os.chdir(path or _first_folder[0])


def _warnings(undo: ExitStack, tell: Callable[..., None]) -> None:
    undo.enter_context(warnings.catch_warnings(action="always"))
    warnings.showwarning = lambda message, *_, **__: tell(message)


def _logs(undo: ExitStack, tell: Callable[..., None]) -> None:
    class Relay(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            own_level = logging.getLogger(record.name).getEffectiveLevel() > 1
            tell(record.name, record.levelno, record.getMessage(), own_level)

    root = logging.getLogger()
    undo.callback(root.setLevel, root.level)
    undo.callback(root.removeHandler, relay := Relay())
    root.addHandler(relay)
    if root.level == logging.WARNING:  # The check's own level then decides.
        root.setLevel(1)


_ACTIONS: dict[str, Callable[..., None]] = {
    action.__name__[1:]: action for action in (_seed, _patch, _unpatch, _environ, _folder, _warnings, _logs)
}


def answer(conversation: Any, action: str, *args: Any) -> None:
    _ACTIONS[action](conversation.undo, *args)
