"""A student's marks in Gradescope's format. All of it is plain text, since students wrote some."""

from typing import Any

from examc.bundle import Bundle
from examc.gradebook import ExerciseGrade, Grade
from examc.gradescope.settings import Settings
from examc.model.exam import Exercise
from examc.reports.feedback import hints_only

_WHEN = {
    "visible": "Your marks are below. They are provisional until your instructor publishes them.",
    "after_due_date": "Your marks will be shown after the due date.",
    "after_published": "Your marks will be shown when your instructor publishes them.",
    "hidden": "Your marks are not shown here.",
}


def results_of(bundle: Bundle, grade: Grade, settings: Settings) -> dict[str, Any]:
    results: dict[str, Any] = {
        "output_format": "text",
        "stdout_visibility": "hidden",
        "visibility": "visible",
    }
    faults = [f"{e.label}: {e.message}" for e in grade.exercises if e.status == "check_error"]
    results["extra_data"] = {"for_the_marker": [*grade.flags, *faults]}
    if grade.status != "graded":
        # Shown at once, while there may still be time to hand in again.
        cause = "\n".join(grade.flags) or "No file was handed in."
        return results | {"score": 0, "output": f"Your work could not be graded.\n{cause}", "tests": []}
    exercises = {exercise.label: exercise for exercise in bundle.paper(grade.student).exercises}
    full = settings.feedback == "full"
    tests = [
        _test(exercises[e.label], e, full) | {"visibility": settings.visibility} for e in grade.exercises
    ]
    score = grade.points_so_far or 0
    if grade.late and grade.late.penalty:
        penalty = round(score * grade.late.penalty, 4)
        late = {"name": "Late penalty", "score": -penalty, "max_score": 0, "output": grade.late.note}
        tests.append(late | {"status": "failed", "visibility": settings.visibility})
        score -= penalty
    lines = ["Your work was read.", _WHEN[settings.visibility]]
    if blank := [e.label for e in grade.exercises if e.status == "unanswered"]:
        lines.append(f"No answer was found to: {', '.join(blank)}.")
    if faults and settings.visibility == "visible":
        lines.append("Some exercises could not be checked, through no fault of yours. Tell your instructor.")
    return results | {"score": round(score, 4), "output": "\n".join(lines), "tests": tests}


def _test(exercise: Exercise, grade: ExerciseGrade, full: bool) -> dict[str, Any]:
    shown = grade if full else hints_only(grade)
    test: dict[str, Any] = {"name": grade.label, "output_format": "text"}
    if grade.status == "check_error":
        return test | {"output": "This could not be checked, so its points are not in the score yet."}
    if grade.points is None:
        return test | {"output": f"A person marks this, out of {grade.max_points:g}."}
    lines = list(
        dict.fromkeys(filter(None, [shown.message, *(c.message for c in shown.checks if not c.passed)]))
    )
    if shown.checks:
        lines.insert(
            0, f"Checks passed: {sum(check.passed for check in shown.checks)} of {len(shown.checks)}."
        )
    if full and exercise.solution and grade.status != "correct":
        lines.append(f"\nA solution:\n{exercise.solution.source}")
    status = "passed" if grade.status == "correct" else "failed"
    return test | {
        "score": grade.points,
        "max_score": grade.max_points,
        "status": status,
        "output": "\n".join(lines),
    }
