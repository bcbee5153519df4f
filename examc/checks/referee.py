"""Times each check of one exercise, and keeps the verdicts across restarts of the kernel."""

from collections.abc import Callable
from typing import TypeVar

from examc.checks.overtime import Overtime
from examc.checks.subject import Reply, Subject
from examc.model.exam import Exercise
from examc.model.problems import MachineError
from examc.runner import Allowance, Kernel, Stopped
from examc.runner.beacon import Beacon
from examc.runner.limits import out_of_memory
from examc.runner.outputs import Outputs
from examc_kernels.python.suite.verdicts import AuthorFault, Check, Verdict
from examc_kernels.wire.handles import origin

STOPS = ("timeout", "memory", "crashed", "error")
_SET_ASIDE = Verdict("skipped")
_BUSY = 200
T = TypeVar("T")


class Referee:
    """`fatal` names the checks that have hung or killed a worker."""

    def __init__(self, exercise: Exercise, beacon: Beacon, fatal: frozenset[str], count: int) -> None:
        self.verdicts: dict[Check, Verdict] = {}
        self.is_students: Callable[[str], bool] = lambda name: True
        self.overtime = Overtime(beacon, exercise.options.timelimit, self._expired)
        self.unfinished = False
        self.current = ""
        self.breakdown: MachineError | None = None
        self._exercise, self._fatal, self._count = exercise, fatal, count
        self._options = exercise.options
        self._spare = 3 * self._options.timelimit
        self._allowance = Allowance(self._options.timelimit, self._options.memory)
        self._imposed: Verdict | None = None
        self._requests = 0

    def attach(self, kernel: Kernel) -> Subject:
        """Begin a pass over the chunk. Statements run again for their effects, but keep their verdicts."""
        self._kernel, self.unfinished = kernel, False
        self.student = Subject(self._line, self._garbled)
        return self.student

    def begin(self, check: Check) -> Verdict | None:
        name = f"{self._exercise.label}:{check.key}"
        if self._fatal and name.encode(errors="replace")[:1000].decode(errors="ignore") in self._fatal:
            self.verdicts[check] = Verdict("author", "It hung or crashed the grader.")
        known = self.verdicts.get(check)
        if known and (
            known.kind in (*STOPS, "author") or not (check.key.isdigit() or check.key == "collect")
        ):
            return known
        if not self._kernel.alive:
            self.unfinished |= not known
            return _SET_ASIDE
        # Checks that ran out of time share three limits between them; those that finish aren't charged.
        limit = self._options.timelimit
        seconds = min(limit, max(self._spare / 3, limit / (2 * self._count), 0.02))
        self._allowance = Allowance(seconds, self._options.memory)
        self._imposed, self._requests, self.current = None, 0, check.key
        self.overtime.start(name)
        return None

    def end(self, check: Check, verdict: Verdict) -> Verdict:
        """A stop stands even if the check caught it."""
        self.overtime.stop()
        verdict = self._imposed or verdict
        if verdict.kind == "timeout":
            self._spare -= self._allowance.cpu + self._allowance.asleep
        elif verdict.kind == "raised" and verdict.hint == "Your code raised MemoryError.":
            self._kernel.close()  # What it had allocated may still be held.
            verdict = self._stopped(out_of_memory(self._options.memory))
        if verdict.kind in STOPS:
            self.verdicts[check] = verdict
        return self.verdicts.setdefault(check, verdict)

    def raised_by_student(self, error: BaseException) -> bool:
        home = origin(error)
        return bool(home and home.peer is self.student)

    def _stopped(self, stop: Stopped) -> Verdict:
        message = f"Your code {stop.reason} in this check."
        self._imposed = self._imposed or Verdict(stop.status, message, message)
        return self._imposed

    def fault(self, message: str) -> AuthorFault:
        self._imposed = self._imposed or Verdict("author", message)
        return AuthorFault(message)

    def consult(self, action: Callable[[], T]) -> T:
        """Wait for a kernel. Meanwhile its limits apply, and the check's own don't."""
        before, self.overtime.waiting = self.overtime.waiting, True
        try:
            return action()
        except (AuthorFault, MachineError) as error:
            self.breakdown = error if isinstance(error, MachineError) else self.breakdown
            raise self.fault(str(error)) from error
        finally:
            self.overtime.waiting = before

    def _line(self, message: bytes, type_line: Callable[[str], str]) -> Reply:
        if self._imposed and self._imposed.kind in STOPS:
            raise Stopped("timeout", self._imposed.message)
        self._requests += 1
        outputs = Outputs()
        try:
            reply, stop = self.consult(
                lambda: self._kernel.exchange(message, self._allowance, outputs, type_line)
            )
        except Stopped as fatal:
            self._stopped(fatal)
            raise
        if stop:
            self._stopped(stop)
        return Reply(reply, outputs.printed(), outputs.printed("stderr"), stop)

    def _garbled(self, detail: str) -> Stopped:
        self._kernel.close()
        stop = Stopped("crashed", "sent the grader a reply that it can't read")
        self._stopped(stop)
        return stop

    def _expired(self) -> BaseException:
        """The check's own time is up. If an endless generator or the like kept it busy, it isn't at fault."""
        if self._requests < _BUSY and not self.student.decoding:
            return self.fault("It ran for too long.")
        self._kernel.close()
        stop = Stopped("timeout", "went on for too long")
        self._stopped(stop)
        return stop
