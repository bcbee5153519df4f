"""Rewrites each `assert` to remember its parts, and words its failure as a tutor would."""

import ast
import reprlib
from collections.abc import Callable
from typing import Any, NamedTuple

from . import names
from .verdicts import Failure

_SHOULD = {
    ast.Lt: "be less than", ast.LtE: "be at most", ast.Gt: "be more than", ast.GtE: "be at least",
    ast.NotEq: "not equal", ast.IsNot: "not be", ast.In: "be in", ast.NotIn: "not be in",
}  # fmt: skip
_SMALL = (int, float, bool, str, type(None), list, tuple, dict, set)
_UNSEEN = object()


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = self.maxdeque = self.maxdict = 20
        self.maxstring = self.maxother = 300
        self.maxlong, self.maxlevel = 80, 4

    def repr1(self, x: Any, level: int) -> str:
        # reprlib goes by a type's name, which a student's class can take.
        return super().repr1(x, level) if type(type(x)) is type else self.repr_instance(x, level)

    def repr_int(self, x: int, level: int) -> str:
        return super().repr_int(x, level) if x.bit_length() < 4000 else f"<a number of {x.bit_length()} bits>"

    def repr_dict(self, x: Any, level: int) -> str:
        if len(x) > self.maxdict or level <= 0:
            return super().repr_dict(x, level)
        return (
            "{"
            + ", ".join(f"{self.repr1(k, level - 1)}: {self.repr1(v, level - 1)}" for k, v in x.items())
            + "}"
        )

    def repr_instance(self, x: Any, level: int) -> str:
        if type(x).__module__ == "numpy" and getattr(x, "shape", None) == ():
            x = x.item()
        return super().repr_instance(x, level)


_brief = _Brief().repr


def show(value: object) -> str:
    """A value as it would be typed, cut to a few lines."""
    text = _brief(value)
    return text if len(text) <= 600 else text[:600] + "..."


def code(text: str) -> str:
    text = " ".join(line.strip() for line in text.splitlines())
    return f"`{text[:300]}...`" if len(text) > 300 else f"`{text}`"


def literal(value: object) -> str | None:
    """A short plain value's text, to stand for a variable in a call."""
    if type(value) not in _SMALL or (hasattr(value, "__len__") and len(value) > 80):
        return None
    text = repr(value) if _is_plain(value, 3) else ""
    return text if 0 < len(text) <= 120 else None


def _is_plain(value: Any, depth: int) -> bool:
    if type(value) in (list, tuple, set, dict):
        parts = (*value, *value.values()) if type(value) is dict else value
        return depth > 0 and len(value) <= 20 and all(_is_plain(part, depth - 1) for part in parts)
    return type(value) in _SMALL and (type(value) is not int or value.bit_length() < 400)


def spelled(node: ast.AST, text: str, values: dict[str, str | None]) -> str:
    """The code of `node`, with variables that are passed to a call replaced by their values."""
    if not any(values.get(name.id) for name in arguments(node)):
        return text
    node = names.copied(node)
    for name in arguments(node):
        name.id = values.get(name.id) or name.id
    return ast.unparse(node)


def arguments(node: ast.AST) -> list[ast.Name]:
    calls = (
        n
        for n in names.at_once(node, (ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp))
    )
    passed = (
        getattr(argument, "value", argument) if isinstance(argument, ast.Starred | ast.keyword) else argument
        for call in calls
        if isinstance(call, ast.Call)
        and names.called(call) not in ("len", "type", "isinstance", "sorted", "list")
        for argument in (*call.args, *call.keywords)
    )
    return [argument for argument in passed if isinstance(argument, ast.Name)]


class Assertion(NamedTuple):
    """An `assert` as written. `parts` are the nodes whose values are noted, in the order of their numbers."""

    node: ast.Assert
    parts: list[ast.expr]
    text: Callable[[ast.AST], str]


def _parts(test: ast.expr) -> list[ast.expr]:
    if isinstance(test, ast.BoolOp):
        return [part for value in test.values for part in (value, *_parts(value))]
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return [test.operand, *_parts(test.operand)]
    if isinstance(test, ast.Compare):
        return [test.left, *test.comparators]
    if isinstance(test, ast.Call):
        return [
            argument
            for argument in test.args
            if isinstance(argument, ast.Call | ast.Attribute | ast.Subscript | ast.Name)
        ]
    return []


def rewrite(statement: ast.stmt, assertions: list[Assertion], text: Callable[[ast.AST], str]) -> ast.stmt:
    class Rewriter(ast.NodeTransformer):
        def visit_Assert(self, node: ast.Assert) -> ast.AST:
            original = names.copied(node)
            for name in (part for part in ast.walk(original) if isinstance(part, ast.Name)):
                name.id = name.id.removeprefix("@")
            assertions.append(Assertion(original, [original.test, *_parts(original.test)], text))
            numbers = {part: number for number, part in enumerate([node.test, *_parts(node.test)])}
            passed = set(arguments(node.test))

            class Noter(ast.NodeTransformer):
                def visit(self, part: Any) -> Any:
                    noted: Any = self.generic_visit(part)
                    if part in passed:
                        noted = ast.copy_location(_call("passing", part.id, noted), part)
                    return (
                        ast.copy_location(_call("note", numbers[part], noted), part)
                        if part in numbers
                        else noted
                    )

            begin = ast.Call(ast.Name("@assert", ast.Load()), [ast.Constant(len(assertions) - 1)], [])
            failure = _call("failure", isinstance(node.msg, ast.Constant), node.msg or ast.Constant(None))
            body: list[ast.stmt] = [
                ast.Assign([ast.Name("@noted", ast.Store())], begin),
                ast.If(ast.UnaryOp(ast.Not(), Noter().visit(node.test)), [ast.Raise(failure)], []),
                ast.Delete([ast.Name("@noted", ast.Del())]),
            ]
            return ast.copy_location(ast.If(ast.Constant(True), body, []), node)

    rewritten: ast.stmt = Rewriter().visit(statement)
    return rewritten


def _call(method: str, constant: Any, value: ast.expr) -> ast.Call:
    target = ast.Attribute(ast.Name("@noted", ast.Load()), method, ast.Load())
    return ast.Call(target, [ast.Constant(constant), value], [])


class _Text(NamedTuple):
    text: str | None


class Notes:
    """One run of one `assert`. `students` tells whether a piece of code depends on the student's work."""

    def __init__(self, assertion: Assertion, students: Callable[[ast.AST], bool]) -> None:
        self._assertion, self._students = assertion, students
        self._values: dict[int, Any] = {}
        self._passed: dict[str, object] = {}

    def note(self, number: int, value: Any) -> Any:
        self._values[number] = value
        return value

    def passing(self, name: str, value: Any) -> Any:
        """A container is written down before the call, which may change it."""
        self._passed.setdefault(name, _Text(literal(value)) if type(value) in (list, dict, set) else value)
        return value

    def failure(self, fixed: bool, remark: object) -> Failure:
        said = "" if remark is None else str(remark)
        # A remark that was computed may hold an input or the expected value.
        return Failure(f"{said}\n{self._explain(self._assertion.node.test)}".strip(), said if fixed else "")

    def _value(self, node: ast.expr) -> Any:
        parts = self._assertion.parts
        return self._values.get(parts.index(node), _UNSEEN) if node in parts else _UNSEEN

    def _code(self, node: ast.expr) -> str:
        return code(spelled(node, self._assertion.text(node), self._literals()))

    def _literals(self) -> dict[str, str | None]:
        return {n: v.text if type(v) is _Text else literal(v) for n, v in self._passed.items()}

    def _is(self, node: ast.expr) -> str:
        verb = "returned" if isinstance(node, ast.Call) else "is"
        return f"{self._code(node)} {verb} {_quoted(self._value(node))}"

    def _explain(self, test: ast.expr) -> str:
        if isinstance(test, ast.BoolOp):
            reached = [value for value in test.values if self._value(value) is not _UNSEEN]
            return "\n".join(map(self._explain, reached[-1:] if isinstance(test.op, ast.And) else reached))
        if isinstance(test, ast.Compare) and len(test.ops) == 1:
            return self._comparison(test.left, test.ops[0], test.comparators[0])
        negated = isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not)
        inner: ast.expr = test.operand if negated else test  # type: ignore[attr-defined]
        if isinstance(inner, ast.Compare | ast.BoolOp):
            opening = f"{self._code(inner)} should be {str(not negated).lower()}, but isn't."
        else:
            opening = f"{self._is(inner)}, but it should be {str(not negated).lower()}."
        shown = (
            f"{self._is(part)}."
            for part in _parts(inner)
            if self._value(part) is not _UNSEEN
            and not isinstance(part, ast.Constant)
            and not callable(self._value(part))
            and not self._literals().get(getattr(part, "id", ""))
        )
        return "\n".join((opening, *shown))

    def _comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> str:
        if isinstance(op, ast.In | ast.NotIn) and self._students(right) and not self._students(left):
            verb = "contain" if isinstance(op, ast.In) else "not contain"
            return f"{self._is(right)}, but it should {verb} {_quoted(self._value(left))}."
        if not isinstance(op, ast.Eq | ast.Is):
            if isinstance(op, ast.IsNot) and not isinstance(right, ast.Constant):
                return (
                    f"{self._code(left)} is the very same object as the original, but it should be a new one."
                )
            return f"{self._is(left)}, but it should {_SHOULD[type(op)]} {_quoted(self._value(right))}."
        if self._students(right) and not self._students(left):
            left, right = right, left
        got, wanted = self._value(left), self._value(right)
        sentence = f"{self._is(left)}, but {_quoted(wanted)} was expected."
        if got is None and isinstance(left, ast.Call):
            return f"{sentence} Is a `return` missing?"
        if show(got) == show(wanted):
            return f"{sentence} {_unseen_difference(got, wanted)}"
        return sentence


def _quoted(value: object) -> str:
    text = show(value)
    return f"\n{text}\n" if "\n" in text else f"`{text}`"


def _unseen_difference(got: Any, wanted: Any) -> str:
    if type(got) is type(wanted) and type(got) in (list, tuple, str):
        for index, (ours, theirs) in enumerate(zip(got, wanted, strict=False)):
            if (ours == theirs) is False:
                return f"At position {index} there is {_quoted(ours)} instead of {_quoted(theirs)}."
        if len(got) != len(wanted):
            return f"Its length is {len(got)}, not {len(wanted)}."
    return "They look alike, but are not the same."
