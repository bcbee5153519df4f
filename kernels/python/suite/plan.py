"""Divides a check chunk into checks and preparation. It is compiled once, and run for every student."""

import ast
import linecache
from collections.abc import Iterator
from functools import cache, lru_cache
from types import CodeType
from typing import NamedTuple

from . import names
from .asserts import Assertion, rewrite
from .names import DEFINITIONS
from .verdicts import Check

SCOPES = ("student", "solution")
_TAKE_SCOPES = {"hasattr", "getattr", "setattr", "delattr", "dir", "vars", "object", "multiple"}
_ASSERTING = {"raises", "warns", "fail", "ok_", "eq_"}
_ONLY_PREPARES = {"Ex", "allow_errors", "success_msg", "set_env", "disable_highlighting"}


class Step(NamedTuple):
    """It `needs` the names it reads, even through functions, and `spoils` some if it fails."""

    check: Check
    code: CodeType
    needs: frozenset[str]
    binds: frozenset[str]
    spoils: frozenset[str]
    statement: ast.stmt


class Plan:
    def __init__(self, source: str) -> None:
        self.source, self.file = source, f"<check-{hash(source):x}>"
        linecache.cache[self.file] = (len(source), None, source.splitlines(keepends=True), self.file)
        self._lines = source.encode().splitlines(keepends=True)
        self.tree = ast.parse(source, self.file)
        # Every student who fails a check asks for the same few.
        self.text, self.node_at = cache(self._text), cache(self._node_at)
        self.assertions: list[Assertion] = []
        self.imports, self.uses = names.imported(self.tree), names.used(self.tree)
        self.defined = {
            n.name: n for s in self.tree.body for n in names.at_once(s) if isinstance(n, DEFINITIONS)
        }
        self.variables = names.assigned(self.tree) - self.defined.keys()
        self.binds = self.variables | self.defined.keys() | self.imports.keys()
        self.locals = names.bound_anywhere(self.tree)
        statements = [s for s in self.tree.body if not _is_main_guard(s)]
        calls = {names.called(n) for s in statements for n in names.at_once(s)}
        self.tests = {
            name: node for name, node in self.defined.items() if _is_test(node) and name not in calls
        }
        self._chains: set[str] = set()
        self.steps = [
            self._step(f"{n}", piece) for n, piece in enumerate(p for s in statements for p in _pieces(s))
        ]

    def _text(self, node: ast.AST) -> str:
        if not isinstance(node, ast.expr | ast.stmt) or node.end_lineno is None:
            return ast.unparse(node)
        lines = self._lines[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        return b"".join(lines)[node.col_offset :].decode()

    def reach(self, node: ast.AST) -> set[str]:
        """The names that `node` uses, with those used by the chunk's functions and fixtures that it names."""
        found: set[str] = set()
        waiting = [node]
        while waiting:
            node = waiting.pop()
            fixtures = names.parameters(node) & self.defined.keys() if self.defined else set()
            new = (names.used(node) | fixtures) - found
            found |= new
            waiting += [self.defined[name] for name in new & self.defined.keys()]
        return found

    def _asserts(self, statement: ast.stmt) -> bool:
        nodes = list(names.at_once(statement))
        if isinstance(statement, DEFINITIONS):
            return False
        if isinstance(statement, ast.Assert):
            return True
        for name in self.reach(statement) & self.defined.keys() if any(map(names.called, nodes)) else ():
            if not isinstance(self.defined[name], ast.ClassDef):
                nodes += [node for node in ast.walk(self.defined[name]) if not isinstance(node, ast.Raise)]
        calls = set(map(names.called, nodes)) - {""}
        if ("Ex" in calls or self._chains & names.used(statement)) and calls - _ONLY_PREPARES:
            return True
        root = names.called(statement.value) if isinstance(statement, ast.Expr) else ""
        if root in self.imports and root.startswith(("test", "check")):
            return True
        return any(
            isinstance(node, ast.Assert)
            or (isinstance(node, ast.Raise) and node is not statement)
            or names.called(node).startswith("assert")
            or (names.called(node) in _ASSERTING and not _is_deferred(node, statement))
            for node in nodes
        )

    def _step(self, key: str, statement: ast.stmt) -> Step:
        weight, statement = _weighed(statement)
        counted = self._asserts(statement)
        binds = names.assigned(statement) | names.imported(statement).keys()
        if isinstance(statement, ast.Assign) and {"Ex", *self._chains} & names.used(statement):
            self._chains |= binds
        needs = set() if isinstance(statement, DEFINITIONS) else self.reach(statement)
        if isinstance(statement, ast.Assign | ast.AnnAssign) and binds:
            spoils = binds
        else:
            spoils = set() if counted else binds | (names.used(statement) & self.variables)
        body = rewrite(_Scopes(self).visit(names.copied(statement)), self.assertions, self.text)
        code = compile(
            ast.fix_missing_locations(ast.Module([body], [])), self.file, "exec", dont_inherit=True
        )
        name = self.text(statement.test if isinstance(statement, ast.Assert) else statement)
        check = Check(key, name, statement.lineno, counted, weight)
        return Step(check, code, frozenset(needs), frozenset(binds), frozenset(spoils), statement)

    def _node_at(self, position: tuple[int | None, ...]) -> ast.AST:
        """The smallest node round an instruction's position."""
        line, end_line, column, end_column = (part or 0 for part in position)
        best: ast.AST = self.tree
        for node in ast.walk(self.tree):
            if isinstance(node, ast.expr | ast.stmt):
                starts = (node.lineno, node.col_offset) <= (line, column)
                if starts and (node.end_lineno or 0, node.end_col_offset or 0) >= (end_line, end_column):
                    best = node
        return best


@lru_cache(maxsize=1024)
def plan_for(source: str) -> Plan:
    return Plan(source)


class _Scopes(ast.NodeTransformer):
    """Tells `student.x` and `solution.x` from a student's own variable of either name, and lifts weights."""

    def __init__(self, plan: Plan) -> None:
        self._scopes = set(SCOPES) - plan.binds - plan.locals

    def _mark(self, node: ast.AST) -> None:
        if isinstance(node, ast.Name) and node.id in self._scopes:
            node.id = f"@{node.id}"

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self._mark(node.value)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if node.args and names.called(node) in _TAKE_SCOPES:
            self._mark(node.args[0])
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.decorator_list = [d for d in node.decorator_list if _weight(d) is None]
        return self.generic_visit(node)


def _weight(node: ast.expr) -> float | None:
    if not isinstance(node, ast.Call) or names.called(node) != "weight":
        return None
    try:
        (value,) = map(ast.literal_eval, node.args)
        if 0 <= value < float("inf"):
            return float(value)
    except (ValueError, TypeError):
        pass
    raise SyntaxError("a weight is one number, 0 or more, written out", ("", node.lineno, 0, ""))


def weight_of(test: ast.AST | None) -> float:
    weights = (_weight(decorator) for decorator in getattr(test, "decorator_list", ()))
    return next((weight for weight in weights if weight is not None), 1)


def _weighed(statement: ast.stmt) -> tuple[float, ast.stmt]:
    """`with weight(2):` makes its body one check of that weight."""
    if not isinstance(statement, ast.With) or (weight := _weight(statement.items[0].context_expr)) is None:
        return 1, statement
    if rest := statement.items[1:]:
        return weight, ast.copy_location(ast.With(rest, statement.body), statement)
    if len(statement.body) == 1:
        return weight, statement.body[0]
    return weight, ast.copy_location(ast.If(ast.Constant(True), statement.body, []), statement)


def _pieces(statement: ast.stmt) -> Iterator[ast.stmt]:
    """One name that a student's module lacks mustn't cost the checks of the others."""
    if isinstance(statement, ast.ImportFrom):
        for alias in statement.names:
            yield ast.copy_location(ast.ImportFrom(statement.module, [alias], statement.level), statement)
    else:
        yield statement


def _is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"


def _is_deferred(call: ast.AST, statement: ast.stmt) -> bool:
    """A `fail(...)` that is only stored, for a later chain, checks nothing yet."""
    return names.called(call) == "fail" and isinstance(statement, ast.Assign)


def _is_test(node: ast.AST) -> bool:
    if isinstance(node, ast.ClassDef):
        return node.name.startswith("Test") or any("TestCase" in ast.unparse(base) for base in node.bases)
    return getattr(node, "name", "").startswith("test") and "fixture" not in names.decorators(node)
