"""The words that a check can use without importing them."""

import builtins
import contextlib
import io
from collections.abc import Iterator
from typing import Any

from examc.checks.attempt import Context
from examc_kernels.python.suite.plan import Plan


@contextlib.contextmanager
def keyboard(*lines: object) -> Iterator[None]:
    """Within this block, `input()` in the student's code returns these lines, and then raises EOFError."""
    typed, before = map(str, lines), builtins.input
    builtins.input = lambda prompt="": next(typed)  # type: ignore[assignment]
    try:
        yield
    finally:
        builtins.input = before


def vocabulary(context: Context, plan: Plan, defined: frozenset[str]) -> dict[str, Any]:
    """A word yields to a name that the exam's own code defines."""

    def run_answer(*lines: object) -> str:
        """Run the answer again with these lines typed in, and return what it prints."""
        with keyboard(*lines), contextlib.redirect_stdout(io.StringIO()) as printed:
            context.student.request("rerun", context.attempt.source)
        return printed.getvalue()

    words = {"keyboard": keyboard, "run_answer": run_answer}
    return {name: word for name, word in words.items() if name not in defined}
