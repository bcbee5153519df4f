"""The results as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from examc.gradebook import Grade, Gradebook
from examc.gradebook.grades import number

Value = bool | int | float | str | None
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_IDENTITY = ("name", "username", "email", "number", "lms_id")
_LATE = ("late_penalty", "final_points", "late_note")
_TOTALS = ("points", "max_points")
_RUN = ("status", "seconds", "peak_memory_mb", "flags")


def as_cell(value: Value) -> str:
    """Text that a spreadsheet would run as a formula gets a quote in front."""
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value)


def from_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_rows(
    file: BinaryIO,
    rows: Iterable[Sequence[str]],
    delimiter: str = ",",
    encoding: str = "utf-8-sig",
    quote_all: bool = False,
) -> None:
    """Excel needs the byte order mark to read UTF-8."""
    text = io.TextIOWrapper(file, encoding, newline="")
    csv.writer(
        text, delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    ).writerows(rows)
    text.detach()


def _columns(book: Gradebook) -> tuple[list[str], bool, dict[str, dict[str, None]]]:
    """The identity columns in use, whether anyone was late, and the names recorded by each exercise."""
    records: dict[str, dict[str, None]] = {exercise.label: {} for exercise in book.bundle.exam.exercises}
    identity, late = set[str](), False
    for grade in book.grades(details=book.has_records()):
        identity.update(grade.identity)
        late |= grade.late is not None
        for exercise in grade.exercises:
            records.setdefault(exercise.label, {}).update(dict.fromkeys(exercise.records))
    return [name for name in _IDENTITY if name in identity], late, records


def _late(grade: Grade) -> list[Value]:
    return [
        grade.late.penalty if grade.late else 0,
        grade.final_points,
        grade.late.note if grade.late else "",
    ]


def wide_table(book: Gradebook) -> Iterator[list[str]]:
    """A row for each student, and a column for each exercise and record."""
    identity, late, records = _columns(book)
    recorded = [(label, name) for label, names in records.items() for name in names]
    fixed = {"student", *identity, *_TOTALS, *_LATE, *_RUN}
    labels = [f"{label} (exercise)" if label in fixed else label for label in records]
    header = ["student", *identity, *labels, *_TOTALS, *_LATE * late, *_RUN]
    yield [as_cell(title) for title in header + [f"{label}.{name}" for label, name in recorded]]
    for grade in book.grades(details=bool(recorded)):
        exercises = {exercise.label: exercise for exercise in grade.exercises}
        row: list[Value] = [grade.student, *(grade.identity.get(name) for name in identity)]
        row += [exercises[label].points if label in exercises else None for label in records]
        row += [grade.points, grade.max_points, *_late(grade) * late, grade.status]
        row += [round(grade.seconds, 3), round(grade.peak_memory / 2**20, 1), " | ".join(grade.flags)]
        row += [
            exercises[label].records.get(name) if label in exercises else None for label, name in recorded
        ]
        yield [as_cell(value) for value in row]


def long_table(book: Gradebook) -> Iterator[list[str]]:
    """A row for each student and exercise."""
    recorded = list({name: None for names in _columns(book)[2].values() for name in names})
    header = "student exercise status points max_points auto_points marked checks_passed checks message"
    yield [*header.split(), "rubric", "comment", "flags", *(f"record.{name}" for name in recorded)]
    for grade in book.grades():
        for e in grade.exercises:
            status = e.status if grade.status == "graded" or e.marked else grade.status
            row: list[Value] = [
                grade.student,
                e.label,
                status,
                e.points,
                e.max_points,
                e.auto_points,
                e.marked,
            ]
            row += [sum(check.passed for check in e.checks), len(e.checks), e.message]
            row += [" | ".join(f"{item.text} ({number(item.points)})" for item in e.rubric), e.comment]
            row += [" | ".join(filter(None, [*e.flags, e.stale])), *map(e.records.get, recorded)]
            yield [as_cell(value) for value in row]
