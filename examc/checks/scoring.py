"""From verdicts to points, a status and a message."""

import re
from contextlib import suppress

from examc.checks.attempt import Attempt, Context
from examc.checks.referee import STOPS
from examc.checks.syntax import syntax_of
from examc.model.result import CheckResult, ExerciseResult, Status
from examc.runner.outputs import clean
from examc_kernels.python.suite.verdicts import AuthorFault, Check, Verdict

_NOT_YOURS = "This exercise could not be marked automatically. That is no fault of yours."
_HANDLER = re.compile(r"result[-_.]handler")
_QUOTED_PATH = re.compile(r"""["'](?:[/~]|\\\\|[A-Za-z]:|file:)""")


def check_error(attempt: Attempt, cause: str) -> ExerciseResult:
    """The cause may quote the solution or the check, so only the marker's flag has it."""
    exercise = attempt.exercise
    flag = clean(f"{exercise.label}: {cause}", 1000)
    return ExerciseResult(
        exercise.label, "check_error", None, exercise.options.points, flag, _NOT_YOURS, flags=(flag,)
    )


def score(attempt: Attempt, verdicts: dict[Check, Verdict], context: Context) -> ExerciseResult:
    exercise, chunk = attempt.exercise, attempt.exercise.check
    assert chunk
    for check, verdict in verdicts.items():
        if verdict.kind == "author":
            return check_error(
                attempt, f"The check at {chunk.place.below(check.line - 1)} is at fault. {verdict.message}"
            )
    counted = [(c, v) for c, v in verdicts.items() if c.counted and v.kind != "skipped"]
    if not counted:  # With nothing that counts, what stopped the preparation is all there is to tell.
        counted = [(c, v) for c, v in verdicts.items() if v.kind not in ("passed", "skipped")][:1]
    counted.sort(key=lambda pair: pair[0].line)
    total = sum(check.weight for check, _ in counted)
    if not total and context.records:  # It only gathers facts for the person who marks it.
        earned = None if (most := exercise.options.points) else 0.0
        return ExerciseResult(exercise.label, "manual", earned, most, records=context.records)
    if not total:
        return check_error(attempt, f"The check at {chunk.place} asserts nothing that carries weight.")
    checks = tuple(
        CheckResult(
            v.kind == "passed",
            clean(v.message, 3000),
            clean(v.hint, 1000),
            clean(c.name, 1000),
            c.weight,
            v.lines,
        )
        for c, v in counted
    )
    share = sum(check.weight for check in checks if check.passed) / total
    if exercise.options.scoring == "all" and share < 1:
        share = 0
    points = exercise.options.points
    earned, comment = points * share, ""
    if _HANDLER.search(chunk.source):
        from examc.checks.handlers import handled

        try:
            earned, comment = handled(context, checks) or (earned, comment)
        except AuthorFault as fault:
            return check_error(attempt, f"The result handler at {chunk.place} is at fault. {fault}")
        share = earned / points if points else share
    status = _status(share, attempt, [verdict for _, verdict in counted])
    message = clean(context.praise, 3000) if share == 1 else ""
    hint = message if message and context.is_fixed(message) else ""
    if share < 1 and attempt.error:
        message = hint = f"Your code raised {attempt.error[0]}: {attempt.error[1]}".rstrip(": ")
    elif failed := next((check for check in checks if not check.passed), None):
        message, hint = failed.message, failed.hint
    if comment:
        message, hint = clean(comment, 3000), comment if context.is_fixed(comment) else hint
    flags = _path_flags(attempt) if share < 1 or "absolute_paths" in context.records else ()
    return ExerciseResult(
        exercise.label, status, earned, points, message, hint, checks, context.records, flags
    )


def _path_flags(attempt: Attempt) -> tuple[str, ...]:
    """An answer that worked on the student's own machine may fail here for that reason alone."""
    exercise = attempt.exercise
    if not _QUOTED_PATH.search(attempt.source) or not (syntax := syntax_of(attempt.paper.language)):
        return ()
    from examc.checks.measures import absolute_paths

    with suppress(SyntaxError):
        for path in absolute_paths(syntax.outline(attempt.source).strings):
            if not any(
                chunk and path.name in chunk.source for chunk in (exercise.starter, exercise.solution)
            ):
                return (f"{exercise.label}: the answer uses the absolute path {clean(path.name, 100)}",)
    return ()


def _status(share: float, attempt: Attempt, verdicts: list[Verdict]) -> Status:
    if share:
        return "correct" if share == 1 else "partial"
    for verdict in verdicts:
        if verdict.kind in STOPS:
            return verdict.kind  # type: ignore[return-value]
    return "error" if attempt.error else "wrong"
