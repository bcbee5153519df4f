"""The results in each format that `examc export` offers."""

from pathlib import Path
from typing import BinaryIO

import msgspec

from examc.gradebook import Gradebook
from examc.model.problems import ExamcError
from examc.reports.files import replacing
from examc.reports.tables import long_table, wide_table, write_rows

FORMATS = ("json", "csv", "long", "canvas", "moodle", "blackboard", "brightspace", "feedback", "notebooks")


def _write_json(book: Gradebook, file: BinaryIO) -> None:
    file.write(b'{"students": [')
    for position, grade in enumerate(book.grades()):
        plain = msgspec.to_builtins(grade)
        for exercise in plain["exercises"]:
            exercise["checks"] = [{"message": "", **check} for check in exercise["checks"]]
        file.write(b",\n" if position else b"\n")
        file.write(msgspec.json.encode(plain))
    file.write(b"\n]}\n")


def _write(
    book: Gradebook, format: str, file: BinaryIO, roster: Path | str | None, column: str | None
) -> list[str]:
    if format == "json":
        _write_json(book, file)
    elif format in ("csv", "long"):
        write_rows(file, wide_table(book) if format == "csv" else long_table(book))
    elif format in ("feedback", "notebooks"):
        from examc.reports.archives import write_archive

        write_archive(book, format, file)
    elif roster:
        from examc.reports.lms import fill_gradebook

        return fill_gradebook(book, format, roster, column, file)
    return []


def export_results(
    folder: Path | str,
    format: str,
    output: Path | str | BinaryIO,
    *,
    roster: Path | str | None = None,
    column: str | None = None,
) -> list[str]:
    """Write the results to a path or a binary stream, and return the warnings that a person should read.

    An LMS format needs `roster`, the gradebook exported from it. `column` names the one to fill in.
    """
    if format not in FORMATS:
        raise ExamcError(f"There is no format {format!r}. Use one of {', '.join(FORMATS)}.")
    for_lms = format in ("canvas", "moodle", "blackboard", "brightspace")
    if for_lms and not roster:
        raise ExamcError(
            f"Export the gradebook from {format.title()} as CSV, and name that file with --roster."
        )
    if not for_lms and (roster or column):
        raise ExamcError("--roster and --column go with an LMS's format, such as --format canvas.")
    with Gradebook(folder) as book:
        if not isinstance(output, Path | str):
            return _write(book, format, output, roster, column)
        with replacing(Path(output)) as file:
            return _write(book, format, file, roster, column)
