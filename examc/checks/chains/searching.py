"""Finds syntax in the focus, at its own level unless the solution has it only deeper."""

import ast
from collections.abc import Callable
from typing import Any

from examc.checks.chains.focus import Focus, Side

_ENCLOSING = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_PLAIN, _ENCLOSED, _NESTED = range(3)


def _ranked(root: ast.AST | None) -> list[tuple[int, ast.AST]]:
    """Nodes in source order: plain ones, then those in a header or comprehension, then those in a block."""
    found: list[tuple[int, ast.AST]] = []
    waiting = [(_PLAIN, root)] if root else []
    while waiting:
        rank, node = waiting.pop()
        found.append((rank, node))
        compound = isinstance(node, ast.stmt) and (hasattr(node, "body") or isinstance(node, ast.Match))
        for child in ast.iter_child_nodes(node):
            block = compound and isinstance(child, ast.stmt | ast.excepthandler | ast.match_case)
            inner = _NESTED if block else _ENCLOSED if compound or isinstance(node, _ENCLOSING) else _PLAIN
            waiting.append((max(rank, inner), child))
    placed = [(rank, node) for rank, node in found if hasattr(node, "lineno")]
    return sorted(placed, key=lambda pair: (pair[0], pair[1].lineno, pair[1].col_offset))  # type: ignore[attr-defined]


def searcher(focus: Focus, wanted: Callable[[Side, Any], bool], count: int) -> Callable[[Side], list[Any]]:
    """Gives a side's wanted nodes, in blocks too if the solution has fewer than `count` outside them."""
    focus.needs_python()

    def search(side: Side, deep: bool) -> list[Any]:
        return [node for rank, node in _ranked(side.node) if (deep or rank < _NESTED) and wanted(side, node)]

    deep = not focus.solution or len(search(focus.solution, False)) < count
    return lambda side: search(side, deep)
