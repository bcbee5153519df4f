"""Turns an exception that ended a check into a verdict: whose fault it was, and what to tell them."""

import ast
import builtins
from itertools import islice
from types import TracebackType

from .asserts import arguments, code, literal, spelled
from .plan import Plan
from .taint import tainted
from .verdicts import AuthorFault, Failure, Referee, Verdict


def judge(error: BaseException, plan: Plan, referee: Referee) -> Verdict:
    students = referee.raised_by_student(error)
    if isinstance(error, Failure) and not students:
        return error.verdict
    if isinstance(error, AuthorFault):
        return Verdict("author", str(error))
    said = f"{type(error).__name__}: {str(error)[:600]}".rstrip(": ")
    # A student can name an exception after the input that it was given.
    general = next(c.__name__ for c in type(error).__mro__ if getattr(builtins, c.__name__, None) is c)
    node, text = _place(error.__traceback__, plan)
    if isinstance(error, NameError | AttributeError) and (name := getattr(error, "undefined", "")):
        return Verdict("doubt", f"`{name}` isn't defined. Check its spelling.", f"`{name}` isn't defined.")
    if students:
        return Verdict("raised", f"{text} raised {said}", f"Your code raised {general}.")
    if isinstance(error, AssertionError) or type(error).__name__ == "Failed":
        return Verdict(
            "failed",
            str(error).strip()[:1500].replace("DID NOT RAISE", "Your code should have raised")
            or f"{text} failed.",
        )
    if node is not None and tainted(plan, node, referee.is_students):
        return Verdict(
            "doubt", f"{text} failed with {said}", "Your result isn't of the kind that was asked for."
        )
    return Verdict("odd", f"{text} raised {said}")


def _place(trace: TracebackType | None, plan: Plan) -> tuple[ast.AST | None, str]:
    """The innermost piece of the chunk that was running, and its code."""
    last = None
    while trace:
        last = trace if trace.tb_frame.f_code.co_filename == plan.file else last
        trace = trace.tb_next
    if last is None:
        return None, "The check"
    frame = last.tb_frame
    node = plan.node_at(next(islice(frame.f_code.co_positions(), last.tb_lasti // 2, None)))
    values = {name.id: literal(frame.f_locals.get(name.id, ...)) for name in arguments(node)}
    text = (
        plan.text(node).partition("\n")[0]
        if isinstance(node, ast.stmt)
        else spelled(node, plan.text(node), values)
    )
    return node, code(text)
