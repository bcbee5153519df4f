"""Runs an exercise's checks to the end, and settles whose fault each failure is."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from examc.checks.attempt import Attempt, Context
from examc.checks.exam_names import ExamNames, exam_names
from examc.checks.foresight import foreseen
from examc.checks.inside import run_inside
from examc.checks.namespace import Names
from examc.checks.referee import Referee
from examc.checks.scoring import check_error, score
from examc.checks.solutions import Model, Solution, trouble
from examc.checks.subject import Subject
from examc.checks.surroundings import Ambience, beside
from examc.model.exam import Exam, Exercise
from examc.model.result import ExerciseResult
from examc.runner import Launcher
from examc.runner.beacon import Beacon
from examc_kernels.python.suite.plan import Plan, plan_for
from examc_kernels.python.suite.running import run
from examc_kernels.python.suite.verdicts import Check, Verdict

_LIVE_SOLUTIONS = 8


@dataclass
class _Known:
    """What has been worked out about one exercise of the paper in hand, for every student who sits it."""

    names: ExamNames
    solution: Solution
    model: dict[Check, Verdict] | None = None
    model_trouble: str = ""


class Judge:
    def __init__(self, launcher: Launcher, beacon: Beacon) -> None:
        self.fatal: frozenset[str] = frozenset()
        self.acted = False  # Whether the last checks did more to the student's kernel than read from it.
        self._launcher, self._beacon = launcher, beacon
        self._paper: Exam | None = None
        self._known: dict[str, _Known] = {}
        self._live: dict[str, Solution] = {}
        # Checks import the author's modules from here, never from a folder that a student could change.
        modules = launcher.scratch / "modules"
        for name, content in launcher.files.items():
            if name.endswith(".py"):
                (modules / name).parent.mkdir(parents=True, exist_ok=True)
                (modules / name).write_bytes(content)
        sys.path.append(str(modules))

    def _about(self, paper: Exam, exercise: Exercise) -> _Known:
        if paper is not self._paper:
            self.close()
            self._paper, self._known = paper, {}
        if exercise.label not in self._known:
            solution = Solution(exercise, lambda: self._model_before(paper, exercise))
            self._known[exercise.label] = _Known(exam_names(paper, exercise), solution)
        return self._known[exercise.label]

    def _model_before(self, paper: Exam, exercise: Exercise) -> Model:
        """An earlier exercise's kernel, if it is unspoilt, saves running the paper from the top."""
        earlier = [] if exercise.options.isolated else paper.exercises[: paper.exercises.index(exercise)]
        for other in reversed(earlier):
            if other.label in self._known and (model := self._known[other.label].solution.release()):
                return model
        return Model(self._launcher, paper)

    def judge(self, attempt: Attempt, suspect: bool = False) -> ExerciseResult:
        """`suspect` says that a cell has failed in a way that may be the exam's or the machine's doing."""
        known = self._about(attempt.paper, attempt.exercise)
        try:
            verdicts, context = self._run(attempt, known)
        except SyntaxError as error:
            place = attempt.exercise.check.place.below((error.lineno or 1) - 1)  # type: ignore[union-attr]
            return check_error(attempt, f"The check at {place} is at fault: {error.msg}.")
        self.acted = context.student.acted
        unsure = ("doubt", "odd", *(("failed", "raised") if suspect else ()))
        doubtful = {check: verdict for check, verdict in verdicts.items() if verdict.kind in unsure}
        model = self._model(attempt, known) if doubtful and (attempt.exercise.solution or suspect) else {}
        if doubtful and suspect and known.model_trouble:
            return check_error(attempt, known.model_trouble)
        for check, verdict in doubtful.items():
            theirs = model.get(check, Verdict("skipped"))
            if theirs.kind in ("doubt", "odd", "author", "raised"):
                verdicts[check] = Verdict("author", f"It fails on the solution too: {theirs.message}")
            elif verdict.kind == "odd" and theirs.kind != "passed":
                verdicts[check] = verdict._replace(kind="author")
        return score(attempt, verdicts, context)

    def _model(self, attempt: Attempt, known: _Known) -> dict[Check, Verdict]:
        """The checks' verdicts on the solution. One that can't cope with that either is at fault."""
        if known.model is None:
            paper, exercise = attempt.paper, attempt.exercise
            model, known.model = Model(self._launcher, paper), {}
            try:
                ran = model.follow(exercise)
                known.model_trouble = model.trouble
                if exercise.solution:
                    source = exercise.solution.source
                    answer = Attempt(paper, exercise, model.session, source, ran.printed, ran.error)
                    known.model = self._run(answer, known)[0]
                    sound = all(verdict.kind in ("passed", "skipped") for verdict in known.model.values())
                    known.model_trouble = "" if sound else model.trouble or trouble("The solution", ran)
            finally:
                model.session.close()
        return known.model

    def _run(self, attempt: Attempt, known: _Known) -> tuple[dict[Check, Verdict], Context]:
        chunk = attempt.exercise.check
        assert chunk
        plan = plan_for(chunk.source) if chunk.language == "python" else None
        count = max(1, len(plan.steps) + 4 * len(plan.tests)) if plan else 10
        referee = Referee(attempt.exercise, self._beacon, self.fatal, count)
        while True:
            kernel = attempt.session.kernel()
            ambience = Ambience(
                kernel.folder, "" if chunk.inside else chunk.source, attempt.paper.language == "python"
            )
            ambience.share_with(student := referee.attach(kernel))
            solution = self._solution(attempt, known, referee, ambience)
            context = Context(
                attempt, student, solution, lambda: referee.consult(known.solution.ran), kernel.folder
            )
            with referee.overtime.ticking(), beside(ambience, kernel.temporary):
                if plan and not chunk.inside:
                    self._run_outside(plan, context, known, referee)
                else:
                    run_inside(context, referee)
            if referee.breakdown:
                raise referee.breakdown
            if not referee.unfinished:
                return referee.verdicts, context

    def _run_outside(self, plan: Plan, context: Context, known: _Known, referee: Referee) -> None:
        names = Names(context, plan, known.names)
        referee.is_students = names.is_students
        session = context.attempt.session
        # On a second pass some checks are passed over, and their calls mustn't be made.
        if session.kernel().streams and not referee.verdicts and not self.fatal:
            context.student.foresee = lambda: foreseen(plan, referee.current, names.fetch)
        with names.module() as namespace:
            run(plan, namespace, referee)
        if context.student.replying:
            session.close()

    def _solution(
        self, attempt: Attempt, known: _Known, referee: Referee, ambience: Ambience
    ) -> Callable[[], Subject]:
        @cache
        def subject() -> Subject:
            self._keep_alive(attempt.exercise.label, known.solution)
            line = referee.consult(known.solution.line)
            found = Subject(
                lambda message, type_line: referee.consult(lambda: line(message, type_line)),
                lambda detail: referee.fault(f"The solution's reply can't be read: {detail}"),
            )
            ambience.share_with(found)
            return found

        return subject

    def _keep_alive(self, label: str, solution: Solution) -> None:
        self._live[label] = self._live.pop(label, solution)
        if len(self._live) > _LIVE_SOLUTIONS:
            self._live.pop(next(iter(self._live))).close()

    def close(self) -> None:
        for known in self._known.values():
            known.solution.close()
        self._live.clear()
