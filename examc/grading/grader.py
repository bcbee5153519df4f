"""From an upload to a result."""

import time

from msgspec.structs import replace

from examc.bundle import Bundle
from examc.checks import Judge
from examc.grading.sitting import Sitting
from examc.intake.recovery import recover
from examc.model.exam import Exam
from examc.model.problems import ExamcError
from examc.model.result import Result
from examc.model.submission import Job, Submission
from examc.questions import lateness
from examc.runner import Launcher
from examc.runner.beacon import Beacon


class Grader:
    def __init__(self, bundle: Bundle, launcher: Launcher, beacon: Beacon) -> None:
        self._bundle, self._launcher = bundle, launcher
        self._judge = Judge(launcher, beacon)

    def grade(self, job: Job) -> Result:
        work = job.work
        try:
            paper = self._bundle.paper(work.student)
        except ExamcError as error:
            return Result(
                work.student, "unreadable", flags=(str(error),), identity=getattr(work, "identity", {})
            )
        if isinstance(work, Submission):
            return self._sit(paper, work, job)
        result = self._sit(paper, recover(paper, work), job)
        late = lateness(paper.deadline, work) if paper.deadline and result.status != "missing" else None
        unsure = (late.note,) if late and late.submitted is None else ()
        return replace(result, identity=work.identity, late=late, flags=(*result.flags, *unsure))

    def _sit(self, paper: Exam, submission: Submission, job: Job) -> Result:
        if submission.status != "readable":
            return Result(submission.student, submission.status, flags=submission.flags)
        started = time.perf_counter()
        self._judge.fatal = job.fatal
        sitting = Sitting(paper, submission, self._launcher, self._judge, job.thorough)
        exercises = sitting.run()
        return Result(
            submission.student,
            "graded",
            exercises,
            tuple(sitting.transcript.cells),
            (*submission.flags, *sitting.flags, *(flag for exercise in exercises for flag in exercise.flags)),
            seconds=round(time.perf_counter() - started, 3),
            peak_memory=sitting.peak_memory,
        )
