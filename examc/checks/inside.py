"""Has the student's own kernel run a chunk, while the grader keeps the clock and the verdicts."""

from typing import Any, get_args

from examc.checks.referee import Referee
from examc.runner import Stopped
from examc.runner.outputs import clean
from examc_kernels.python.suite.verdicts import Check, Kind, Verdict


def run_inside(source: str, referee: Referee) -> None:
    """The kernel calls `begin` before each check and `end` after it. One with no `end` hasn't passed."""
    starting = Check("collect", "starting the checks", 1, counted=False)
    current: Check | None = None

    def begin(key: Any, name: Any, line: Any, counted: Any = True, weight: Any = 1) -> Any:
        nonlocal current
        if current:
            referee.end(current, Verdict("passed" if current is starting else "failed"))
        check = Check(str(key), clean(name, 2000), int(line), bool(counted), abs(float(weight)))
        known = referee.begin(check)
        current = None if known else check
        return known and tuple(known)

    def end(kind: Any, message: Any = "", hint: Any = "", lines: Any = None) -> Any:
        nonlocal current
        assert current and kind in get_args(Kind)
        check, current = current, None
        return tuple(referee.end(check, Verdict(kind, clean(message, 2000), clean(hint, 500))))

    if referee.begin(starting):
        return
    current = starting
    try:
        referee.student.request("inside", source, lambda *a: begin(*a), lambda *a: end(*a))
    except Stopped:
        referee.unfinished = current is not starting and current is not None
        if current is None:
            referee.end(starting, Verdict("crashed"))
    except Exception as error:  # noqa: BLE001  Whatever the kernel raised, the checks didn't finish.
        referee.verdicts[starting] = Verdict("doubt", f"The checks could not be run: {clean(error, 500)}")
    if current:
        referee.end(current, Verdict("passed" if current is starting else "failed"))
