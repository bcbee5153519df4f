"""Runs one student's cells in exam order, as Run All would, and has each answer judged straight after."""

from pathlib import PurePosixPath
from typing import Literal

from msgspec.structs import replace

from examc.checks import Attempt, Judge
from examc.checks.exam_names import bindings
from examc.checks.solutions import eased
from examc.model.exam import Exam, Exercise, Given, Prose
from examc.model.options import Options
from examc.model.result import Cell, ExerciseResult, Output, Status
from examc.model.submission import Answer, Submission
from examc.questions import mark
from examc.runner import Allowance, Launcher, Ran, Session

Role = Literal["given", "setup", "answer", "added"]
_SHOWN = 8 << 20


class Sitting:
    def __init__(
        self, paper: Exam, submission: Submission, launcher: Launcher, judge: Judge, thorough: bool
    ) -> None:
        self.cells: list[Cell] = []
        self.flags: list[str] = []
        self.peak_memory = 0
        self._paper, self._submission, self._judge, self._thorough = paper, submission, judge, thorough
        written = [cell for a in submission.answers.values() for cell in (*a.before, *a.cells, *a.after)]
        self._written = [*written, *(cell for cells in submission.added.values() for cell in cells)]
        code = "\n".join(self._written)
        self._start = lambda: launcher.start(submission.files, code)
        self._session = Session(self._start)
        self._theirs: list[str] = []
        self._shown = 0
        self._suspect = False
        options = [exercise.options for exercise in paper.exercises] or [Options()]
        self._limits = replace(
            options[0],
            timelimit=max(o.timelimit for o in options),
            memory=max(o.memory for o in options),
            input=(),
        )
        # A student's own cells may stall this many times before the rest of them are left out.
        self._stalls = 5

    def run(self) -> tuple[ExerciseResult, ...]:
        results = []
        try:
            self._added("", self._submission.added.get("", ()))
            for index, part in enumerate(self._paper.parts):
                if isinstance(part, Given):
                    self._authors(self._session, part.id, "given", part.chunk.source, self._limits)
                elif isinstance(part, Exercise):
                    results.append(self._exercise(part, self._submission.answers.get(part.label, Answer())))
                if cells := self._submission.added.get(part.id):
                    self._added(self._anchor(index), cells)
        finally:
            self._close(self._session)
        return tuple(results)

    def _anchor(self, index: int) -> str:
        """The nearest part that isn't prose, whose id changes when it is reworded."""
        parts = self._paper.parts
        return next((part.id for part in (*parts[index:], *parts[::-1]) if not isinstance(part, Prose)), "")

    def _close(self, session: Session) -> None:
        session.close()
        self.peak_memory = max(self.peak_memory, session.peak_memory)

    def _show(self, part: str, role: Role, source: str, ran: Ran) -> Ran:
        outputs = (
            (*ran.outputs, Output("error", f"This cell {ran.stop.reason}.")) if ran.stop else ran.outputs
        )
        self._shown += sum(len(output.data) for output in outputs)
        if outputs and self._shown > _SHOWN:
            outputs = (Output("text", "The notebook has shown too much to keep this cell's output."),)
        self.cells.append(Cell(part, role, source, outputs))
        return ran

    def _authors(self, session: Session, part: str, role: Role, source: str, options: Options) -> None:
        """Loading an exam's data isn't the student's work, so it has time of its own."""
        ran = self._show(part, role, source, session.run(source, eased(options)))
        self._suspect |= bool(ran.error or ran.stop)

    def _added(self, part: str, cells: tuple[str, ...]) -> None:
        for source in cells:
            ran = self._session.run(source, self._limits) if self._stalls else Ran()
            self._show(part, "added", source, ran)
            self._theirs.append(source)
            if ran.stop:
                self._stalls -= 1
                rest = "" if self._stalls else " Their later added cells were not run."
                self.flags.append(f"A cell that the student added {ran.stop.reason}.{rest}")

    def _exercise(self, exercise: Exercise, answer: Answer) -> ExerciseResult:
        if exercise.question:
            self._added(exercise.id, answer.before)
            self.cells += [Cell(exercise.id, "answer", text) for text in answer.cells]
            self._added(exercise.id, answer.after)
            return mark(exercise, "\n".join(answer.cells))
        if exercise.options.isolated:
            return self._isolated(exercise, answer)
        if exercise.setup:
            self._authors(self._session, exercise.id, "setup", exercise.setup.source, exercise.options)
        self._added(exercise.id, answer.before)
        result = self._answer(self._session, exercise, answer.cells)
        self._theirs += answer.cells
        self._added(exercise.id, answer.after)
        return self._with_cells_below(exercise, answer, result)

    def _isolated(self, exercise: Exercise, answer: Answer) -> ExerciseResult:
        """It is judged in a kernel of its own, and later exercises still see it as Run All would."""
        session, options = Session(self._start), exercise.options
        patient = eased(self._limits)
        for part in self._paper.parts[: self._paper.parts.index(exercise)]:
            if isinstance(part, Given):
                session.defer(part.chunk.source, patient)
        try:
            if exercise.setup:
                self._authors(session, exercise.id, "setup", exercise.setup.source, options)
                self._session.defer(exercise.setup.source, patient)
            self._added(exercise.id, answer.before)
            result = self._answer(session, exercise, answer.cells)
        finally:
            self._close(session)
        for source in answer.cells if result.checks or result.status in ("unanswered", "manual") else ():
            self._session.defer(source, options, options.input)
        self._theirs += answer.cells
        self._added(exercise.id, answer.after)
        return result

    def _answer(self, session: Session, exercise: Exercise, cells: tuple[str, ...]) -> ExerciseResult:
        options, allowance = exercise.options, None
        runs: list[Ran] = []
        for source in cells:
            if not source.strip() or (runs and runs[-1].stop):
                self.cells.append(Cell(exercise.id, "answer", source))
                continue
            session.kernel()  # Starting it isn't the student's time.
            allowance = allowance or Allowance(options.timelimit, options.memory)
            runs.append(
                self._show(
                    exercise.id, "answer", source, session.run(source, options, options.input, allowance)
                )
            )
        source = "\n".join(cells)
        if not self._thorough and _squeezed(source) in ("", _squeezed(exercise.starter.source)):
            return _unchecked(exercise, "unanswered", "This exercise was not answered.")
        if not exercise.check:
            return _unchecked(exercise, "manual")
        if runs and (stop := runs[-1].stop):
            return _unchecked(exercise, stop.status, f"Your code {stop.reason}.")
        error = next((ran.error for ran in runs if ran.error), None)
        return self._judged(session, exercise, source, "".join(ran.printed for ran in runs), error)

    def _judged(
        self, session: Session, exercise: Exercise, source: str, printed: str, error: tuple[str, str] | None
    ) -> ExerciseResult:
        modules = frozenset(
            PurePosixPath(name).parts[0].removesuffix(".py") for name in self._submission.files
        )
        attempt = Attempt(
            self._paper, exercise, session, source, printed, error, tuple(self._theirs), modules
        )
        kind, text = error or ("", "")
        result = self._judge.judge(attempt, self._suspect or kind == "ModuleNotFoundError")
        if result.status not in ("correct", "check_error"):
            if kind == "ModuleNotFoundError":
                self.flags.append(f"{exercise.label}: the answer needs what the grader lacks: {text}")
            elif kind == "NameError" and (name := self._defined_later(text)):
                self.flags.append(
                    f"{exercise.label}: the answer uses `{name}`, which only a later cell defines."
                )
        return result

    def _defined_later(self, complaint: str) -> str:
        """It worked for the student, who ran the cells in another order."""
        ran = {cell.source for cell in self.cells}
        later = (cell for cell in self._written if cell not in ran)
        found = (bindings(cell, self._paper.language) for cell in later)
        return next(
            (n for assigned, imported in found for n in (*assigned, *imported) if f"'{n}'" in complaint), ""
        )

    def _with_cells_below(self, exercise: Exercise, answer: Answer, result: ExerciseResult) -> ExerciseResult:
        """The cells under an answer may finish it or only play with it, so the better mark stands."""
        if (
            not answer.after
            or result.status in ("correct", "check_error")
            or not (result.checks or result.status == "unanswered")
        ):
            return result
        if not exercise.check:
            return _unchecked(exercise, "manual")
        shown = [cell for cell in self.cells if cell.part == exercise.id and cell.role in ("answer", "added")]
        printed = "".join(output.data for cell in shown for output in cell.outputs if output.kind == "stdout")
        second = self._judged(
            self._session, exercise, "\n".join((*answer.cells, *answer.after)), printed, None
        )
        if second.points is None or second.points <= (result.points or 0):
            return result
        return replace(
            second,
            flags=(*second.flags, f"{exercise.label}: the cells below the answer were counted with it."),
        )


def _squeezed(source: str) -> str:
    return "\n".join(line.rstrip() for line in source.splitlines() if line.strip())


def _unchecked(exercise: Exercise, status: Status, message: str = "") -> ExerciseResult:
    points = None if status == "manual" and exercise.options.points else 0.0
    return ExerciseResult(exercise.label, status, points, exercise.options.points, message, message)
