"""Grades a module's CASES in one run. Each is a dict: `check`, `solution`, `setup`, and lists of answers.

Answers under `right` must earn full marks, those under `wrong` must not, and those under `faulty` must be a
`check_error`. A wrong or faulty one may be a pair, with text that its message must hold.
"""

import pytest
from exams import Course, exercise


def _answers(case):
    for verdict in ("right", "wrong", "faulty"):
        for answer in case.get(verdict, ()):
            yield (verdict, *(answer if isinstance(answer, tuple) else (answer, "")))


def pytest_generate_tests(metafunc):
    if "case" in metafunc.fixturenames:
        metafunc.parametrize("case", metafunc.module.CASES)


@pytest.fixture(scope="module")
def marks(request, tmp_path_factory):
    """The results of each case's answers, in order."""
    cases = request.module.CASES
    source = "".join(
        exercise(
            label,
            options="exercise.isolated=True" + case.get("options", ""),
            language=getattr(request.module, "LANGUAGE", "python"),
            **{role: case.get(role) for role in ("setup", "solution", "check")},
        )
        for label, case in cases.items()
    )
    course = Course(tmp_path_factory.mktemp("chains"), source)
    answers = {label: [answer for _, answer, _ in _answers(case)] for label, case in cases.items()}
    for n in range(max(map(len, answers.values()))):
        course.submit(f"s{n}", {label: texts[n] for label, texts in answers.items() if n < len(texts)})
    results = course.grade()
    return {label: [results[f"s{n}"][label] for n in range(len(texts))] for label, texts in answers.items()}


@pytest.fixture
def mistakes(request, marks, case):
    """The answers to one case that didn't get their verdict."""
    found = []
    for (verdict, answer, said), mark in zip(_answers(request.module.CASES[case]), marks[case], strict=True):
        got = {"correct": "right", "check_error": "faulty"}.get(mark.status, "wrong")
        told = "\n".join([mark.message, *(check.message for check in mark.checks)])
        if got != verdict or said not in told or " failed with " in mark.message:
            found.append(f"{answer!r} should be {verdict}, but is {mark.status}: {told}")
    return found
