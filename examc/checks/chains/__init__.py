"""`Ex()` chains. Each module adds its steps to `STEPS`."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace
from inspect import Parameter
from typing import Any

from examc.checks.attempt import Context
from examc.checks.chains import agreement, calls, complexity, files, logic, rules, text  # noqa: F401
from examc.checks.chains.chain import STEPS, Chain
from examc.checks.chains.equality import type_key
from examc.checks.chains.focus import Focus, Side
from examc.checks.syntax.python_text import read
from examc.model.exam import Exercise, Given
from examc_kernels.python.suite.names import called
from examc_kernels.python.suite.plan import Plan
from examc_kernels.python.suite.verdicts import AuthorFault

WORDS: dict[str, Any] = {
    **{name: getattr(Chain(), name) for name in STEPS if name != "success_msg"},
    "F": Chain,
    "param": Parameter,
    "sig_from_obj": calls.sig_from_obj,
    "sig_from_params": calls.sig_from_params,
}


def starters(context: Context, plan: Plan) -> dict[str, Any]:
    """The words that belong to one run of a chunk."""
    converters: dict[str, Callable[[Any], Any]] = {}

    def set_converter(key: str | type, fundef: Callable[[Any], Any]) -> None:
        converters[type_key(key)] = fundef

    def start(force_diagnose: bool = False) -> Chain:
        return Chain(replace(_root(context, plan, converters), diagnosing=force_diagnose))

    return {"Ex": start, "set_converter": set_converter}


def _before(context: Context, models: bool) -> Iterator[str]:
    """The exam's code that runs before this answer."""
    for part in context.attempt.paper.parts:
        if isinstance(part, Given):
            yield part.chunk.source
        elif isinstance(part, Exercise) and not part.question:
            if part.setup:
                yield part.setup.source
            if part is context.attempt.exercise:
                return
            if models and part.solution:
                yield part.solution.source


def _root(context: Context, plan: Plan, converters: dict[str, Callable[[Any], Any]]) -> Focus:
    attempt, solution = context.attempt, None
    python = attempt.paper.language == "python"
    if model := attempt.exercise.solution:
        try:
            node = read(model.source)[0] if python else None
        except SyntaxError as error:
            raise AuthorFault(f"The solution can't be read: {error.msg}.") from None
        solution = Side(context.solution, model.source, tuple(_before(context, models=True)), node)
    earlier = (*_before(context, models=False), *attempt.earlier)
    student = Side(
        lambda: context.student, attempt.source, earlier, printed=attempt.printed, error=attempt.error
    )
    steps = (
        [node for node in ast.walk(plan.tree) if isinstance(node, ast.Call)] if "error" in plan.source else []
    )
    focus = Focus(context, student, solution, converters, errors_allowed="allow_errors" in map(called, steps))
    if python:
        try:
            focus = replace(focus, student=replace(student, node=read(attempt.source)[0]))
        except SyntaxError as error:
            focus.unreadable(error)
    if not focus.errors_allowed:
        text.has_no_error(focus, _remark([node for node in steps if called(node) == "has_no_error"]))
    return focus


def _remark(steps: list[ast.Call]) -> str | None:
    """An error fails a chain before it starts, so the author's words for that are taken from the chunk."""
    arguments = (argument for step in steps for argument in (*step.args, *(k.value for k in step.keywords)))
    return next((str(a.value) for a in arguments if isinstance(a, ast.Constant) and a.value), None)
