"""Runs a plan's statements in order, then hands its tests to pytest."""

from typing import Any

from .asserts import Notes
from .blame import judge
from .plan import Plan
from .taint import tainted
from .verdicts import PASSED, Referee, Verdict


def run(plan: Plan, namespace: dict[str, Any], referee: Referee) -> None:
    namespace["@assert"] = lambda number: Notes(
        plan.assertions[number], lambda node: tainted(plan, node, referee.is_students)
    )
    spoiled: dict[str, Verdict] = {}
    for step in plan.steps:
        verdict = referee.begin(step.check)
        if verdict is None:
            verdict = (
                next((spoiled[name] for name in sorted(step.needs & spoiled.keys())), None)
                if spoiled
                else None
            )
            if verdict is None:
                try:
                    exec(step.code, namespace)
                    verdict = PASSED
                except BaseException as error:  # noqa: BLE001  Even SystemExit is only a failed check.
                    verdict = judge(error, plan, referee)
            verdict = referee.end(step.check, verdict)
        if verdict.kind != "passed":
            spoiled |= dict.fromkeys(step.spoils, verdict)
        elif spoiled:
            spoiled = {name: cause for name, cause in spoiled.items() if name not in step.binds}
    if plan.tests:
        from .testing import run_tests

        run_tests(plan, namespace, referee, spoiled)
