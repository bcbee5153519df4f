"""Has the author's `result_handler` turn the checks' results into points and a comment."""

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import PurePath
from typing import Any

from examc.checks.attempt import Context
from examc.model.result import CheckResult
from examc.runner import Stopped
from examc_kernels.python.suite.verdicts import AuthorFault

_NAME = "result_handler"
_DEFINED = re.compile(r"^(?:def |\(define\s+\(?)?result[-_.]handler\b", re.MULTILINE)
_SECONDS = 10


def handled(context: Context, checks: tuple[CheckResult, ...]) -> tuple[float, str] | None:
    """None if the chunk defines no handler."""
    exercise, chunk = context.attempt.exercise, context.attempt.exercise.check
    assert chunk
    if not _DEFINED.search(chunk.source):
        return None
    results = [{"name": c.name, "passed": c.passed, "weight": c.weight, "message": c.message} for c in checks]
    suite = PurePath(chunk.file).stem or exercise.label
    try:
        with _time_limit():
            verdict = _handler(context, chunk.inside)(
                results, sum(not c.passed for c in checks), len(checks), suite
            )
    except (Exception, SystemExit, Stopped) as error:
        raise AuthorFault(f"It raised {type(error).__name__}: {error}") from error
    verdict = list(verdict.values()) if isinstance(verdict, dict) else verdict
    points, comment = verdict if isinstance(verdict, list | tuple) and len(verdict) == 2 else (verdict, "")
    most = exercise.options.points
    if not isinstance(points, Real) or isinstance(points, bool) or not -1e-9 <= float(points) <= most + 1e-9:
        raise AuthorFault(f"It must return points from 0 to {most:g} and a comment, but gave {points!r}.")
    return min(max(round(float(points), 9), 0.0), most), str(comment or "")


def _handler(context: Context, inside: bool) -> Any:
    if not inside:
        return context.names[_NAME]
    if any(
        re.search(r"result[-_.]handler", cell) for cell in (*context.attempt.earlier, context.attempt.source)
    ):
        raise AuthorFault("The student's code uses its name, in the kernel where it runs.")
    return context.student.lookup(_NAME)


@contextmanager
def _time_limit() -> Iterator[None]:
    def expire(*_: object) -> None:
        raise AuthorFault("It ran for too long.")

    before = signal.signal(signal.SIGALRM, expire)
    signal.alarm(_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, before)
