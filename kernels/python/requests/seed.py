"""Repeats a check's `random.seed` or `numpy.random.seed` where the student's code will draw from it."""

from importlib import import_module
from typing import Any


def answer(conversation: Any, module: str, value: Any) -> None:
    import_module(module).seed(value)
