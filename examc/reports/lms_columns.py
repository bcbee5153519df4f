"""Which column of an LMS's gradebook is the exam's, and what it is out of."""

import re
import unicodedata

from msgspec import Struct
from msgspec.structs import replace

from examc.gradebook.grades import number
from examc.model.numbers import readings
from examc.model.problems import InputError, Place, Problem
from examc.roster import Row, Table

# The columns that tell each LMS's file, and the headers of those that take marks.
_SIGNS = {
    "canvas": ("sis login id", "sis user id", "section"),
    "moodle": ("identifier", "email address", "id number"),
    "blackboard": ("username",),
    "brightspace": ("end-of-line indicator", "orgdefinedid"),
}
_HEADERS = {
    "canvas": r"(?P<title>.*?) ?\(\d+\)",
    "moodle": r"(?!.*\btotal ?\(real\)$)(?:(?:assignment|quiz): ?)?(?P<title>.*?) ?\(real\)",
    "blackboard": r"(?P<title>.*) \[total pts: ?(?P<most>[\d.,]+) ?(?P<shown>[^\]]*)\] ?\|\d+",
    "brightspace": r"(?P<title>.*) points grade(?: ?<(?:.*max ?points:? ?(?P<most>[\d.,]+))?.*>)?",
}


class Column(Struct, frozen=True):
    at: int
    out_of: float | None
    decimal: str


def _refusal(table: Table, cause: str, fix: str, line: int = 0) -> InputError:
    return InputError([Problem(Place(table.file, line or table.line), cause, fix)])


def _key(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def find_column(table: Table, lms: str, name: str | None, title: str, worth: float) -> tuple[Table, Column]:
    """The table has gained a column if it had none for marks."""
    if table.column(*_SIGNS[lms]) is None:
        raise _refusal(
            table,
            f"This isn't a gradebook from {lms.title()}: it has no {_SIGNS[lms][0]!r} column.",
            "Check --format, and export the file in English.",
        )
    headers = [" ".join(unicodedata.normalize("NFKC", header).split()) for header in table.header]
    found = {at: m for at, header in enumerate(headers) if (m := re.fullmatch(_HEADERS[lms], header, re.I))}
    is_worksheet = lms == "moodle" and None not in (table.column("identifier"), table.column("grade"))
    if is_worksheet and not name:
        name = "grade"
    wanted = _key(name or title)
    fits = [at for at, header in enumerate(headers) if _key(header) == wanted]
    fits = fits or [at for at, match in found.items() if _key(match["title"]) == wanted]
    # A lone column under another name is the exam's only if it holds no marks that would be overwritten.
    if not fits and not name and len(found) == 1:
        fits = [at for at in found if not any(readings(row.text(at)) for row in _students(table, lms))]
    if not fits and not found and lms != "blackboard":
        return _with_column(table, lms, name or title, worth)
    if len(fits) != 1:
        choices = ", ".join(f'"{headers[at]}"' for at in fits or found)
        raise _refusal(
            table,
            f'{"Several columns are" if fits else "No column for marks is"} called "{name or title}".',
            f"Name one with --column: {choices}." if choices else "Create it in the LMS, and export again.",
        )
    at = fits[0]
    facts = found[at].groupdict() if at in found else {}
    if (facts.get("shown") or "score").casefold() != "score":
        cause = f'"{headers[at]}" doesn\'t show points.'
        raise _refusal(table, cause, "Set its primary display to Score, and export again.")
    most, line = facts.get("most") or "", table.line
    if (
        row := _points_row(table)
        if lms == "canvas"
        else table.rows[0]
        if is_worksheet and table.rows
        else None
    ):
        most, line = row.text(at if lms == "canvas" else table.column("maximum grade")), row.line
    # Blackboard groups thousands with commas.
    values = readings(most)[-1:] if lms == "blackboard" else readings(most)
    if most and len(values) != 1:
        cause = f'"{headers[at]}" is out of {most!r}, which is not plainly a number of points.'
        raise _refusal(
            table, cause, "Choose a column that takes points, or write the number like 1000.", line
        )
    commas = any(re.fullmatch(r"\d+,\d\d?", text) for text in [most, *(row.text(at) for row in table.rows)])
    return table, Column(at, float(values[0]) if values else None, "," if commas else ".")


def _points_row(table: Table) -> Row | None:
    return next(
        (row for row in table.rows if _key(row.text(table.column("student"))) == "pointspossible"), None
    )


def _students(table: Table, lms: str) -> list[Row]:
    points = _points_row(table) if lms == "canvas" else None
    return [row for row in table.rows if row is not points]


def _with_column(table: Table, lms: str, title: str, worth: float) -> tuple[Table, Column]:
    end = table.column("end-of-line indicator", "current score")
    at, points = len(table.header) if end is None else end, _points_row(table)
    heading = f"{title} Points Grade" if lms == "brightspace" else title
    rows = tuple(
        Row(row.line, (*row.cells[:at], number(worth) if row is points else "", *row.cells[at:]))
        for row in table.rows
    )
    header = (*table.header[:at], heading, *table.header[at:])
    return replace(table, header=header, rows=rows), Column(at, worth if points else None, ".")
