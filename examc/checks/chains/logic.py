"""Steps that combine other steps, or steer a chain."""

from dataclasses import replace
from typing import Any

from examc.checks.chains.chain import follow, step
from examc.checks.chains.focus import Focus, Message
from examc_kernels.python.suite.verdicts import AuthorFault, Failure


def _failure(test: Any, focus: Focus) -> Failure | None:
    try:
        follow(test, focus)
    except Failure as failure:
        return failure
    return None


@step
def multi(focus: Focus, *tests: Any) -> None:
    follow(tests, focus)


@step
def check_or(focus: Focus, *tests: Any) -> None:
    failures = []
    for test in tests:
        if not (failure := _failure(test, replace(focus, optional=True, debugging=None))):
            return
        failures.append(failure)
    raise failures[0] if failures else AuthorFault("`check_or` needs at least one chain.")


@step
def check_correct(focus: Focus, check: Any, diagnose: Any) -> None:
    failure = _failure(check, focus)
    if failure or focus.diagnosing:
        follow(diagnose, focus)
    if failure:
        raise failure


@step
def check_not(focus: Focus, *tests: Any, msg: Message = None) -> None:
    if not all(_failure(test, replace(focus, optional=True, debugging=None)) for test in tests):
        said = "Your code does something that this exercise rules out."
        focus.fail(said, msg, said)


@step
def fail(focus: Focus, msg: str = "fail") -> None:
    focus.fail(msg, msg)


@step
def disable_highlighting(focus: Focus) -> Focus:
    return replace(focus, highlighting=False)


@step
def success_msg(focus: Focus, message: str) -> None:
    focus.context.praise = str(message)


@step
def _debug(focus: Focus, msg: str = "", on_error: bool = False, force: bool = True) -> Focus:
    focus = replace(focus, debugging=(msg, force))
    if not on_error:
        lines = focus.student.lines
        focus.fail(
            f"The chain has reached {'lines {} to {}'.format(*lines) if lines else 'the whole answer'}."
        )
    return focus
