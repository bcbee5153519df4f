"""Each student's variant, made once and then checked for a key that chance has spoilt."""

from collections.abc import Sequence
from pathlib import Path

from examc.bundle import Variant, make_paper
from examc.model.exam import Exam, Exercise
from examc.model.numbers import readings
from examc.model.problems import InputError, Problem
from examc.model.question import Choice, Number


def make_variants(exam: Exam, folder: Path, students: Sequence[str]) -> dict[str, bytes]:
    if not exam.providers:
        return dict.fromkeys(students, Variant().packed())
    from examc.build.providers import run_providers

    variants = {}
    problems: dict[str, Problem] = {}
    for student, variant in run_providers(exam, folder, students):
        variants[student] = variant.packed()
        for exercise in make_paper(exam, student, variant).exercises:
            if fault := _fault(exercise):
                cause = f"{f'For {student}' if student else 'In this variant'}, {fault}."
                problem = Problem(exercise.starter.place, cause, "Make the data provider avoid such values.")
                problems.setdefault(exercise.label, problem)
    if problems:
        raise InputError(problems.values())
    return variants


def _fault(exercise: Exercise) -> str:
    question = exercise.question
    if isinstance(question, Number):
        unfit = [item.text for item in question.items if len(readings(item.text)) != 1]
        return f"the key `{unfit[0]}` isn't a number" if unfit else ""
    if not isinstance(question, Choice):
        return ""
    right = [item.text for item in question.items if item.correct]
    if not right or (len(right) > 1 and not question.multiple):
        return f"{len(right)} options are right"
    twins = [item.text for item in question.items if not item.correct and item.text in right]
    return f"`{twins[0]}` is both a right and a wrong option" if twins else ""
