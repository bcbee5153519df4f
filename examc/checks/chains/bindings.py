"""Steps on the variables that a loop, a comprehension, a function or a `with` binds."""

import ast
from dataclasses import replace
from typing import Any

from examc.checks.chains.chain import follow, step
from examc.checks.chains.focus import Focus, Message, Side
from examc_kernels.python.suite.verdicts import AuthorFault


def _innermost(side: Side) -> tuple[str, ...]:
    return side.scopes[-1] if side.scopes else ()


@step
def set_env(focus: Focus, /, **kwargs: Any) -> Focus:
    return focus.on_both(lambda side: replace(side, values={**side.values, **kwargs}))


@step
def set_context(focus: Focus, /, *args: Any, **kwargs: Any) -> Focus:
    """A value goes to the variable in the same place on each side, whatever the student called it."""
    if not args and not kwargs:
        return focus
    if args and kwargs:
        raise AuthorFault("`set_context` takes values by position or by name, not both.")
    scopes = (focus.solution or focus.student).scopes
    places = {name: (level, n) for level, names in enumerate(scopes) for n, name in enumerate(names)}
    innermost = max((level for level, names in enumerate(scopes) if names), default=-1)
    if focus.solution and (
        kwargs.keys() - places.keys() or len(args) > len(scopes[innermost] if scopes else ())
    ):
        bound = ", ".join(f"`{name}`" for name in places) or "no variables"
        raise AuthorFault(f"`set_context` is given a value too many: there the solution binds {bound}.")
    values = {(innermost, n): value for n, value in enumerate(args)}
    values |= {places[name]: value for name, value in kwargs.items() if name in places}

    def bind(side: Side) -> Side:
        bound = {
            name: values[level, n]
            for level, names in enumerate(side.scopes)
            for n, name in enumerate(names)
            if (level, n) in values
        }
        return replace(side, values={**side.values, **bound})

    return focus.on_both(bind)


@step
def has_context(focus: Focus, incorrect_msg: Message = None, exact_names: bool = False) -> None:
    got, expected = _innermost(focus.student), _innermost(focus.model)
    if got != expected if exact_names else len(got) != len(expected):
        count = f"{len(expected)} variable{'s' * (len(expected) != 1)}"
        said = (
            f"It should bind `{', '.join(expected)}`."
            if exact_names and expected
            else f"It should bind {count}."
        )
        names: dict[str, Any] = {
            "stu_vars": got,
            "sol_vars": expected,
            "num_stu": len(got),
            "num_sol": len(expected),
        }
        focus.fail(said, incorrect_msg, "It doesn't bind the right variables.", **names)


@step
def with_context(focus: Focus, *tests: Any) -> None:
    def enter(side: Side) -> Side:
        # The manager is kept in a variable, as one that is collected may close what it opened.
        lines = [
            f"_manager{n} = {ast.unparse(item.context_expr)}\n"
            f"{ast.unparse(item.optional_vars) if item.optional_vars else '_'} = _manager{n}.__enter__()"
            for n, item in enumerate(side.managers, 100 * len(side.prelude))
        ]
        return replace(side, prelude=(*side.prelude, *lines))

    if not focus.student.managers:
        raise AuthorFault("`with_context` belongs after `check_with`.")
    follow(tests, focus.on_both(enter))
