"""Saving automatic results, and reading final ones."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from examc.bundle import Bundle, unpack
from examc.gradebook.answers import answer_cells, digest, likeness
from examc.gradebook.database import Database
from examc.gradebook.grades import Basis, ExerciseGrade, Grade, Mark, Rubric, apply_mark, number, total
from examc.gradebook.names import file_stem, folded
from examc.gradebook.rubrics import adopt_rubrics, read_rubrics
from examc.model.exam import Exam
from examc.model.problems import ExamcError
from examc.model.result import Cell, ExerciseResult, Result

_BATCH = 200
_result = msgspec.json.Decoder(Result).decode
_exercises = msgspec.json.Decoder(tuple[ExerciseResult, ...]).decode
_mark = msgspec.json.Decoder(Mark).decode


class Move(Struct, frozen=True):
    """How a regrade changed a student's points so far, and which exercises moved."""

    student: str
    old: float | None
    new: float | None
    labels: tuple[str, ...]

    def __str__(self) -> str:
        old, new = number(self.old) or "no mark", number(self.new) or "no mark"
        return f"{self.student}: {old} -> {new} ({', '.join(self.labels)})"


def encodable(result: Result) -> Result:
    """The result without lone surrogates, which a student can print but UTF-8 can't hold."""
    try:
        msgspec.json.encode(result)
    except UnicodeEncodeError:
        plain = json.loads(json.dumps(msgspec.to_builtins(result)), parse_constant=lambda _: None)
        return _result(json.dumps(plain, ensure_ascii=False).encode(errors="replace"))
    return result


class Gradebook:
    """The gradebook in a results folder. One object serves one thread; many may share the file."""

    def __init__(self, folder: Path | str, create: bool = False) -> None:
        self.folder = Path(folder)
        self.db = Database(self.folder / "gradebook.sqlite", create)
        self._bundle: tuple[str, Bundle] | None = None
        self._paper: tuple[Bundle, str, Exam] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @contextmanager
    def grading(self) -> Iterator[None]:
        """Held for a whole run. The system frees it if the run is killed."""
        from filelock import FileLock, Timeout

        try:
            lock = FileLock(self.folder / ".grading.lock", blocking=False).acquire()
        except Timeout:
            raise ExamcError(
                f"{self.folder}: another `examc grade` is writing here. Wait for it, or use another folder."
            ) from None
        with lock:
            yield

    def setting(self, name: Literal["exam", "feedback", "run"]) -> Any:
        return self.db.one("SELECT value FROM settings WHERE name = ?", name)

    @property
    def bundle(self) -> Bundle:
        """The latest run's, even if another process has just begun it."""
        exam = self.setting("exam")
        if exam is None:
            raise ExamcError(f"{self.folder}: nothing has been graded here yet. Run `examc grade`.")
        if not self._bundle or self._bundle[0] != exam:
            self._bundle = exam, unpack(self.db.one("SELECT data FROM bundle"), str(self.db.path))
        return self._bundle[1]

    def paper(self, student: str) -> Exam:
        """The student's own exam. It is empty for someone who was handed no variant."""
        bundle = self.bundle
        if not self._paper or self._paper[0] is not bundle or self._paper[1] != student:
            try:
                self._paper = bundle, student, bundle.paper(student)
            except ExamcError:
                return replace(bundle.exam, parts=())
        return self._paper[2]

    def set_exam(self, bundle: bytes, feedback: Literal["full", "hints"]) -> None:
        """Begin a run with this bundle."""
        with self.db.transaction(flush=False):
            run = (self.setting("run") or 0) + 1
            for pair in {"exam": digest(bundle), "feedback": feedback, "run": run}.items():
                self.db.run("REPLACE INTO settings VALUES (?, ?)", *pair)
            self.db.run("REPLACE INTO bundle (rowid, data) VALUES (1, ?)", bundle)
            adopt_rubrics(self.db, self.bundle.exam)

    def fingerprints(self) -> dict[str, str]:
        return dict(self.db.run("SELECT student, fingerprint FROM students"))

    def keep(self, students: Iterable[str]) -> None:
        """Record that this run found these students, and that their results still hold."""
        exam, run = self.setting("exam"), self.setting("run")
        with self.db.transaction(flush=False):
            for student in students:
                self.db.run("UPDATE students SET exam = ?, run = ? WHERE student = ?", exam, run, student)

    def left_over(self) -> list[str]:
        """Students whose results are from an earlier run, because the latest had no paper for them."""
        rows = self.db.run(
            "SELECT student FROM students WHERE run != ? ORDER BY student", self.setting("run")
        )
        return [student for (student,) in rows]

    def drop(self, student: str) -> None:
        """Take a student out of the results. Their manual marks return if they are graded again."""
        with self.db.transaction():
            for table in ("students", "answers", "work"):
                self.db.run(f"DELETE FROM {table} WHERE student = ?", student)

    def save(self, result: Result, fingerprint: str) -> Move | None:
        result = encodable(result)
        with self.db.transaction(flush=False):
            old = self.grade(result.student, details=False)
            # Grading one late paper with the whole roster must not wipe the class.
            if old and old.status == "graded" and result.status == "missing":
                return None
            self._store(result, fingerprint)
            new = old and self.grade(result.student, details=False)
        if not old or not new:
            return None
        before, after = ({e.label: e.points for e in grade.exercises} for grade in (old, new))
        moved = tuple(label for label in after | before if before.get(label) != after.get(label))
        return Move(result.student, old.points_so_far, new.points_so_far, moved) if moved else None

    def _store(self, result: Result, fingerprint: str) -> None:
        student, encode = result.student, msgspec.json.encode
        paper = self.paper(student)
        exercises = {exercise.label: exercise for exercise in paper.exercises}
        # A paper that couldn't be graded can still be marked by hand.
        results = result.exercises or tuple(
            ExerciseResult(label, "unanswered", None, e.options.points) for label, e in exercises.items()
        )
        stem = self.stem(student) or file_stem(student)
        if self.db.one("SELECT student FROM students WHERE folded = ?", folded(stem)) not in (None, student):
            stem = f"{stem}~{digest(student)[:8]}"
        self.db.run(
            "REPLACE INTO students VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(
                student,
                fingerprint,
                self.setting("exam"),
                self.setting("run"),
                result.status,
                stem,
                folded(stem),
            ),
            encode(replace(result, exercises=(), cells=())),
        )
        work = encode(results), encode(result.cells)
        recorded = any(found.records for found in results)
        self.db.run("REPLACE INTO work VALUES (?, ?, ?, ?, ?)", student, digest(work), recorded, *work)
        self.db.run("DELETE FROM answers WHERE student = ?", student)
        for position, found in enumerate(results):
            exercise = exercises.get(found.label)
            cells = answer_cells(exercise, result.cells) if exercise else []
            self.db.run(
                "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                *(student, found.label, position, found.status, found.points, found.max_points),
                digest([cell.source.strip() for cell in cells]),
                likeness(paper, exercise, found, cells)
                if exercise and result.status == "graded"
                else digest(student),
            )

    def stem(self, student: str) -> str:
        """A file name for the student that is theirs alone on any system."""
        return str(self.db.one("SELECT stem FROM students WHERE student = ?", student) or "")

    def saved(self, student: str) -> str:
        """A digest of the student's cells and checks."""
        return str(self.db.one("SELECT digest FROM work WHERE student = ?", student))

    def has_records(self) -> bool:
        return bool(self.db.one("SELECT 1 FROM work WHERE recorded LIMIT 1"))

    def cells(self, student: str) -> tuple[Cell, ...]:
        data = self.db.one("SELECT cells FROM work WHERE student = ?", student)
        return msgspec.json.decode(data or b"[]", type=tuple[Cell, ...])

    def grade(self, student: str, details: bool = True) -> Grade | None:
        rows = self.db.run("SELECT student, exam, result FROM students WHERE student = ?", student)
        return next(self._grades(rows, details), None) if rows else None

    def grades(self, details: bool = True) -> Iterator[Grade]:
        """Everyone, by name, a few at a time. `details` adds the exercises' messages, checks and records."""
        query = "SELECT student, exam, result FROM students WHERE student {} ? ORDER BY student LIMIT ?"
        rows = self.db.run(query.format(">="), "", _BATCH)
        while rows:
            yield from self._grades(rows, details)
            rows = self.db.run(query.format(">"), rows[-1][0], _BATCH)

    def _grades(self, rows: list[Any], details: bool) -> Iterator[Grade]:
        rubrics, current = read_rubrics(self.db), self.setting("exam")
        answers = self.db.run(
            "SELECT student, label, status, points, max_points, digest, mark FROM answers LEFT JOIN marks "
            "USING (student, label) WHERE student BETWEEN ? AND ? ORDER BY student, position",
            *(rows[0][0], rows[-1][0]),
        )
        by_student = {student: list(own) for student, own in groupby(answers, lambda row: row[0])}
        for student, exam, result in rows:
            exercises = [
                apply_mark(
                    label, status, Basis(text, points, most), _mark(mark), rubrics.get(label, Rubric())
                )
                if mark
                else ExerciseGrade(label, status, points, most, points)
                for _, label, status, points, most, text, mark in by_student.get(student, ())
            ]
            if details:
                found = _exercises(
                    self.db.one("SELECT exercises FROM work WHERE student = ?", student) or "[]"
                )
                by_label = {result.label: result for result in found}
                exercises = [_detailed(e, by_label[e.label]) for e in exercises if e.label in by_label]
            yield self._sum_up(_result(result), exercises, outdated=exam != current)

    def _sum_up(self, result: Result, exercises: list[ExerciseGrade], outdated: bool) -> Grade:
        flags = [*result.flags, *(f"{e.label}: {e.stale}" for e in exercises if e.stale)]
        known = [e.points for e in exercises if e.points is not None]
        so_far = total(known) if known or result.status == "graded" else None
        points = so_far if len(known) == len(exercises) else None
        if outdated and result.status == "graded":
            flags.append("Graded with an earlier version of the exam. Grade this paper again.")
            paper = self.paper(result.student)
            if {e.label: e.options.points for e in paper.exercises} != {
                e.label: e.max_points for e in exercises
            }:
                points = None
        penalty = result.late.penalty if result.late else 0
        return Grade(
            student=result.student,
            status=result.status,
            points=points,
            max_points=total([e.max_points for e in exercises]),
            points_so_far=so_far,
            final_points=points and total([points * (1 - penalty)]),
            late=result.late,
            flags=tuple(flags),
            identity=result.identity,
            seconds=result.seconds,
            peak_memory=result.peak_memory,
            exercises=tuple(exercises),
        )


def _detailed(grade: ExerciseGrade, r: ExerciseResult) -> ExerciseGrade:
    return replace(grade, message=r.message, hint=r.hint, checks=r.checks, records=r.records, flags=r.flags)


def read_results(folder: Path | str) -> list[Grade]:
    """Every student's final result, with manual marks applied."""
    with Gradebook(folder) as book:
        return list(book.grades())
