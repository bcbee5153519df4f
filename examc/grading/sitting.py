"""Runs one student's cells in exam order, as Run All would, and has each answer judged straight after."""

from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from examc.checks import Attempt, Judge
from examc.checks.exam_names import bindings
from examc.checks.solutions import eased
from examc.grading.side_effects import may_have_disturbed
from examc.grading.transcript import Role, Transcript
from examc.model.exam import Exam, Exercise, Given, Prose
from examc.model.options import Options
from examc.model.result import ExerciseResult, Status
from examc.model.submission import Answer, Submission
from examc.questions import mark
from examc.runner import Allowance, Launcher, Ran, Session

_STALLS = 5


class _Try(NamedTuple):
    """An answer's result, and how each of its cells ran."""

    result: ExerciseResult
    runs: list[Ran]

    def beats(self, other: "_Try") -> bool:
        return (self.result.points or 0) > (other.result.points or 0)

    @property
    def falls_short(self) -> bool:
        return bool(self.result.checks) and self.result.status not in ("correct", "check_error")


class Sitting:
    def __init__(
        self, paper: Exam, submission: Submission, launcher: Launcher, judge: Judge, thorough: bool
    ) -> None:
        self.transcript = Transcript()
        self.flags: list[str] = []
        self.peak_memory = 0
        self._paper, self._submission, self._judge, self._thorough = paper, submission, judge, thorough
        self._written = [
            cell for a in submission.answers.values() for cell in (*a.before, *a.cells, *a.after)
        ]
        self._written += [cell for cells in submission.added.values() for cell in cells]
        self._session = Session(lambda: launcher.start(submission.files, "\n".join(self._written)))
        self._acting_checks: list[tuple[int, str]] = []
        self._suspect = False
        self._stalls = 0
        options = [exercise.options for exercise in paper.exercises] or [Options()]
        self._limits = Options(
            timelimit=max(each.timelimit for each in options),
            memory=max(each.memory for each in options),
            df_print=options[0].df_print,
        )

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

    def _authors(self, session: Session, part: str, role: Role, source: str, options: Options) -> None:
        """Loading an exam's data isn't the student's work, so it has time of its own."""
        ran = session.run(source, eased(options))
        self.transcript.add(part, role, source, ran)
        self._suspect |= bool(ran.error or ran.stop)

    def _added(self, part: str, cells: tuple[str, ...]) -> list[Ran]:
        runs = []
        for source in cells:
            runs.append(ran := self._session.run(source, self._limits) if self._stalls < _STALLS else Ran())
            self.transcript.add(part, "added", source, ran)
            if ran.stop:
                self._stalls += 1
                rest = " Their later added cells were not run." if self._stalls == _STALLS else ""
                self.flags.append(f"A cell that the student added {ran.stop.reason}.{rest}")
        return runs

    def _exercise(self, exercise: Exercise, answer: Answer) -> ExerciseResult:
        if exercise.question:
            best = _Try(mark(exercise, "\n".join(answer.cells)), [Ran()] * len(answer.cells))
            self._added(exercise.id, answer.before)
        else:
            best = (self._isolated if exercise.options.isolated else self._in_turn)(exercise, answer)
        for source, ran in zip(answer.cells, best.runs, strict=True):
            self.transcript.add(exercise.id, "answer", source, ran)
        below = self._added(exercise.id, answer.after)
        if below and not (exercise.question or exercise.options.isolated):
            return self._with_cells_below(exercise, answer, best, below)
        return best.result

    def _in_turn(self, exercise: Exercise, answer: Answer) -> _Try:
        if exercise.setup:
            self._authors(self._session, exercise.id, "setup", exercise.setup.source, exercise.options)
        self._added(exercise.id, answer.before)
        unchecked = self._session.copy()
        best = self._answer(self._session, exercise, answer.cells)
        cells, check = (
            (*self.transcript.sources(), *answer.cells),
            exercise.check.source if exercise.check else "",
        )
        if best.falls_short and may_have_disturbed(
            self._acting_checks, (*cells, check), self._paper.language
        ):
            try:
                if (second := self._answer(unchecked, exercise, answer.cells)).beats(best):
                    best, self._session, unchecked, self._acting_checks = second, unchecked, self._session, []
            finally:
                self._close(unchecked)
        if best.result.checks and self._judge.acted:
            self._acting_checks.append((len(cells), check))
        return best

    def _isolated(self, exercise: Exercise, answer: Answer) -> _Try:
        """It is judged in a kernel of its own, and later exercises still see it as Run All would."""
        session, options = self._session.copy(cells=False), exercise.options
        for source in self.transcript.sources("given"):
            session.defer(source, eased(self._limits))
        try:
            if exercise.setup:
                self._authors(session, exercise.id, "setup", exercise.setup.source, options)
                self._session.defer(exercise.setup.source, eased(options))
            self._added(exercise.id, answer.before)
            best = self._answer(session, exercise, answer.cells)
        finally:
            self._close(session)
        for source, ran in zip(answer.cells, best.runs, strict=True):
            if not ran.stop:
                self._session.defer(source, options, options.input)
        return best

    def _answer(self, session: Session, exercise: Exercise, cells: tuple[str, ...]) -> _Try:
        options, allowance, stop = exercise.options, None, None
        runs = []
        for source in cells:
            ran = Ran()
            if source.strip() and not stop:
                session.kernel()  # Starting it isn't the student's time.
                allowance = allowance or Allowance(options.timelimit, options.memory)
                ran = session.run(source, options, options.input, allowance)
                stop = ran.stop
            runs.append(ran)
        if not self._thorough and _squeezed("\n".join(cells)) in ("", _squeezed(exercise.starter.source)):
            return _Try(_unchecked(exercise, "unanswered", "This exercise was not answered."), runs)
        if exercise.check and stop:
            return _Try(_unchecked(exercise, stop.status, f"Your code {stop.reason}."), runs)
        return self._judged(session, exercise, cells, runs)

    def _judged(self, session: Session, exercise: Exercise, cells: tuple[str, ...], runs: list[Ran]) -> _Try:
        if not exercise.check:
            return _Try(_unchecked(exercise, "manual"), runs)
        error = next((ran.error for ran in runs if ran.error), None)
        attempt = Attempt(
            self._paper,
            exercise,
            session,
            "\n".join(cells),
            "".join(ran.printed for ran in runs),
            error,
            self.transcript.sources("answer", "added"),
            frozenset(PurePosixPath(name).parts[0].removesuffix(".py") for name in self._submission.files),
        )
        kind, text = error or ("", "")
        judged = _Try(self._judge.judge(attempt, self._suspect or kind == "ModuleNotFoundError"), runs)
        if judged.falls_short and kind == "ModuleNotFoundError":
            return _flagged(judged, f"the answer needs what the grader lacks: {text}")
        if judged.falls_short and kind == "NameError" and (name := self._defined_later(text, cells)):
            return _flagged(judged, f"the answer uses `{name}`, which only a later cell defines.")
        return judged

    def _defined_later(self, complaint: str, cells: tuple[str, ...]) -> str:
        """It worked for the student, who ran the cells in another order."""
        later = sorted(set(self._written).difference(self.transcript.sources(), cells))
        found = (bindings(cell, self._paper.language) for cell in later)
        return next((n for made, imported in found for n in (*made, *imported) if f"'{n}'" in complaint), "")

    def _with_cells_below(
        self, exercise: Exercise, answer: Answer, best: _Try, below: list[Ran]
    ) -> ExerciseResult:
        """The cells under an answer may finish it or only play with it, so the better mark stands."""
        if not best.falls_short and best.result.status != "unanswered":
            return best.result
        runs = [ran._replace(error=None) for ran in (*best.runs, *below)]
        second = self._judged(self._session, exercise, (*answer.cells, *answer.after), runs)
        if second.beats(best):
            return _flagged(second, "the cells below the answer were counted with it.").result
        return best.result if exercise.check else second.result


def _flagged(judged: _Try, note: str) -> _Try:
    result = judged.result
    return judged._replace(result=replace(result, flags=(*result.flags, f"{result.label}: {note}")))


def _squeezed(source: str) -> str:
    return "\n".join(line.rstrip() for line in source.splitlines() if line.strip())


def _unchecked(exercise: Exercise, status: Status, message: str = "") -> ExerciseResult:
    points = None if status == "manual" and exercise.options.points else 0.0
    return ExerciseResult(exercise.label, status, points, exercise.options.points, message, message)
