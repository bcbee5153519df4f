"""Tells whether a piece of a check can depend on the student's work. When unsure, it says that it can."""

import ast
import re
from collections.abc import Callable
from functools import lru_cache

from . import names
from .plan import Plan

_READS_FILES = re.compile(r"open$|read_|load|listdir|glob|connect|Path$|getsize|run_answer")
_FILES = "the working folder"
_CARRYING = (
    ast.Assign,
    ast.AugAssign,
    ast.AnnAssign,
    ast.NamedExpr,
    ast.Expr,
    ast.For,
    ast.With,
    ast.comprehension,
)


def tainted(plan: Plan, node: ast.AST, is_students: Callable[[str], bool]) -> bool:
    if isinstance(node, ast.Raise):  # It says something of the student only if something decided it.
        return not any(node in getattr(parent, "body", ()) for parent in (plan.tree, *plan.tests.values()))
    theirs = {name for name in plan.uses - plan.binds - plan.locals if is_students(name)}
    theirs |= {name for name, (module, _) in plan.imports.items() if is_students(f"import {module}")}
    return not _spread(plan, frozenset(theirs)).isdisjoint(_inputs(plan, node))


@lru_cache(maxsize=4096)
def _inputs(plan: Plan, node: ast.AST) -> set[str]:
    reads = any(_READS_FILES.match(names.called(part)) for part in ast.walk(node))
    return plan.reach(node) | names.imported(node).keys() | ({_FILES} if reads else set())


@lru_cache(maxsize=1024)
def _spread(plan: Plan, theirs: frozenset[str]) -> set[str]:
    """A statement may carry what it reads into any variable that it mentions."""
    found = {_FILES, *theirs, *names.parameters(plan.tree)}
    bound: set[str] = set()
    for step in plan.steps:  # As in `df = df.dropna()`, a variable may start out as the student's.
        found |= (step.needs & plan.variables) - bound
        bound |= step.binds
    flows = [
        (_inputs(plan, node), (names.used(node) | names.bound_anywhere(node)) & plan.locals)
        for node in ast.walk(plan.tree)
        if isinstance(node, _CARRYING)
    ]
    while more := [targets for sources, targets in flows if sources & found and targets - found]:
        found = found.union(*more)
    return found
