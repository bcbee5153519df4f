"""Tells a word of the vocabulary from a student's name of the same spelling, by how the chunk uses it."""

import ast
from collections.abc import Collection

from examc_kernels.python.suite.names import assigned, called, used


def starts_chains(tree: ast.Module) -> bool:
    """`Ex` may also be a student's name for a mean, or for a field's strength."""
    return any(
        isinstance(node, ast.Call) and called(node) == "Ex" and not node.args for node in ast.walk(tree)
    )


def chain_words(tree: ast.Module, words: Collection[str], defined: frozenset[str]) -> set[str]:
    """Those that stand only where a step can: inside a chain, if the exam defines the name too."""
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    feeding = _feeding(tree, parents, words)
    verdicts: dict[str, bool] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in words:
            parent = parents[node]
            call = parents.get(parent) if node.id == "param" and isinstance(parent, ast.Attribute) else parent
            is_word = (called(parent) == node.id and parent.func is node) or call is not parent  # type: ignore[attr-defined]
            is_word = is_word and (
                _in_chain(parent, parents, words)
                or (node.id not in defined and _statement(node, parents) in feeding)
            )
            verdicts[node.id] = is_word and verdicts.get(node.id, True)
    return {name for name, is_word in verdicts.items() if is_word}


def _statement(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> ast.AST:
    while not isinstance(node, ast.stmt):
        node = parents[node]
    return node


def _feeding(tree: ast.Module, parents: dict[ast.AST, ast.AST], words: Collection[str]) -> set[ast.AST]:
    """The statements, other than asserts, that are part of a chain or make something that one uses."""
    statements = [n for n in ast.walk(tree) if isinstance(n, ast.stmt) and not isinstance(n, ast.Assert)]
    wanted, found = {"Ex"}, set[ast.AST]()
    for _ in statements:
        new = [
            statement
            for statement in statements
            if statement not in found
            and not hasattr(statement, "body")
            and wanted & (used(statement) | assigned(statement))
        ]
        functions = [s for s in statements if getattr(s, "name", "") in wanted]
        new += [n for f in functions for n in ast.walk(f) if isinstance(n, ast.Return) and n not in found]
        if not new:
            break
        found.update(new)
        wanted = wanted.union(*map(used, new), *map(assigned, new)) - {*words} | {"Ex"}
    return found


def _in_chain(node: ast.AST, parents: dict[ast.AST, ast.AST], words: Collection[str]) -> bool:
    """Whether a call has a step after it, or is handed to one."""
    parent = parents[node]
    while isinstance(parent, ast.List | ast.Tuple | ast.Starred | ast.ListComp | ast.GeneratorExp):
        parent = parents[parent]
    if isinstance(parent, ast.keyword) and parent.arg in ("signature", "check", "diagnose"):
        parent = parents[parent]
    if isinstance(parent, ast.Attribute):
        return parent.attr in words and called(parents[parent]) == parent.attr
    takes_steps = ("multi", "check_or", "check_not", "check_correct", "with_context", "check_function")
    shifted = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.RShift)
    return shifted or called(parent) in (*takes_steps, "sig_from_params", "param")


def is_command(tree: ast.Module, name: str, defined: frozenset[str]) -> bool:
    """Whether every use is a call that stands alone and gives only names and keywords, as for `record`."""
    calls = [
        node.value for node in ast.walk(tree) if isinstance(node, ast.Expr) and called(node.value) == name
    ]
    commands = [
        call
        for call in calls
        if isinstance(call, ast.Call)
        and all(isinstance(getattr(argument, "value", None), str) for argument in call.args)
        and (call.keywords or name not in defined)
    ]
    return len(commands) == sum(isinstance(node, ast.Name) and node.id == name for node in ast.walk(tree))
