"""An answer that has just been run, and all that its checks can see of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from examc.checks.subject import Subject
from examc.checks.syntax import syntax_of
from examc.model.exam import Exam, Exercise
from examc.model.result import Scalar
from examc.runner import Ran, Session


@dataclass(frozen=True)
class Attempt:
    """`source` is the answer's cells, joined by line breaks. `error` is the name and text of what it raised.

    `earlier` is the student's own code that ran before it, and `modules` the names of their own files.
    """

    paper: Exam
    exercise: Exercise
    session: Session
    source: str
    printed: str = ""
    error: tuple[str, str] | None = None
    earlier: tuple[str, ...] = ()
    modules: frozenset[str] = frozenset()


@dataclass
class Context:
    """One run of a check chunk. `names` is its own namespace.

    `solution()` gives the solution's kernel and `model()` how it ran, on first use.
    """

    attempt: Attempt
    student: Subject
    solution: Callable[[], Subject]
    model: Callable[[], Ran]
    folder: Path
    records: dict[str, Scalar] = field(default_factory=dict)
    names: dict[str, Any] = field(default_factory=dict)
    praise: str = ""

    def is_fixed(self, text: str) -> bool:
        """Whether the author wrote this out. Computed text may hold an input or an expected value."""
        check = self.attempt.exercise.check
        return bool(check and text in _literals(check.source, check.language))


@lru_cache(maxsize=256)
def _literals(source: str, language: str) -> frozenset[str]:
    syntax = syntax_of(language)
    try:
        return frozenset(string.name for string in (syntax.outline(source).strings if syntax else ()))
    except SyntaxError:
        return frozenset()
