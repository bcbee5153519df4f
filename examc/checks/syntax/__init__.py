"""Reads an answer's text, by the exam's language."""

from importlib import import_module
from typing import cast

from examc.checks.syntax.outline import Outline, Syntax, Use

__all__ = ["Outline", "Syntax", "Use", "syntax_of"]

_MODULES = {"python": "python", "r": "r", "racket": "racket", "scheme": "racket", "bash": "bash"}


def syntax_of(language: str) -> Syntax | None:
    """None if no module here reads that language."""
    module = _MODULES.get(language)
    return cast(Syntax, import_module(f"{__name__}.{module}")) if module else None
