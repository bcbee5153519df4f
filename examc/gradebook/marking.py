"""A marker's decisions. Each names the state that it was made on, and is refused if that has changed."""

import getpass
import math
from datetime import UTC, datetime

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from examc.gradebook.answers import digest
from examc.gradebook.book import Gradebook
from examc.gradebook.grades import Basis, ExerciseGrade, Item, Mark, Rubric, apply_mark, number
from examc.gradebook.rubrics import choose_start, read_rubrics
from examc.model.problems import ExamcError

LONGEST_COMMENT = 10_000
_mark = msgspec.json.Decoder(Mark).decode


class Conflict(ExamcError):
    """Someone else, or a regrade, got there first."""


class Answer(Struct, frozen=True):
    """One student's answer to an exercise, as a marker needs it. Those with one `alike` form a group."""

    student: str
    alike: str
    readable: bool
    basis: Basis
    mark: Mark
    grade: ExerciseGrade

    @property
    def revision(self) -> str:
        # The letter keeps a spreadsheet from reading it as a number.
        return "r" + digest(self.student, self.basis, self.mark.version)[:10]

    @property
    def waiting(self) -> bool:
        return (self.readable and self.grade.points is None) or bool(self.grade.stale)


class Marking:
    def __init__(self, book: Gradebook, marker: str = "") -> None:
        self._db = book.db
        self._marker = marker

    def rubric(self, label: str) -> Rubric:
        return read_rubrics(self._db).get(label, Rubric())

    def answers(self, label: str, student: str | None = None) -> list[Answer]:
        rubric = self.rubric(label)
        rows = self._db.run(
            "SELECT student, alike, students.status, answers.status, digest, points, max_points, mark "
            "FROM answers JOIN students USING (student) LEFT JOIN marks USING (student, label) "
            + ("WHERE label = ? ORDER BY student" if student is None else "WHERE label = ? AND student = ?"),
            *([label] if student is None else [label, student]),
        )
        answers = []
        for name, alike, paper, status, text, points, most, stored in rows:
            basis, mark = Basis(text, points, most), _mark(stored) if stored else Mark()
            grade = apply_mark(label, status, basis, mark, rubric)
            answers.append(Answer(name, alike, paper == "graded", basis, mark, grade))
        return answers

    def decide(self, label: str, revisions: dict[str, str], mark: Mark) -> None:
        """Give one mark to these students, all or none. `revisions` are those of their answers as seen."""
        with self._db.transaction():
            items = {item.id: item for item in self.rubric(label).items}
            if not items.keys() >= set(mark.items):
                raise Conflict("A rubric item has been removed since you opened this.")
            if len(mark.comment) > LONGEST_COMMENT:
                raise ExamcError(f"A comment can have at most {LONGEST_COMMENT:,} characters.")
            mark = replace(mark, items=tuple(sorted(set(mark.items))))
            change = _describe(mark, items)
            only = next(iter(revisions)) if len(revisions) == 1 else None
            answers = {answer.student: answer for answer in self.answers(label, only)}
            for student, revision in revisions.items():
                answer = answers.get(student)
                if not answer or answer.revision != revision:
                    raise Conflict("This answer was marked or regraded elsewhere since you opened it.")
                if mark.points is not None and not 0 <= mark.points <= answer.basis.max_points:
                    raise ExamcError(f"Points must be from 0 to {number(answer.basis.max_points)}.")
                stored = replace(mark, version=answer.mark.version, basis=answer.basis)
                if stored != answer.mark:
                    stored = replace(stored, version=stored.version + 1)
                    self._db.run(
                        "REPLACE INTO marks VALUES (?, ?, ?)", student, label, msgspec.json.encode(stored)
                    )
                    self._record(student, label, change)

    def add_item(self, label: str, text: str, points: float) -> int:
        _check_item(text, points)
        with self._db.transaction():
            choose_start(self._db, label, [points])
            self._db.run("INSERT INTO rubric (label, text, points) VALUES (?, ?, ?)", label, text, points)
            item = int(self._db.one("SELECT last_insert_rowid()"))
            self._record(None, label, f"Added to the rubric: {text} ({points:+g})")
            return item

    def edit_item(self, label: str, item: Item, remove: bool = False) -> None:
        """Change an item for everyone who has it. `item.version` is the version that was seen."""
        _check_item(item.text, item.points)
        with self._db.transaction():
            old = next((known for known in self.rubric(label).items if known.id == item.id), None)
            if not old or old.version != item.version:
                raise Conflict("This rubric item was changed elsewhere since you opened it.")
            query = "UPDATE rubric SET text = ?, points = ?, removed = ?, version = version + 1 WHERE id = ?"
            self._db.run(query, item.text, item.points, remove, item.id)
            outcome = "was removed" if remove else f"became {item.text} ({item.points:+g})"
            self._record(None, label, f"Rubric item {old.text} ({old.points:+g}) {outcome}")

    def set_start(self, label: str, from_full: bool) -> None:
        with self._db.transaction():
            self._db.run("REPLACE INTO rubric_starts VALUES (?, ?)", label, from_full)
            self._record(None, label, f"The rubric starts from {'full marks' if from_full else 'zero'}")

    def history(self, label: str, student: str) -> list[tuple[str, str, str]]:
        """When, who and what, latest first: this answer's marks, and changes to the exercise's rubric."""
        query = "SELECT id, at, marker, change FROM history WHERE label = ? AND student IS ?"
        rows = self._db.run(query, label, student) + self._db.run(query, label, None)
        return [(at, marker, change) for _, at, marker, change in sorted(rows, reverse=True)]

    def orphans(self) -> dict[str, int]:
        """How many manual marks each exercise had, of those that have left the students' papers."""
        return dict(
            self._db.run(
                "SELECT label, count(*) FROM marks JOIN students USING (student) LEFT JOIN answers "
                "USING (student, label) WHERE position IS NULL GROUP BY label"
            )
        )

    def _record(self, student: str | None, label: str, change: str) -> None:
        at = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
        self._db.run(
            "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?)", student, label, at, self._marker, change
        )


def this_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return ""


def _check_item(text: str, points: float) -> None:
    if not text.strip() or len(text) > LONGEST_COMMENT or not math.isfinite(points):
        raise ExamcError("A rubric item needs a short text and a number of points.")


def _describe(mark: Mark, items: dict[int, Item]) -> str:
    parts = [f"{items[item].text} ({items[item].points:+g})" for item in mark.items]
    if mark.points is not None:
        parts.append(f"Points: {number(mark.points)}")
    if mark.comment:
        parts.append(f"Comment: {mark.comment}")
    return "; ".join(parts) or "Cleared"
