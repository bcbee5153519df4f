"""Tries a function against the solution's on random inputs, and finds a small one that tells them apart."""

import io
import random
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from typing import Any, NamedTuple

from examc.checks.chains.chain import step
from examc.checks.chains.equality import quoted
from examc.checks.chains.evaluation import copied
from examc.checks.chains.focus import Focus, Message, Side
from examc.checks.chains.values import Comparer, agree, check_object
from examc_kernels.python.suite.asserts import code, show
from examc_kernels.python.suite.verdicts import AuthorFault
from examc_kernels.wire.handles import origin

_SHRINKING_CALLS, _SHRINKING_DRAWS = 60, 400


class _Invalid(AuthorFault):
    """An input couldn't be made, or the solution can't cope with it."""


class _Tape(random.Random):
    """Plays back the draws that it is given, then makes new ones.

    An input is shrunk by shrinking its draws, so that it is always one that the author's function could make.
    """

    def __init__(self, seed: object, given: tuple[int, ...] = ()) -> None:
        super().__init__(str(seed))
        self.draws: list[int] = []
        self._given = iter(given)

    def getrandbits(self, k: int) -> int:
        self.draws.append(next(self._given, super().getrandbits(k)) % (1 << k))
        return self.draws[-1]

    def random(self) -> float:
        return self.getrandbits(53) / (1 << 53)


class _Case(NamedTuple):
    arguments: tuple[Any, ...]
    seed: str
    draws: tuple[int, ...]

    @property
    def size(self) -> tuple[int, int]:
        return len(repr(self.arguments)), sum(self.draws)


class Call(NamedTuple):
    value: Any
    arguments: tuple[Any, ...]
    printed: str
    error: BaseException | None = None


def arguments_from(inputs: Callable[[Any], Any], given: Any) -> tuple[Any, ...]:
    try:
        arguments = inputs(given)
    except Exception as error:
        raise _Invalid(f"Its `inputs` raised {type(error).__name__}: {error}") from error
    if not isinstance(arguments, list | tuple):
        raise AuthorFault("Its `inputs` must return a list of the arguments, even if there is only one.")
    return tuple(arguments)


def call(side: Side, arguments: tuple[Any, ...]) -> Call:
    arguments, printed = copied(arguments), io.StringIO()
    try:
        with redirect_stdout(printed):
            return Call(
                side.kernel().lookup(side.expression)(*arguments), arguments, printed.getvalue().strip()
            )
    except (Exception, SystemExit) as error:
        if not origin(error):
            raise
        return Call(None, arguments, "", error)


def function_named(focus: Focus, name: str) -> Focus:
    if focus.student.script:
        raise AuthorFault("A function is tried in the answer's own kernel, so that step can't follow `run`.")
    focus = check_object(focus, name, typestr="function")
    if not callable(focus.student.kernel().lookup(name)):
        focus.fail(said := f"`{name}` should be a function.", hint=said)
    return focus


def _smaller(draws: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    for at, draw in enumerate(draws):
        for less in sorted({0, draw // 2, draw - 1} - {draw, -1}):
            yield (*draws[:at], less, *draws[at + 1 :])
    # A list's length is drawn before its items, so an item goes together with 1 from an earlier draw.
    for at in range(1, len(draws)):
        yield (max(draws[0] - 1, 0), *draws[1:at], *draws[at + 1 :])


@step
def agrees_with_solution(
    focus: Focus,
    name: str,
    inputs: Callable[[random.Random], Any],
    trials: int = 100,
    seed: int = 0,
    func: Comparer | None = None,
    incorrect_msg: Message = None,
) -> None:
    if trials < 1:
        raise AuthorFault("`agrees_with_solution` needs at least one trial.")
    focus = function_named(focus, name)

    def drawn(seed: str, draws: tuple[int, ...] = ()) -> _Case:
        tape = _Tape(seed, draws)
        return _Case(arguments_from(inputs, tape), seed, tuple(tape.draws))

    def fault(case: _Case) -> str:
        return _disagreement(focus, case.arguments, func)

    # Short inputs go first, so that the first to fail is already small.
    cases = sorted((drawn(f"{seed}-{trial}") for trial in range(trials)), key=lambda case: case.size)
    for case in cases:
        if said := fault(case):
            said = _shrunk(case, said, drawn, fault)
            focus.fail(
                said, incorrect_msg, "It gives the wrong result for some inputs.", append=False, report=said
            )


def _shrunk(case: _Case, said: str, drawn: Callable[..., _Case], fault: Callable[[_Case], str]) -> str:
    calls, candidates = _SHRINKING_CALLS, _smaller(case.draws)
    for _ in range(_SHRINKING_DRAWS):
        if not calls or (draws := next(candidates, None)) is None:
            break
        # Draws this unlikely may trip up `inputs` or the solution, and the mark doesn't hang on them.
        with suppress(_Invalid):
            if (smaller := drawn(case.seed, draws)).size < case.size:
                calls -= 1
                if found := fault(smaller):
                    case, said, candidates = smaller, found, _smaller(smaller.draws)
    return said


def _disagreement(focus: Focus, arguments: tuple[Any, ...], func: Comparer | None) -> str:
    text = code(f"{focus.student.expression}({', '.join(map(show, arguments))})")
    expected = call(focus.model, arguments)
    raised = expected.error and type(expected.error).__name__
    if raised and raised not in focus.model.source:
        raise _Invalid(f"The solution's {text} raised {raised}: {expected.error}")
    got = call(focus.student, arguments)
    if raised:
        if any(cls.__name__ == raised for cls in type(got.error).__mro__):
            return ""
        return f"{text} should raise {raised}."
    if got.error:
        return f"{text} raised {type(got.error).__name__}: {got.error}"
    if not agree(focus, got.value, expected.value, func):
        return f"{text} returned {quoted(got.value)}, but {quoted(expected.value)} was expected."
    if expected.value is None:  # Then its work may be what it changes or prints.
        for before, ours, theirs in zip(arguments, got.arguments, expected.arguments, strict=True):
            if not agree(focus, before, theirs, None) and not agree(focus, ours, theirs, None):
                return f"{text} left its argument as {quoted(ours)}, but {quoted(theirs)} was expected."
        if expected.printed and got.printed != expected.printed:
            return f"{text} printed {quoted(got.printed)}, but {quoted(expected.printed)} was expected."
    return ""
