"""Evaluates the focus in a fork of its kernel, so that later checks find everything as it was."""

import ast
import builtins
import copy
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from examc.checks.chains.focus import Side
from examc.checks.subject import Reply, Subject
from examc_kernels.python.suite.verdicts import Failure
from examc_kernels.wire.handles import is_handle, origin

_UNREADABLE = "Your code sent the grader a reply that it can't read."


class Outcome(NamedTuple):
    """`found` holds the value, if there is one. `error` is the name and the text of what was raised."""

    found: tuple[Any, ...] = ()
    printed: str = ""
    error: tuple[str, str] | None = None


@contextmanager
def aside(kernel: Subject) -> Iterator[Subject]:
    opening = iter([True])

    def line(message: bytes, _: object) -> Reply:
        reply = kernel.request("aside", message.decode(), next(opening, False))
        return Reply(reply.encode(errors="replace") if type(reply) is str else b"")

    # After a stop or an author's fault the kernel may be gone, so those aren't caught.
    try:
        yield Subject(line, lambda _: Failure(_UNREADABLE, _UNREADABLE))
    except Exception:
        kernel.request("aside", "", False)
        raise
    kernel.request("aside", "", False)


def run_in(fork: Subject, source: str, wanted: str | None = None) -> Outcome:
    try:
        found, printed, error = fork.request("fragment", source, wanted)
    except Exception as raised:
        if not origin(raised):
            raise
        return Outcome(error=(type(raised).__name__, str(raised)))
    return Outcome(tuple(found), str(printed), error and (str(error[0]), str(error[1])))


def prepare(fork: Subject, side: Side) -> Outcome:
    """Do all that comes before the focus, and tell how the last of it went."""
    outcome = Outcome()
    if side.script:
        fork.request("script", side.script.folder, side.script.path)
        outcome = run_in(fork, side.script.source)
    for name, value in side.values.items():
        fork.request("assign", name, copied(value))
    for source in side.prelude:
        if (outcome := run_in(fork, source)).error:
            break
    return outcome


def copied(value: Any) -> Any:
    """Changes to a value cross the wire, so each kernel gets a copy of its own."""
    with suppress(TypeError):
        return value if callable(value) or is_handle(value) else copy.deepcopy(value)
    return value


def code_of(side: Side) -> str:
    return side.expression or (ast.unparse(side.node) if side.node else "")


def is_plain_name(side: Side) -> bool:
    """Whether the focus is a variable that can simply be read, as it can in any language."""
    return bool(re.fullmatch(r"[\w.?!*<>-]+", side.expression)) and not (
        side.script or side.values or side.prelude
    )


def read(side: Side) -> Outcome:
    if (
        side.node
        and hasattr(builtins, side.expression)
        and side.expression not in side.kernel().request("names")
    ):
        return Outcome()
    try:
        return Outcome((side.kernel().lookup(side.expression),))
    except NameError:
        return Outcome()


@contextmanager
def evaluated(side: Side, source: str, wanted: str | None) -> Iterator[Outcome]:
    """The outcome's value may be a handle, which lasts as long as this block."""
    with aside(side.kernel()) as fork:
        outcome = prepare(fork, side)
        yield outcome if outcome.error and side.prelude else run_in(fork, source, wanted)


@contextmanager
def valued(side: Side, for_comparing: bool = False) -> Iterator[Outcome]:
    """The focus's own value. Comparing can use up an iterator, so for that a live object stays in a fork."""
    outcome = read(side) if is_plain_name(side) else None
    if outcome is not None and not (for_comparing and side.node and _holds_handle(outcome.found, set())):
        yield _indexed(outcome, side.keys)
        return
    with evaluated(side, code_of(side), "") as outcome:
        yield _indexed(outcome, side.keys)


def _holds_handle(value: Any, seen: set[int]) -> bool:
    if is_handle(value):
        return True
    if not isinstance(value, list | tuple | dict) or id(value) in seen:
        return False
    seen.add(id(value))
    parts = value.values() if isinstance(value, dict) else value
    return any(_holds_handle(part, seen) for part in parts if type(part) not in (int, float, str))


def _indexed(outcome: Outcome, keys: tuple[Any, ...]) -> Outcome:
    for key in keys if outcome.found else ():
        container = outcome.found[0]
        try:
            # Merely asking a defaultdict for a key would add it.
            if hasattr(container, "keys") and key not in container:
                return Outcome()
            outcome = Outcome((container[key],))
        except (LookupError, TypeError, ValueError):
            return Outcome()
    return outcome
