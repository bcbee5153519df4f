import shutil

import pytest
from exams import Course, chunk

import examc
from examc.build import notebook_bytes


def r(header, body):
    return chunk(header, body, "r")


TUTORIAL = (
    "---\ntitle: Sums\noutput: learnr::tutorial\n---\n\n"
    + r("setup, include=FALSE", "library(learnr)\nstep <- 2\ntutorial_options(exercise.timelimit = 20)")
    + r("start", "x <- 1")
    + r('total-setup, exercise.setup="start"', "y <- x + step")
    + r("total, exercise=TRUE, exercise.lines=8", "x + ___")
    + r("total-hint-1", "secret hint")
    + r("total-solution", "x + y # secret")
    + r(
        "total-check", 'grade_this({\n  if (.result == 3) fail("Add both.")\n  pass_if_equal(4)\n  fail()\n})'
    )
    + r("same, exercise=TRUE", "")
    + r("same-solution", "rev(1:3) # secret")
    + r("same-check", "grade_this_code()")
    + r("free, exercise=TRUE", "")
    + r("free-check", "my_own_checker(secret)")
    + r(
        "ask, echo=FALSE",
        'quiz(\n  question("Even?", answer("1", message = "A secret (no)."), answer("2", correct = TRUE)),\n'
        '  question_text("Name, it", answer("two", correct = TRUE)),\n  question(paste("secret"))\n)',
    )
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learnr")
    (folder / "sums.Rmd").write_text(TUTORIAL)
    report = examc.import_exam(folder / "sums.Rmd", folder / "exam.md")
    assert not report.faults
    (folder / "notes").write_text("\n".join(map(str, report.notes)))
    return folder


def test_chunks_are_linked_by_name_and_what_is_left_is_listed(folder):
    exam = examc.read_exam(folder / "exam.md")
    total, _, free, even, name = exam.exercises
    assert (exam.title, exam.language) == ("Sums", "r")
    assert (total.options.lines, total.options.timelimit, total.options.isolated) == (8, 20, True)
    assert total.setup.source == "x <- 1\n\ny <- x + step"
    assert free.check is None
    assert [(item.text, item.correct) for item in even.question.items] == [("1", False), ("2", True)]
    assert name.question.items[0].text == "two"
    shown = notebook_bytes(exam)
    assert b"secret" not in shown
    assert b"learnr" not in shown
    notes = (folder / "notes").read_text()
    assert all(note in notes for note in ("total-hint-1", "a person marks", "without running R"))


@pytest.mark.skipif(not shutil.which("R"), reason="R is not installed")
def test_gradethis_checks_keep_their_verdicts(folder):
    course = Course(folder / "course", (folder / "exam.md").read_text())
    course.submit("right", {"total": "y + x", "same": "rev( 1:3 )"})
    course.submit("wrong", {"total": "y", "same": "3:1"})
    results = course.grade()
    assert [[results[s][x].points for x in ("total", "same")] for s in ("right", "wrong")] == [[1, 1], [0, 0]]
    assert "Add both." in results["wrong"]["total"].checks[0].message
