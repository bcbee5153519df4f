"""Runs an `inside=True` chunk in the student's own namespace, reporting each check to the grader."""

import builtins
import traceback
from collections.abc import Callable
from typing import Any

from ..suite.plan import plan_for
from ..suite.running import run
from ..suite.verdicts import AuthorFault, Check, Verdict

_bound_by_checks: set[str] = set()


class _Reporter:
    def __init__(self, begin: Callable[..., Any], end: Callable[..., Any], namespace: dict[str, Any]) -> None:
        self._begin, self._end, self._namespace = begin, end, namespace

    def begin(self, check: Check) -> Verdict | None:
        known = self._begin(*check)
        return Verdict(*known) if known else None

    def end(self, check: Check, verdict: Verdict) -> Verdict:
        return Verdict(*self._end(*verdict))

    def is_students(self, name: str) -> bool:
        return not name.startswith("import ") and (name in self._namespace or not hasattr(builtins, name))

    def raised_by_student(self, error: BaseException) -> bool:
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__))
        return any("ipython-input" in file or "ipykernel_" in file for file in files)


class _NoSolution:
    def __getattr__(self, name: str) -> Any:
        raise AuthorFault("The solution never enters a student's kernel, so `inside=True` can't use it.")


def answer(conversation: Any, source: str, begin: Callable[..., Any], end: Callable[..., Any]) -> None:
    namespace = conversation.names
    plan = plan_for(source)
    # The student's variables are put back afterwards, as later answers may need them. New names stay.
    theirs = {name: namespace[name] for name in (plan.binds - _bound_by_checks) & namespace.keys()}
    _bound_by_checks.update(plan.binds - theirs.keys())
    namespace |= {"@student": conversation.shell.user_module, "@solution": _NoSolution()}
    try:
        run(plan, namespace, _Reporter(begin, end, namespace))
    finally:
        namespace |= theirs
