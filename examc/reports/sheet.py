"""Manual marks out to a spreadsheet, and back in."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from examc.gradebook import Gradebook, Mark, Marking
from examc.gradebook.answers import answer_cells, digest
from examc.gradebook.grades import number, read_points
from examc.gradebook.marking import Answer
from examc.model.problems import ExamcError, InputError, Place, Problem
from examc.reports.files import replacing
from examc.reports.pages import clip
from examc.reports.tables import as_cell, from_cell, write_rows
from examc.roster import read_table

_HEADER = ("student", "exercise", "answer", "auto_points", "max_points", "points", "comment", "revision")


def _shown(answer: Answer) -> tuple[float | None, str]:
    return answer.grade.points if answer.grade.marked else None, answer.mark.comment


def _seal(points: float | None, comment: str) -> str:
    """Equal for a row that has only been through a spreadsheet, and not been edited."""
    return digest(number(points), unicodedata.normalize("NFC", comment).split())[:8]


def write_sheet(book: Gradebook, path: Path | str, labels: Sequence[str] = ()) -> int:
    """Every answer to `labels` or, without any, those that a person marks. Returns how many."""
    known = [exercise.label for exercise in book.bundle.exam.exercises]
    if unknown := [label for label in labels if label not in known]:
        raise ExamcError(f"The exam has no exercise {unknown[0]!r}. It has {', '.join(known)}.")
    if Path(path).exists():
        raise ExamcError(f"{path}: this file exists, and may hold marks. Remove it, or choose another name.")
    count = 0

    def rows() -> Iterator[Sequence[str]]:
        nonlocal count
        yield _HEADER
        for label in dict.fromkeys(labels or known):
            for answer in Marking(book).answers(label):
                if labels or answer.waiting or answer.mark.version:
                    count += 1
                    yield _row(book, label, answer)

    with replacing(Path(path)) as file:
        write_rows(file, rows())
    return count


def _row(book: Gradebook, label: str, answer: Answer) -> list[str]:
    exercise = next((e for e in book.paper(answer.student).exercises if e.label == label), None)
    cells = answer_cells(exercise, book.cells(answer.student)) if exercise else []
    text = clip("\n".join(cell.source.strip() for cell in cells)).replace("\0", "")
    points, comment = _shown(answer)
    numbers = map(number, (answer.basis.points, answer.basis.max_points, points))
    revision = f"{answer.revision}-{_seal(points, comment)}"
    return [*map(as_cell, (answer.student, label, text)), *numbers, as_cell(comment), revision]


def read_sheet(book: Gradebook, path: Path | str, marker: str = "", overwrite: bool = False) -> int:
    """Take in the edited rows, all or none. Returns how many marks changed."""
    table = read_table(path, ("student", "exercise"))
    columns = [table.column(*names) for names in (["student"], ["exercise", "label"], ["points", "mark"])]
    if None in columns:
        fix = "`examc marks RESULTS --out marks.csv` writes a sheet to fill in."
        cause = "A sheet of marks needs the columns student, exercise and points."
        raise InputError([Problem(Place(table.file, table.line), cause, fix)])
    comments, revisions = table.column("comment", "comments"), table.column("revision")
    marking, problems, changed = Marking(book, f"{marker} ({Path(path).name})".strip()), [], 0
    with book.db.transaction():
        answers = _Answers(marking, [exercise.label for exercise in book.bundle.exam.exercises])
        for row in table.rows:
            student, label, points = (from_cell(row.text(at)) for at in columns)
            comment = None if comments is None else re.sub(r"\r\n?", "\n", from_cell(row.text(comments)))
            try:
                answer = answers.take(student, label, row.line)
                mark = _edit(answer, points, comment, row.text(revisions).lower(), overwrite)
                if mark:
                    marking.decide(answer.grade.label, {answer.student: answer.revision}, mark)
                    changed += 1
            except ExamcError as error:
                problems.append(Problem(Place(table.file, row.line), str(error)))
        if problems:
            raise InputError([*problems, Problem(Place(table.file), "No marks were changed.")])
    return changed


def _edit(answer: Answer, typed: str, comment: str | None, revision: str, overwrite: bool) -> Mark | None:
    old_points, old_comment = _shown(answer)
    points = read_points(typed, answer.basis.max_points)
    seen, _, seal = revision.partition("-")
    # A sheet of one's own making has no revisions. There a blank says nothing, and doesn't clear a mark.
    if not revision:
        points, comment = old_points if points is None else points, comment or None
    comment = old_comment if comment is None else comment
    if _seal(points, comment) in (seal, _seal(old_points, old_comment)):
        return None
    same_points = number(points) == number(old_points)
    replaces = (old_points is not None and not same_points) or old_comment not in ("", comment)
    if not overwrite and (seen != answer.revision if revision else replaces):
        raise ExamcError(
            f"{answer.student}'s {answer.grade.label} has been marked or regraded apart from this sheet "
            f"(points now: {number(answer.grade.points) or 'none'}). Remove the row, or use --overwrite."
        )
    if same_points:
        return replace(answer.mark, comment=comment)
    return Mark(points, () if points is None else answer.mark.items, comment)


class _Answers:
    """Finds the answer that a row names, in any letter case that leaves no doubt."""

    def __init__(self, marking: Marking, labels: list[str]) -> None:
        self._lines: dict[tuple[str, str], int] = {}
        self._folded: dict[tuple[str, ...], list[Answer]] = {}
        for label in labels:
            for answer in marking.answers(label):
                self._folded.setdefault(self._key(answer.student, label), []).append(answer)

    @staticmethod
    def _key(*names: str) -> tuple[str, ...]:
        return tuple(" ".join(unicodedata.normalize("NFC", name).casefold().split()) for name in names)

    def take(self, student: str, label: str, line: int) -> Answer:
        found = self._folded.get(self._key(student, label), [])
        found = [a for a in found if (a.student, a.grade.label) == (student, label)] or found
        if len(found) != 1:
            raise ExamcError(
                f"There is no one answer by {student[:60]!r} to {label[:60]!r}. "
                "Spell both as grades.csv does, with any leading zeros."
            )
        first = self._lines.setdefault((found[0].student, found[0].grade.label), line)
        if first != line:
            raise ExamcError(f"{student}'s {label} is also on line {first}. Keep one row.")
        return found[0]
