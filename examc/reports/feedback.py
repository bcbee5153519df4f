"""A student's feedback page."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from jinja2 import Template
from msgspec.structs import replace

from examc.gradebook import ExerciseGrade, Grade
from examc.model.exam import Exam, Exercise, Given
from examc.model.result import Cell, CheckResult
from examc.reports.pages import environment


@cache
def _template() -> Template:
    return environment().get_template("feedback.html")


def hints_only(grade: ExerciseGrade) -> ExerciseGrade:
    """Built from nothing, so that a field added later is hidden until someone decides to show it."""
    checks = tuple(CheckResult(check.passed, check.hint, lines=check.lines) for check in grade.checks)
    shown = ExerciseGrade(grade.label, grade.status, grade.points, grade.max_points, grade.auto_points)
    return replace(shown, marked=grade.marked, comment=grade.comment, message=grade.hint, checks=checks)


def feedback_page(paper: Exam, grade: Grade, cells: Sequence[Cell], full: bool) -> str:
    """Without `full`, nothing of the checks, the rubric or the solution is on the page.

    Nor is the student's answer, beyond the lines at fault: a right answer is a solution.
    """
    by_part = defaultdict(list)
    for cell in cells:
        by_part[cell.part].append(cell)
    grades = {e.label: e if full else hints_only(e) for e in grade.exercises}
    # Someone who handed in nothing may yet sit the exam.
    sat = grade.status == "graded"
    kinds = {Exercise: "exercise", Given: "given"}
    return _template().render(
        paper=paper,
        parts=[(kinds.get(type(part), "prose"), part) for part in paper.parts],
        grade=grade,
        grades=grades,
        cells=by_part,
        sat=sat,
        full=full,
    )
