"""Has the student's own kernel run a chunk, while the grader keeps the clock and the verdicts."""

from typing import Any, get_args

from examc.checks import cells
from examc.checks.attempt import Context
from examc.checks.referee import STOPS, Referee
from examc.runner import Stopped
from examc.runner.languages import answers_requests
from examc.runner.outputs import clean
from examc_kernels.python.suite.verdicts import PASSED, AuthorFault, Check, Kind, Verdict

_STARTING = Check("collect", "starting the checks", 1, counted=False)
_MOST_CHECKS, _MOST_STOPS = 10_000, 200


class _Tally:
    """The kernel calls `begin` before each check and `end` after it. One with no `end` hasn't passed.

    With `nesting`, tests begin inside a step that isn't counted, whose clock runs between them.
    """

    def __init__(self, referee: Referee, nesting: bool) -> None:
        self._referee, self._nesting = referee, nesting
        self._current: Check | None = _STARTING
        self._step: Check | None = None
        self._stopped = False
        self._begun = 0

    def begin(self, key: Any, name: Any, line: Any, counted: Any = True, weight: Any = 1) -> Any:
        self._begun += 1
        if self._begun > _MOST_CHECKS:
            self._settle(Verdict("error", f"The checks went on past {_MOST_CHECKS:,} tests."))
        elif self._current is self._step:
            self._pause()
        else:
            self.finish()
        if self._stopped:
            raise Stopped("timeout", "")
        check = Check(str(key), clean(name, 2000), int(line), bool(counted), abs(float(weight)))
        if known := self._referee.begin(check):
            self._resume()
            return tuple(known)
        self._current = check
        if self._nesting and not check.counted:
            self._step = check
        return None

    def end(self, kind: Any, message: Any = "", hint: Any = "", lines: Any = None) -> Any:
        assert self._current and kind in get_args(Kind)
        verdict = self._settle(Verdict(kind, clean(message, 2000), clean(hint, 500)))
        self._resume()
        return tuple(verdict)

    def _settle(self, verdict: Verdict) -> Verdict:
        check, self._current = self._current or _STARTING, None
        if check is self._step:
            self._step = None
        verdict = self._referee.end(check, verdict)
        self._stopped |= verdict.kind in STOPS
        return verdict

    def _pause(self) -> None:
        """The step's verdict waits for its own `end`, unless it has been stopped."""
        step = self._step
        if step and self._settle(PASSED) is PASSED:
            del self._referee.verdicts[step]
        self._step = step

    def _resume(self) -> None:
        if self._step and not self._stopped and not self._referee.begin(self._step):
            self._current = self._step

    def finish(self) -> None:
        if self._current:
            self._settle(PASSED if self._current is _STARTING else Verdict("failed"))

    def interrupted(self) -> None:
        """What was stopped keeps that verdict, so another pass over the chunk gets further."""
        if self._current is None and not self._stopped:
            self._settle(Verdict("crashed"))
        self.finish()
        first = self._referee.verdicts.get(_STARTING, PASSED)
        stops = sum(verdict.kind in STOPS for verdict in self._referee.verdicts.values())
        self._referee.unfinished = (
            self._stopped and first.kind == "passed" and self._begun <= _MOST_CHECKS and stops < _MOST_STOPS
        )


def run_inside(context: Context, referee: Referee) -> None:
    attempt = context.attempt
    chunk = attempt.exercise.check
    assert chunk
    if not answers_requests(attempt.paper):
        cells.run(chunk, context, referee)
        return
    if referee.begin(_STARTING):
        return
    foreign = attempt.paper.language != "python"
    tally = _Tally(referee, foreign)
    reporters = (lambda *parts: tally.begin(*parts), lambda *parts: tally.end(*parts))
    try:
        referee.student.request("inside", chunk.source, *reporters, *[attempt.source] * foreign)
    except Stopped:
        attempt.session.close()  # The kernel may be waiting for a reply that won't come.
        tally.interrupted()
    except AuthorFault as fault:
        referee.verdicts[_STARTING] = Verdict("author", str(fault))
    except Exception as error:  # noqa: BLE001  Whatever the kernel raised, the checks didn't finish.
        referee.verdicts[_STARTING] = Verdict("doubt", f"The checks could not be run: {clean(error, 500)}")
    tally.finish()
    # Tests that were never reached can't be listed, so whatever kept them from running counts in their place.
    for check, verdict in list(referee.verdicts.items()):
        if (
            not check.counted
            and verdict.kind not in ("passed", "skipped")
            and (foreign or check is _STARTING)
        ):
            referee.verdicts[check._replace(counted=True)] = verdict
