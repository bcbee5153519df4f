"""Steps on how an answer is written, in any language that examc can read."""

import ast
from collections.abc import Iterable
from contextlib import suppress

from examc.checks.chains.chain import step
from examc.checks.chains.focus import Focus, Message, Side
from examc.checks.measures import absolute_paths, measure
from examc.checks.syntax import Outline, Use
from examc_kernels.python.suite.verdicts import AuthorFault

_TYPES = ("list.", "str.", "dict.", "set.", "tuple.", "builtins.", ".")
_LOOPS = {"loop": 1, "loops": 1, "nested loop": 2, "nested loops": 2}


def _source(side: Side) -> str:
    return ast.unparse(side.node) if side.lines and side.node else side.source


def _bare(name: str) -> str:
    return name.removeprefix("self.").removeprefix("cls.")


def _reached(names: Iterable[str], calls: Iterable[Use]) -> set[str]:
    """These functions, and all that they call in turn."""
    callees: dict[str, set[str]] = {}
    for call in calls:
        callees.setdefault(call.within, set()).add(_bare(call.name))
    found, waiting = set[str](), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += callees.get(name, ())
    return found


def _focused(focus: Focus) -> Outline:
    """The focus, with the student's functions that it calls. Those from earlier cells are on line 0."""
    whole, side = focus.outline(), focus.student
    first, last = side.lines or (1, len(side.source) + 1)
    others = [whole]
    for cell in () if side.path else focus.context.attempt.earlier:
        with suppress(SyntaxError):
            others.append(focus.syntax().outline(cell, side.earlier))
    own = [call for call in whole.calls if first <= call.line <= last]
    redefined = {function.name for function in whole.functions}
    calls = [c for o in others for c in o.calls if c.within and (o is whole or c.within not in redefined)]
    helpers = _reached((_bare(call.name) for call in own), calls) - {""}

    def gathered(field: str) -> tuple[Use, ...]:
        here = [u for u in getattr(whole, field) if first <= u.line <= last or u.within in helpers]
        there = (u for other in others[1:] for u in getattr(other, field) if u.within in helpers - redefined)
        return (*here, *(use._replace(line=0) for use in there))

    depth = focus.syntax().outline(_source(side)).depth if side.lines else whole.depth
    return whole._replace(
        uses=gathered("uses"), calls=gathered("calls"), strings=gathered("strings"), depth=depth
    )


def _found(outline: Outline, name: str, required: bool) -> list[Use]:
    if not isinstance(name, str):
        raise AuthorFault(f"What is forbidden or required is named in quotes, not as {name!r}.")
    name = name.removesuffix("()").removesuffix("(")
    if name == "recursion":
        # In a method `size`, `self.left.size()` may recurse or not. The doubt goes the student's way.
        calls = [
            *outline.calls,
            *(c._replace(name=c.name.rpartition(".")[2]) for c in outline.calls * required),
        ]
        reached = {callee: _reached([callee], calls) for callee in {_bare(c.name) for c in calls if c.within}}
        return [call for call in calls if call.within and call.within in reached[_bare(call.name)]]
    if name in _LOOPS:
        return [Use(name, 0)] * (outline.depth >= _LOOPS[name])
    if name in ("absolute path", "absolute paths"):
        return absolute_paths(outline.strings)
    forms = {name, name.removeprefix("import "), *(name.removeprefix(kind) for kind in _TYPES)}
    return [use for use in (*outline.uses, *outline.calls * required) if use.name in forms]


def _worded(name: str) -> str:
    return name if name in (*_LOOPS, "recursion", "absolute path", "absolute paths") else f"`{name}`"


def _names(names: tuple[str | list[str], ...]) -> list[str]:
    if not (flat := [n for name in names for n in (name if isinstance(name, list | tuple) else [name])]):
        raise AuthorFault("`forbids` and `requires` need at least one name.")
    return flat


@step
def forbids(focus: Focus, *names: str, msg: Message = None) -> None:
    outline = _focused(focus)
    for name in _names(names):
        if uses := _found(outline, name, required=False):
            line = min(use.line for use in uses)
            said = f"This exercise doesn't allow {_worded(name)}."
            focus.fail(said, msg, said, lines=(line, line) if line else None, name=name)


@step
def requires(focus: Focus, *names: str, msg: Message = None) -> None:
    outline = _focused(focus)
    for name in _names(names):
        if not _found(outline, name, required=True):
            hint = "Your code doesn't use something that was asked for."
            focus.fail(f"Your code should use {_worded(name)}.", msg, hint, name=name)


@step
def matches_template(focus: Focus, text: str, msg: Message = None) -> None:
    side, syntax = focus.student, focus.syntax()
    try:
        syntax.fits("", text)
    except SyntaxError as error:
        raise AuthorFault(f"Its template can't be read: {error.msg}.") from None
    try:
        fits = syntax.fits(_source(side), text)
    except SyntaxError as error:
        focus.unreadable(error)
    if not fits:
        said = "Your code doesn't follow the skeleton"
        focus.fail(f"{said}:\n{text.strip()}", msg, f"{said} that was asked for.")


@step
def has_measure(
    focus: Focus, name: str, at_least: float | None = None, at_most: float | None = None, msg: Message = None
) -> None:
    if at_least is None and at_most is None:
        raise AuthorFault("`has_measure` needs `at_least` or `at_most`.")
    try:
        value = measure(name, focus.language, _source(focus.student), focus.student.earlier)
    except SyntaxError as error:
        focus.unreadable(error)
    for words, limit, sign in (("at least", at_least, 1), ("at most", at_most, -1)):
        if limit is not None and sign * value < sign * limit:
            said = f"Your code's `{name}` is {value}"
            focus.fail(f"{said}, but should be {words} {limit}.", msg, f"{said}.", name=name, value=value)
