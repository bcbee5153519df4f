"""The results in each format that `examc export` offers."""

from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

import msgspec

from examc.gradebook import Gradebook
from examc.model.problems import ExamcError
from examc.reports.files import replacing
from examc.reports.tables import long_table, wide_table, write_rows

LMS_FORMATS = ("canvas", "moodle", "blackboard", "brightspace")
ZIP_FORMATS = ("feedback", "moodle-feedback", "notebooks")
FORMATS = ("json", "csv", "long", *LMS_FORMATS, *ZIP_FORMATS)


def _write_json(book: Gradebook, file: BinaryIO) -> None:
    file.write(b'{"students": [')
    for position, grade in enumerate(book.grades()):
        plain = msgspec.to_builtins(grade)
        for exercise in plain["exercises"]:
            exercise["checks"] = [{"message": "", **check} for check in exercise["checks"]]
        file.write(b",\n" if position else b"\n")
        file.write(msgspec.json.encode(plain))
    file.write(b"\n]}\n")


def export_results(
    folder: Path | str,
    format: str,
    output: Path | str | BinaryIO,
    *,
    roster: Path | str | None = None,
    column: str | None = None,
    scale: bool = True,
) -> list[str]:
    """Write the results to a path or a binary stream, and return the notes that a person should read.

    An LMS's format needs `roster`, the gradebook exported from it. `column` names the one to fill in, and
    `scale` fits the marks to what that column is out of.
    """
    if format not in FORMATS:
        raise ExamcError(f"There is no format {format!r}. Use one of {', '.join(FORMATS)}.")
    if format in LMS_FORMATS and not roster:
        raise ExamcError(f"Export the gradebook from {format.title()} as CSV, and name it with --roster.")
    if format not in LMS_FORMATS and (roster or column or not scale):
        raise ExamcError("--roster, --column and --no-scale go with an LMS's format, such as canvas.")
    target = replacing(Path(output)) if isinstance(output, Path | str) else nullcontext(output)
    with Gradebook(folder) as book, target as file:
        if roster:
            from examc.reports.lms import fill_gradebook

            return fill_gradebook(book, format, roster, file, column, scale)
        if format in ZIP_FORMATS:
            from examc.reports.archives import write_archive

            return write_archive(book, format, file)
        if format == "json":
            _write_json(book, file)
        else:
            write_rows(file, wide_table(book) if format == "csv" else long_table(book))
        return []
