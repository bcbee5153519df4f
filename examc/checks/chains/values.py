"""Steps on variables, and steps that run the focus again and compare what comes of it."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from examc.checks.chains.bindings import set_context, set_env
from examc.checks.chains.chain import STEPS, step
from examc.checks.chains.equality import UNCOMPARABLE, converted, difference, drained, quoted, same, type_key
from examc.checks.chains.evaluation import Outcome, code_of, copied, evaluated, valued
from examc.checks.chains.focus import Focus, Message, Side, filled
from examc_kernels.python.suite.asserts import code, show
from examc_kernels.python.suite.names import assigned
from examc_kernels.python.suite.verdicts import AuthorFault
from examc_kernels.wire.handles import origin

Comparer = Callable[[Any, Any], Any]
_VERBS = {"value": "gives", "output": "prints", "error": "raises"}


def _has_value(side: Side) -> Side | None:
    with valued(side) as outcome:
        return side if outcome.found else None


@step
def check_object(
    focus: Focus,
    index: str,
    missing_msg: Message = None,
    expand_msg: Message = None,
    typestr: str = "variable",
) -> Focus:
    def find(side: Side) -> Side | None:
        statements = side.node.body if isinstance(side.node, ast.Module) else []
        setters = [statement for statement in statements if index in assigned(statement)]
        side = side.at(setters[0]) if len(setters) == 1 else side
        return _has_value(replace(side, expression=index, keys=()))

    noun = f"the {filled(typestr, {'index': index})} `{index}`"
    missing = f"`{index}` isn't defined. Check its spelling."
    return focus.narrow(find, noun, missing_msg, expand_msg, missing=missing, index=index, typestr=typestr)


@step
def check_keys(focus: Focus, key: Any, missing_msg: Message = None, expand_msg: Message = None) -> Focus:
    def find(side: Side) -> Side | None:
        return _has_value(replace(side, keys=(*side.keys, key)))

    return focus.narrow(find, f"the entry `{key!r}`", missing_msg, expand_msg, hint="an entry", key=key)


def _is_a(side: Side, inst: Any) -> bool:
    kinds = inst if isinstance(inst, tuple) else (inst,)
    with valued(side) as outcome:
        # Each kernel has its own copy of a class that the exam defines, so those go by name.
        names = {type_key(cls) for value in outcome.found for cls in type(value).__mro__}
        return any(
            type_key(kind) in names
            if isinstance(kind, str) or origin(kind)
            else any(isinstance(value, kind) for value in outcome.found)
            for kind in kinds
        )


@step
def is_instance(focus: Focus, inst: Any, not_instance_msg: Message = None) -> None:
    kinds = inst if isinstance(inst, tuple) else (inst,)
    name = " or ".join(f"`{str(getattr(kind, '__name__', kind)).rpartition('.')[2]}`" for kind in kinds)
    if focus.solution and not focus.optional and not _is_a(focus.solution, inst):
        raise AuthorFault(f"The solution's {code(code_of(focus.solution))} isn't of the type {name}.")
    if not _is_a(focus.student, inst):
        focus.fail(f"Its type should be {name}.", not_instance_msg, "It has the wrong type.", inst=inst)


@step
def check_df(
    focus: Focus,
    index: str,
    missing_msg: Message = None,
    not_instance_msg: Message = None,
    expand_msg: Message = None,
) -> Focus:
    focus = check_object(focus, index, missing_msg, expand_msg, "data frame")
    is_instance(focus, "pandas.DataFrame", not_instance_msg)
    return focus


@step
def is_one_of(focus: Focus, *values: Any, incorrect_msg: Message = None) -> None:
    with valued(focus.student, for_comparing=True) as outcome:
        if not any(same(got, value, focus.converters) for got in outcome.found for value in values):
            got = f"It gives {quoted(outcome.found[0])}" if outcome.found else "It gives no value"
            said = f"{got}, but {' or '.join(map(quoted, values))} was expected."
            focus.fail(said, incorrect_msg, "It has the wrong value.", append=None)


def agree(focus: Focus, got: Any, expected: Any, func: Comparer | None) -> bool:
    """Whether the values are equal, or the author's function says so."""
    if func is None:
        return same(got, expected, focus.converters)

    def ask(*values: Any) -> bool:
        verdict = func(*(converted(copied(value), focus.converters) for value in values))
        return bool(verdict.all(axis=None) if hasattr(verdict, "all") else verdict)

    try:
        return ask(got, expected)
    except Exception as error:  # noqa: BLE001  Whose fault it is depends on the expected value.
        try:
            ask(expected, expected)
        except Exception:  # noqa: BLE001
            raise AuthorFault(f"Its `func` raised {type(error).__name__}: {error}") from None
        return False


@contextmanager
def _outcome(side: Side, kind: str, expr_code: str | None, name: str | None) -> Iterator[Outcome]:
    """With the value, the output or the error in `found`, as `kind` asks."""
    if kind == "value" and not expr_code and not name:
        with valued(side, for_comparing=True) as outcome:
            yield outcome
        return
    source = code_of(side) + "".join(f"[{key!r}]" for key in side.keys)
    if expr_code:
        is_expression = isinstance(side.node, ast.expr)
        source = expr_code.replace("__focus__", f"({source})" if is_expression else source)
    with evaluated(side, source, (name or "") if kind == "value" else None) as outcome:
        if kind == "output":
            outcome = outcome._replace(found=(outcome.printed.strip(),))
        elif kind == "error":
            outcome = Outcome((": ".join(filter(None, outcome.error)),) if outcome.error else ())
        yield outcome


def _comparing(kind: str) -> Callable[..., None]:
    def compare(
        focus: Focus,
        incorrect_msg: Message = None,
        error_msg: Message = None,
        undefined_msg: Message = None,
        append: bool | None = None,
        extra_env: Mapping[str, Any] | None = None,
        context_vals: Sequence[Any] | None = None,
        pre_code: str | None = None,
        expr_code: str | None = None,
        name: str | None = None,
        copy: bool = True,
        func: Comparer | None = None,
        override: Any = None,
    ) -> None:
        """`copy` is accepted so that existing chains run. The focus always runs on a copy."""
        if kind == "output" and isinstance(override, str):
            override = override.strip()
        focus = set_context(set_env(focus, **extra_env or {}), *context_vals or ())
        if pre_code:
            focus = focus.on_both(lambda side: replace(side, prelude=(*side.prelude, pre_code)))
        if (
            kind != "value"
            or expr_code
            or name
            or pre_code
            or focus.student.values
            or not focus.student.expression
        ):
            focus.needs_python()
        subject = code(expr_code) if expr_code else "it"
        given = ", ".join(f"`{variable} = {show(value)}`" for variable, value in focus.student.values.items())
        opening = f"With {given}, {subject}" if given else subject[0].upper() + subject[1:]
        with ExitStack() as stack:
            if (expected := override) is None:
                expected = _expected(
                    stack.enter_context(_outcome(focus.model, kind, expr_code, name)), kind, name
                )
            # Functions go by name, which here would be the same whatever the student wrote.
            if (
                type(expected).__name__ == "function"
                and expected.__name__ == focus.student.expression
                and not func
            ):
                raise AuthorFault(UNCOMPARABLE)
            outcome = stack.enter_context(_outcome(focus.student, kind, expr_code, name))
            names = {"name": name, "expr_code": expr_code, "test": kind, "sol_eval": expected}
            if outcome.error:
                said = f"{opening} raises {outcome.error[0]}: {outcome.error[1]}"
                focus.fail(
                    said, error_msg, "It raises an error.", append=append, stu_str=outcome.error[1], **names
                )
            if not outcome.found and kind == "error":
                said = f"{opening} raises nothing, but `{expected}` was expected."
                focus.fail(said, error_msg or incorrect_msg, append=append, **names)
            if not outcome.found and name:
                said = f"{opening} doesn't define `{name}`."
                focus.fail(said, undefined_msg, "It leaves a variable undefined.", append=append, **names)
            got = outcome.found[0] if outcome.found else None
            if kind == "error" and override is not None:
                got, expected = _as_overridden(str(got), override)
            if not func and not focus.converters:
                got, expected = drained(got), drained(expected)
            if not agree(focus, got, expected, func):
                verb = f"leaves `{name}` as" if name and kind == "value" else _VERBS[kind]
                said = f"{opening} {verb} {quoted(got)}, but {quoted(expected)} was expected."
                said = f"{said} {difference(got, expected)}"
                focus.fail(
                    said, incorrect_msg, f"Its {kind} isn't right.", append=append, stu_eval=got, **names
                )

    return compare


def _expected(outcome: Outcome, kind: str, name: str | None) -> Any:
    if outcome.error:
        raise AuthorFault("Run again, that part of the solution raises {}: {}".format(*outcome.error))
    if not outcome.found and name and kind == "value":
        raise AuthorFault(f"That part of the solution doesn't define `{name}`.")
    if not outcome.found:
        fix = " Say which variable to compare, with `name`." if kind == "value" else ""
        raise AuthorFault(f"That part of the solution {_VERBS[kind]} no {kind}.{fix}")
    return outcome.found[0]


def _as_overridden(raised: str, override: Any) -> tuple[str, str]:
    """An expected error may be an exception, its class, or only its message."""
    name, _, text = raised.partition(": ")
    if isinstance(override, type):
        return name, override.__name__
    if isinstance(override, BaseException):
        return raised, ": ".join(filter(None, (type(override).__name__, str(override))))
    return raised if raised == override else text, str(override)


STEPS.update({f"has_equal_{kind}": _comparing(kind) for kind in _VERBS})
