import csv

import pytest
from click.testing import CliRunner
from gradebook.books import Book

from examc.cli import main


@pytest.fixture
def book(tmp_path):
    book = Book(tmp_path / "results")
    for student in ("=ann", "bo", "cy"):
        book.save(student, essay='=Because,\n"so".')
    book.mark("cy", items=(1,), comment="- One\n- Two")
    book.sheet = tmp_path / "marks.csv"
    assert marks(book, "--out", book.sheet).exit_code == 0
    return book


def marks(book, *words):
    return CliRunner().invoke(main, ["marks", str(book.folder), *map(str, words)], catch_exceptions=False)


def edit(book, changes, delimiter=","):
    with book.sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | changes.get(row["student"], {}) for row in csv.DictReader(file)]
    with book.sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(reversed(rows))


def points(book):
    return [book.exercise(student).points for student in ("=ann", "bo", "cy")]


def test_marks_go_out_and_come_back(book):
    assert "'=Because" in book.sheet.read_text()
    edit(book, {"'=ann": {"points": "1,5", "comment": "Né"}, "cy": {"comment": "'=Fine"}}, ";")
    assert marks(book, "--in", book.sheet).output == "Marks changed: 2.\n"
    assert points(book) == [1.5, None, 2]
    assert (book.exercise("cy").comment, len(book.exercise("cy").rubric)) == ("=Fine", 1)
    assert "Né" in book.page("=ann")
    assert marks(book, "--in", book.sheet).output == "Marks changed: 0.\n"
    assert "may hold marks" in marks(book, "--out", book.sheet).output


def test_untouched_rows_never_undo_later_marking(book):
    book.mark("bo", points=3)
    book.mark("cy", points=1)
    assert marks(book, "--in", book.sheet).output == "Marks changed: 0.\n"
    assert points(book) == [None, 3, 1]


def test_a_clash_or_a_slip_changes_nothing(book):
    book.mark("bo", points=3)
    edit(book, {"'=ann": {"points": "1"}, "bo": {"points": "2"}, "cy": {"points": "7"}})
    said = marks(book, "--in", book.sheet).output
    assert "marks.csv:2: Points must be from 0 to 3" in said and "bo's why has been marked" in said
    assert points(book) == [None, 3, 2]
    edit(book, {"cy": {"points": ""}})
    assert marks(book, "--in", book.sheet, "--overwrite").exit_code == 0
    assert points(book) == [1, 2, None]


@pytest.mark.parametrize(
    ("rows", "said", "after"),
    [
        ("BO,Why,2/3\ncy,why,", "Marks changed: 1", [None, 2, 2]),
        ("cy,why,1", "--overwrite", [None, None, 2]),
        ("bo,why,1\nbo,why,2", "also on line 2", [None, None, 2]),
        ("di,why,1", "no one answer by 'di'", [None, None, 2]),
    ],
)
def test_a_sheet_of_ones_own(book, rows, said, after):
    book.sheet.write_text(f"Student,Exercise,Points\n{rows}\n")
    assert said in marks(book, "--in", book.sheet).output
    assert points(book) == after


def test_dropping_a_student(book):
    assert "no student 'di'" in marks(book, "--drop", "bo", "--drop", "di").output
    assert marks(book, "--drop", "bo").exit_code == 0
    assert list(book.book.fingerprints()) == ["=ann", "cy"]
