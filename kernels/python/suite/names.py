"""Which names a piece of Python binds and uses."""

import ast
import pickle
from collections.abc import Iterator
from typing import TypeVar

Node = TypeVar("Node", bound=ast.AST)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*DEFINITIONS, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def at_once(node: ast.AST, stop: tuple[type, ...] = _SCOPES) -> Iterator[ast.AST]:
    """The nodes that run when `node` does, which leaves out the bodies of what it defines."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, stop):
            waiting.extend(ast.iter_child_nodes(node))


def used(node: ast.AST) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def assigned(node: ast.AST) -> set[str]:
    """Names bound in `node`'s own scope, other than by importing."""
    found = set()
    for part in at_once(node, (*_SCOPES, *_COMPREHENSIONS)):
        if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load):
            found.add(part.id)
        elif isinstance(part, DEFINITIONS):
            found.add(part.name)
    return found


def imported(node: ast.AST) -> dict[str, tuple[str, str]]:
    """Each name that `node` imports, with its module and a statement that imports it alone."""
    found = {}
    for part in at_once(node):
        if isinstance(part, ast.Import):
            for alias in part.names:
                name = alias.asname or alias.name.partition(".")[0]
                found[name] = alias.name, ast.unparse(ast.Import([alias]))
        elif isinstance(part, ast.ImportFrom) and part.module:
            for alias in part.names:
                found[alias.asname or alias.name] = (
                    part.module,
                    ast.unparse(ast.ImportFrom(part.module, [alias], 0)),
                )
    return found


def called(node: ast.AST) -> str:
    """The last word of what a call calls, or nothing."""
    target = node.func if isinstance(node, ast.Call) else None
    return target.id if isinstance(target, ast.Name) else getattr(target, "attr", "")


def decorators(node: ast.AST) -> set[str]:
    """The last word of each of a definition's decorators."""
    targets = (getattr(decorator, "func", decorator) for decorator in getattr(node, "decorator_list", ()))
    return {getattr(target, "attr", None) or getattr(target, "id", "") for target in targets}


def parameters(node: ast.AST) -> set[str]:
    return {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}


def bound_anywhere(node: ast.AST) -> set[str]:
    """Variables and parameters, in any scope."""
    stored = (n for n in ast.walk(node) if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load))
    return {name.id for name in stored} | parameters(node)


def copied(node: Node) -> Node:
    """As `copy.deepcopy`, but faster."""
    duplicate: Node = pickle.loads(pickle.dumps(node))
    return duplicate
