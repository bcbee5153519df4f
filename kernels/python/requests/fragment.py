"""Runs a piece of a program by itself, even one that returns, yields or breaks."""

import ast
import io
from contextlib import redirect_stdout
from typing import Any

_LEAVE = "@leave"
_PRINTED = 1 << 20


class _Leave(BaseException):
    pass


class _Exits(ast.NodeTransformer):
    """Turns each jump out of the fragment into an exception that its own handlers let through."""

    def __init__(self) -> None:
        self._loops = 0

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
            return node
        leave = ast.Name(_LEAVE, ast.Load())
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield):
            node = ast.Return(node.value.value)
        if isinstance(node, ast.Return):
            return ast.Raise(ast.Call(leave, [node.value or ast.Constant(None)], []))
        if isinstance(node, ast.Break | ast.Continue) and not self._loops:
            return ast.Raise(leave)
        if isinstance(node, ast.Nonlocal | ast.Global):
            return ast.Pass()
        loop = isinstance(node, ast.For | ast.While)
        self._loops += loop
        self.generic_visit(node)
        self._loops -= loop
        if isinstance(node, ast.Try) and node.handlers:
            node.handlers.insert(0, ast.ExceptHandler(leave, None, [ast.Raise()]))
        return node


def _run(source: str, names: dict[str, Any]) -> tuple[Any, ...]:
    """`(value,)`, of what it returns, or else of its last expression or assignment; or `()`."""
    tree = _Exits().visit(ast.parse(source))
    last, value = tree.body[-1] if tree.body else None, ""
    if isinstance(last, ast.Expr):
        tree.body[-1] = ast.Raise(ast.Call(ast.Name(_LEAVE, ast.Load()), [last.value], []))
    elif isinstance(last, ast.Assign | ast.AugAssign):
        value = ast.unparse(last.targets[0] if isinstance(last, ast.Assign) else last.target)
    names[_LEAVE] = _Leave
    try:
        exec(compile(ast.fix_missing_locations(tree), "<fragment>", "exec", dont_inherit=True), names)
    except _Leave as leave:
        return leave.args
    return (eval(value, names),) if value else ()


def answer(conversation: Any, source: str, wanted: str | None) -> tuple[Any, ...]:
    """The value in a tuple, if it has one; what it printed; and the name and text of any error.

    `wanted` is the variable that holds the value, "" for the fragment's own, or None for no value.
    """
    names, printed = conversation.names, io.StringIO()
    found: tuple[Any, ...] = ()
    failure = None
    try:
        with redirect_stdout(printed):
            found = _run(source, names)
    except (Exception, SystemExit) as error:  # noqa: BLE001  The error is the answer.
        failure = type(error).__name__, str(error)[:2000]
    if wanted != "":
        found = (names[wanted],) if wanted in names else ()
    return found, printed.getvalue()[:_PRINTED], failure
