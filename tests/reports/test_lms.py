import io
from datetime import datetime

import pytest
from gradebook.books import Book

from examc.model.problems import ExamcError
from examc.model.result import Lateness
from examc.reports import export_results

PEOPLE = [("Ann", "Ash", 1), ("Bo", "Birch", 2), ("Cy", "Cedar", 3), ("Di", "Elm", 4)]
# A header, and a row in which `{mark}` stands in the exam's column.
FILES = {
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Midterm (8),Current Score\r\n"
        "    Points Possible,,,,,10.00,5.00,(read only)",
        '"{last}, {first}",{n},00{n},{user},A,9.50,{mark},95',
    ),
    "moodle": (
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)",
        "Participant {n},{first} {last},{user}@example.org,Submitted,{mark},5.00,-",
    ),
    "blackboard": (
        '"Last Name","First Name","Username","Total [Total Pts: up to 5 Score] |1",'
        '"Exam [Total Pts: 5 Score] |2"',
        '"{last}","{first}","{user}","","{mark}"',
    ),
    "brightspace": (
        "OrgDefinedId,Username,Midterm Points Grade <Numeric MaxPoints:5 Weight:9>,End-of-Line Indicator",
        "#00{n},#{user},{mark},#",
    ),
    "moodle gradebook": (
        "First name,Last name,ID number,Email address,Assignment: Midterm (Real),Course total (Real)",
        "{first},{last},00{n},{user}@example.org,{mark},-",
    ),
}


def gradebook(lms, marks=("", "", "", "")):
    header, row = FILES[lms]
    rows = [
        row.format(first=first, last=last, n=n, user=first.lower(), mark=mark)
        for (first, last, n), mark in zip(PEOPLE, marks, strict=True)
    ]
    return "\r\n".join([header, *rows, ""])


@pytest.fixture
def book(tmp_path):
    book = Book(tmp_path)
    book.save("ann")
    book.mark("ann", points=2.5)
    book.save("bo")
    book.absent("cy", "unreadable")
    book.save("stranger")
    return book


def filled(book, lms, text, **options):
    (book.folder / "lms.csv").write_bytes(text.encode())
    notes = export_results(
        book.folder, lms.split()[0], out := io.BytesIO(), roster=book.folder / "lms.csv", **options
    )
    return out.getvalue().decode(), "\n".join(notes)


@pytest.mark.parametrize("lms", FILES)
def test_only_finished_marks_are_written_and_the_rest_are_named(book, lms):
    text, notes = filled(book, lms, gradebook(lms))
    assert text.replace("    Points", "Points") == gradebook(lms, ("4.5", "", "", "")).replace(
        "    Points", "Points"
    )
    for note in (
        "not fully marked: bo",
        "unreadable: cy",
        "of the LMS's file: stranger",
        "not in the results: di",
    ):
        assert note in notes


def test_marks_are_scaled_and_penalised_but_not_over_an_excuse(book):
    book.save("bo", late=Lateness(datetime(2025, 1, 1), None, 0.5, "Late."))
    book.mark("bo", points=0)
    before = gradebook("canvas", ("EX", "", "3", "")).replace("5.00", "100.00")
    text, notes = filled(book, "canvas", before)
    assert [line.split(",")[-2] for line in text.split("\r\n")[2:6]] == ["EX", "20", "3", ""]
    assert "Scaled from 5 points to its 100" in notes and "late penalty" in notes
    assert ",9.50,1,95" in filled(book, "canvas", before, scale=False)[0]


def test_the_files_own_punctuation_is_kept(book):
    before = "\ufeff" + gradebook("moodle").replace(",", ";").replace("5.00", "5,00")
    assert filled(book, "moodle", before)[0] == before.replace("Submitted;;", "Submitted;4,5;", 1)


def test_students_from_a_download_are_matched_by_id_but_namesakes_are_not_guessed(book):
    book.save("elmdi_4", identity={"name": "elmdi", "lms_id": "4"})
    book.save("Di Elm_9", identity={"name": "Di Elm", "lms_id": "9"})
    book.mark("elmdi_4", points=1)
    book.mark("Di Elm_9", points=2)
    assert ",di,A,9.50,3,95" in filled(book, "canvas", gradebook("canvas"))[0]
    text, notes = filled(book, "moodle gradebook", gradebook("moodle gradebook"))
    assert "di@example.org,,-" in text and "several fit one row: Di Elm_9, elmdi_4" in notes


def test_another_items_marks_are_never_overwritten_by_a_guess(book):
    before = gradebook("blackboard", ("1", "", "", ""))
    with pytest.raises(ExamcError, match=r'lms.csv:1: No column .* "Midterm". Name one with --column: "Exam'):
        filled(book, "blackboard", before)
    assert '"4.5"' in filled(book, "blackboard", before, column="exam")[0]


def test_a_file_with_no_items_gains_one(book):
    text, _ = filled(book, "brightspace", "Username,End-of-Line Indicator\n#ann,#\n")
    assert text == "Username,Midterm Points Grade,End-of-Line Indicator\r\n#ann,4.5,#\r\n"


@pytest.mark.parametrize(
    ("lms", "text", "cause"),
    [
        ("canvas", gradebook("moodle"), "isn't a gradebook from Canvas"),
        ("blackboard", gradebook("blackboard").replace("5 Score] |2", "5 Letter] |2"), "doesn't show points"),
        ("moodle", gradebook("moodle").replace("5.00", "Pass"), "not plainly a number"),
    ],
)
def test_a_file_that_cannot_take_points_is_refused(book, lms, text, cause):
    with pytest.raises(ExamcError, match=cause):
        filled(book, lms, text)
