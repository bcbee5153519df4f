"""Fills in one column of the gradebook that an LMS exported, and changes nothing else in it."""

import codecs
import re
from collections import defaultdict
from pathlib import Path
from typing import BinaryIO

from examc.gradebook import Grade, Gradebook
from examc.gradebook.grades import number
from examc.reports.lms_columns import find_column
from examc.reports.summary import listed
from examc.reports.tables import write_rows
from examc.roster import Roster, read_roster, read_table

_EXCUSED = ("ex", "excused", "exempt")
_MOST_NAMED = 1000


def fill_gradebook(
    book: Gradebook, lms: str, path: Path | str, file: BinaryIO, name: str | None, scale: bool
) -> list[str]:
    """Returns what was done, and who was left out."""
    grades = list(book.grades(details=False))
    worth = max((grade.max_points for grade in grades), default=0)
    exported = read_table(path)
    table, column = find_column(exported, lms, name, book.bundle.exam.title, worth)
    roster = read_roster(path)
    notes: dict[str, list[str]] = defaultdict(list)
    by_line = _match(roster, grades, notes)
    out_of = column.out_of if scale and column.out_of and worth and column.out_of != worth else None
    rows, filled = [list(table.header)], 0
    for row in table.rows:
        rows.append(list(row.cells))
        if not (grade := by_line.get(row.line)):
            continue
        if grade.final_points is None:
            reason = "not fully marked" if grade.status == "graded" else grade.status
            notes[f"Left as they were, because {reason}"].append(grade.student)
        elif row.text(column.at).casefold() in _EXCUSED:
            notes["Left as they were, because excused"].append(grade.student)
        else:
            points = number(grade.final_points * (out_of / worth if out_of else 1))
            rows[-1][column.at] = points.replace(".", column.decimal)
            filled += 1
            if grade.final_points != grade.points:
                notes["A late penalty was taken off (turn off the LMS's own)"].append(grade.student)
            if any(exercise.stale for exercise in grade.exercises):
                notes["Filled in with a manual mark that a regrade has put in doubt"].append(grade.student)
            elif grade.flags:
                notes["Filled in, but flagged for a look"].append(grade.student)
    with Path(path).open("rb") as original:
        opening = original.read(4)
    encoding = "utf-8-sig" if opening.startswith(codecs.BOM_UTF8) else "utf-8"
    write_rows(file, rows, table.delimiter, encoding, quote_all=lms == "blackboard")
    heading = re.sub(r"\s+", " ", table.header[column.at]).strip()
    lines = [f'Filled in "{heading}" for {filled} of {len(roster)} students.']
    if table.header != exported.header:
        lines.append("That column is new, because the file had none for marks.")
    if out_of:
        lines.append(
            f"Scaled from {number(worth)} points to its {number(out_of)}. --no-scale leaves them be."
        )
    elif column.out_of is None:
        lines.append(f"The marks are out of {number(worth)}. Check that the LMS's item is too.")
    return lines + [f"{note}: {listed(names, _MOST_NAMED)}." for note, names in notes.items()]


def _match(roster: Roster, grades: list[Grade], notes: dict[str, list[str]]) -> dict[int, Grade]:
    claims: dict[int, list[Grade]] = defaultdict(list)
    for grade in grades:
        if entry := roster.find(grade.student, grade.identity):
            claims[entry.line].append(grade)
        else:
            notes["Not matched to a row of the LMS's file"].append(grade.student)
    matched = {}
    for entry in roster:
        found = claims[entry.line]
        found = [grade for grade in found if grade.status != "missing" or grade.points is not None] or found[
            :1
        ]
        if len(found) == 1:
            matched[entry.line] = found[0]
        elif found:
            notes["Left out, because several fit one row"] += [grade.student for grade in found]
        else:
            notes["In the LMS's file, but not in the results"].append(entry.student)
    return matched
