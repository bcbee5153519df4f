"""Spots a row of asserts such as `assert f(1, [2]) == 3`, whose calls can all go to the kernel at once.

Only the calls go, never what they are compared with. Each still has its own reply and its own time limit.
"""

import ast
import marshal
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from examc_kernels.python.suite.plan import Plan
from examc_kernels.wire.handles import origin

_MOST = 100


class _Call(NamedTuple):
    code: str
    names: tuple[str, ...]


def _is_literal(node: ast.expr) -> bool:
    kinds = (ast.Constant, ast.Tuple, ast.List, ast.Set, ast.Dict, ast.UnaryOp, ast.USub, ast.Load)
    return all(isinstance(part, kinds) for part in ast.walk(node))


def _call(statement: ast.stmt) -> _Call | None:
    if not isinstance(statement, ast.Assert) or not (statement.msg is None or _is_literal(statement.msg)):
        return None
    test = statement.test
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        test = test.operand
    sides = [test.left, *test.comparators] if isinstance(test, ast.Compare) and len(test.ops) == 1 else [test]
    match [side for side in sides if not _is_literal(side)]:
        case [ast.Call(func=ast.Name() as function) as call]:
            passed = [function, *call.args, *(keyword.value for keyword in call.keywords)]
            if all(isinstance(part, ast.Name) or _is_literal(part) for part in passed):
                # A fork runs this very Python, so the call is compiled once for the whole class.
                code = marshal.dumps(compile(ast.Expression(call), "<call>", "eval", dont_inherit=True)).hex()
                return _Call(code, tuple(part.id for part in passed if isinstance(part, ast.Name)))
    return None


@lru_cache(maxsize=1024)
def _calls(plan: Plan) -> list[_Call | None]:
    found = (_call(step.statement) for step in plan.steps)
    return [call if call and plan.binds.isdisjoint(call.names) else None for call in found]


def foreseen(plan: Plan, key: str, fetch: Callable[[str], object]) -> tuple[str, ...]:
    """The row that begins at this check. `fetch` raises NameError for a name that isn't theirs."""
    codes, fetch = [], cache(fetch)
    for call in _calls(plan)[int(key) : int(key) + _MOST] if key.isdigit() else ():
        try:
            values = [fetch(name) for name in call.names] if call else []
        except NameError:
            break
        if not call or not (callable(values[0]) and origin(values[0])):
            break
        codes.append(call.code)
    return tuple(codes) if len(codes) > 1 else ()
