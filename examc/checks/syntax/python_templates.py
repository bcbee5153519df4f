"""Matches a Python program against a skeleton with holes."""

import ast
import re
from typing import Any

from examc.checks.syntax.python_text import read

_BLANK = re.compile(r"_{2,}")
_ANY_PARAMETERS = re.compile(r"\b(def +\w+ *\(|lambda +)\.\.\.")
_IGNORED = ("ctx", "kind", "type_comment")
_OPTIONAL = ("annotation", "returns")


def fits(source: str, template: str) -> bool:
    wanted = read(_ANY_PARAMETERS.sub(r"\1*___", template))[0].body
    # Each of the template's top-level statements is sought in turn, whatever lies between them.
    gap = ast.Expr(ast.Constant(...))
    return _run_fits(
        [gap, *(part for statement in wanted for part in (statement, gap))], read(source)[0].body
    )


def _is_dots(node: Any) -> bool:
    node = node.value if isinstance(node, ast.Expr) else node
    return isinstance(node, ast.Constant) and node.value is ...


def _is_blank(node: Any) -> bool:
    node = node.value if isinstance(node, ast.Expr) else node
    name = node.id if isinstance(node, ast.Name) else node
    return isinstance(name, str) and bool(_BLANK.fullmatch(name))


def _is_docstring(node: Any) -> bool:
    return (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and type(node.value.value) is str
    )


def _run_fits(template: list[Any], found: list[Any]) -> bool:
    found = [node for node in found if not _is_docstring(node)]
    ends = {0}
    for wanted in template:
        if not ends or _is_docstring(wanted):
            continue
        if _is_dots(wanted) or (isinstance(wanted, ast.Expr) and _is_blank(wanted)):
            ends = set(range(min(ends) + _is_blank(wanted), len(found) + 1))
        else:
            ends = {end + 1 for end in ends if end < len(found) and _fits(wanted, found[end])}
    return len(found) in ends


def _fits(wanted: Any, found: Any) -> bool:
    if _is_blank(wanted) or _is_dots(wanted):
        return found is not None
    if type(wanted) is not type(found):
        return False
    if isinstance(wanted, list):
        return _run_fits(wanted, found)
    if not isinstance(wanted, ast.AST):
        return bool(wanted == found)
    if isinstance(wanted, ast.Constant):
        return type(wanted.value) is type(found.value) and wanted.value == found.value
    if isinstance(wanted, ast.arguments) and wanted.vararg and _is_blank(wanted.vararg.arg):
        return True
    open_call = isinstance(wanted, ast.Call) and any(map(_is_dots, wanted.args))
    for field, part in ast.iter_fields(wanted):
        if field == "keywords" and open_call:
            if not all(any(_fits(keyword, other) for other in found.keywords) for keyword in part):
                return False
        elif (
            field not in _IGNORED
            and (part or field not in _OPTIONAL)
            and not _fits(part, getattr(found, field))
        ):
            return False
    return True
