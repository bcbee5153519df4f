import sqlite3
import subprocess
import sys
from datetime import datetime

import pytest
from gradebook.books import Book, source
from hypothesis import given, settings
from hypothesis import strategies as st

from examc.gradebook import Gradebook, Move, read_results
from examc.gradebook.names import file_stem
from examc.model.problems import ExamcError, MachineError
from examc.model.result import Lateness, Output


@pytest.fixture
def book(tmp_path):
    return Book(tmp_path)


def test_a_total_is_null_until_every_exercise_has_points(book):
    book.save("ann")
    book.absent("bo")
    book.absent("cy", "unreadable")
    ann, bo, cy = read_results(book.folder)
    assert (ann.points, ann.points_so_far, ann.max_points) == (None, 2, 5)
    for grade in (bo, cy):
        assert (grade.points, grade.points_so_far, grade.final_points, grade.max_points) == (
            None,
            None,
            None,
            5,
        )
        assert [e.points for e in grade.exercises] == [None, None]
    book.mark("ann", points=0)
    assert book.book.grade("ann").points == 2


def test_a_late_penalty_is_apart_from_the_marks(book):
    book.save("ann", late=Lateness(datetime(2025, 1, 1), None, 0.1, "Late."))
    book.mark("ann", points=3)
    assert (book.book.grade("ann").points, book.book.grade("ann").final_points) == (5, 4.5)


def test_a_regrade_reports_moves_and_keeps_manual_marks(book):
    assert book.save("ann", share=0) is None
    book.mark("ann", points=2.5, comment="Good")
    assert book.save("ann", share=0) is None
    move = book.save("ann", share=1)
    assert (move, str(move)) == (Move("ann", 2.5, 4.5, ("double",)), "ann: 2.5 -> 4.5 (double)")
    assert (book.exercise("ann").comment, book.book.grade("ann").flags) == ("Good", ())


def test_a_mark_is_flagged_until_confirmed_when_what_it_rests_on_changes(book):
    book.save("ann", share=0)
    book.mark("ann", points=3)
    book.mark("ann", "double", points=2)
    book.save("ann", share=0.5, essay="Another reason.")
    assert book.book.grade("ann").flags == (
        "double: Its automatic points have gone from 0 to 1 since it was marked.",
        "why: The answer has changed since it was marked.",
    )
    book.mark("ann", points=3)
    book.begin(source(points=1))
    book.save("ann", share=0.5, essay="Another reason.")
    assert book.book.grade("ann").flags == ("double: It was marked out of 2, and is now out of 1.",)
    assert book.book.grade("ann").points == 4


def test_marks_wait_for_an_exercise_that_has_left(book):
    book.save("ann")
    book.mark("ann", points=1)
    book.begin(source(essay="because"))
    book.save("ann")
    assert book.book.grade("ann").points_so_far == 2
    assert "why has left the exam" in book.publisher.finish()
    book.begin(source())
    book.save("ann")
    assert book.book.grade("ann").points == 3


def test_students_absent_from_a_later_run_are_kept(book):
    for student in ("ann", "bo"):
        book.save(student)
        book.mark(student, points=1)
    book.begin(source() + "\nGood luck.\n")
    book.book.keep(["bo"])
    assert book.absent("ann") is None
    ann, bo = book.book.grades()
    assert (ann.status, ann.points, book.book.left_over(), bo.flags) == ("graded", 3, ["ann"], ())
    assert "earlier version" in ann.flags[0]
    book.begin(source(points=4))
    assert book.book.grade("ann").points is None


def test_a_dropped_students_marks_return_with_them(book):
    book.save("ann")
    book.mark("ann", points=1)
    book.book.drop("ann")
    book.publisher.refresh()
    assert read_results(book.folder) == list((book.folder / "feedback").iterdir()) == []
    book.save("ann")
    assert book.book.grade("ann").points == 3


def test_everyone_is_read_once_across_batches(book):
    students = [f"s{n:03}" for n in range(401)]
    for student in students:
        book.absent(student)
    assert [(grade.student, len(grade.exercises)) for grade in book.book.grades()] == [
        (s, 2) for s in students
    ]


def test_text_that_is_not_unicode_is_saved(book):
    book.save("a\udcffn", code="'\ud800'", outputs=[Output("stdout", "x\udc00\0")])
    assert "x?" in book.page("a?n")


def test_only_one_run_at_a_time(book):
    with book.book.grading(), Gradebook(book.folder) as other:  # noqa: SIM117
        with pytest.raises(ExamcError, match="another `examc grade`"), other.grading():
            pass


def test_a_commit_survives_a_kill(book):
    script = (
        "import os, sys; from examc.gradebook import Gradebook; from examc.model.result import Result\n"
        "Gradebook(sys.argv[1]).save(Result('ann', 'missing'), 'seen'); os._exit(9)"
    )
    book.book.db.close()
    assert subprocess.run([sys.executable, "-c", script, book.folder]).returncode == 9
    assert Gradebook(book.folder).fingerprints() == {"ann": "seen"}


def test_a_full_disk_loses_nothing(book):
    book.save("ann", share=0)
    book.book.db.run("PRAGMA max_page_count = 1")
    with pytest.raises(MachineError, match="disk is full"):
        book.save("ann", code="x" * 200_000)
    assert book.exercise("ann", "double").points == 0


def test_other_files_are_refused_by_name(tmp_path):
    with pytest.raises(ExamcError, match="no gradebook here"):
        Gradebook(tmp_path)
    Book(tmp_path / "later").book.db.run("PRAGMA user_version = 2")
    with pytest.raises(ExamcError, match="has format 2"):
        Gradebook(tmp_path / "later", create=True)
    sqlite3.connect(tmp_path / "gradebook.sqlite").execute("CREATE TABLE grades (x)").connection.close()
    with pytest.raises(ExamcError, match="not an examc gradebook"):
        Gradebook(tmp_path, create=True)
    (tmp_path / "gradebook.sqlite").write_text("words " * 100)
    with pytest.raises(ExamcError, match="damaged"):
        Gradebook(tmp_path)


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.text("./\\%2FEcon:é\0", max_size=5) | st.text(max_size=200), min_size=2, unique=True))
def test_file_names_are_safe_and_distinct(students):
    stems = [file_stem(student) for student in students]
    assert len(set(stems)) == len(students)
    for stem in stems:
        assert not set(stem) & set("/\\:\0") and stem[0] != "." and stem != "con" and len(stem.encode()) < 200
