import pytest
from gradebook.books import Book, source

from examc.gradebook import Conflict, Item, Mark
from examc.gradebook.answers import bare
from examc.gradebook.grades import read_points
from examc.model.problems import ExamcError
from examc.model.result import Output


@pytest.fixture
def book(tmp_path):
    book = Book(tmp_path)
    book.save("ann")
    book.save("bo", share=0.5)
    return book


def test_editing_an_item_reaches_everyone_who_has_it(book):
    cause, example = book.marking.rubric("why").items
    book.mark("ann", items=(cause.id, example.id))
    book.mark("bo", items=(cause.id,))
    book.marking.edit_item("why", Item(cause.id, "Cause", 0.5, cause.version))
    assert [book.exercise(student).points for student in ("ann", "bo")] == [1.5, 0.5]
    with pytest.raises(Conflict):
        book.marking.edit_item("why", cause)
    book.marking.edit_item("why", book.marking.rubric("why").items[0], remove=True)
    assert [book.exercise(student).points for student in ("ann", "bo")] == [1, None]
    with pytest.raises(Conflict):
        book.mark("bo", items=(cause.id,))


def test_items_adjust_automatic_points_within_bounds(book):
    item = book.marking.add_item("double", "Style", -1.5)
    for student in ("ann", "bo"):
        book.mark(student, "double", items=(item,))
    assert [book.exercise(student, "double").points for student in ("ann", "bo")] == [0.5, 0]
    book.mark("ann", "double", items=(item,), points=2)
    assert book.exercise("ann", "double").points == 2


def test_a_rubric_of_deductions_starts_from_full_marks_and_stays_there(tmp_path):
    book = Book(tmp_path, source(rubric='{"Vague": -1}'))
    book.save("ann")
    book.mark("ann", items=(book.marking.rubric("why").items[0].id,))
    book.marking.add_item("why", "Bonus", 1)
    assert book.exercise("ann").points == 2
    book.marking.set_start("why", False)
    assert book.exercise("ann").points == 0


def test_the_exams_rubric_is_followed_without_losing_marks(book):
    cause, _ = book.marking.rubric("why").items
    book.mark("ann", items=(cause.id,))
    book.marking.edit_item("why", Item(cause.id, cause.text, 1.5, cause.version))
    book.begin(source())
    assert book.exercise("ann").points == 1.5
    book.begin(source(rubric='{"Names the cause": 2.5}'))
    assert book.exercise("ann").points == 2.5
    book.begin(source(rubric='{"Other": 1}'))
    assert [item.text for item in book.marking.rubric("why").items] == ["Names the cause", "Other"]
    assert book.exercise("ann").points == 2.5


def test_a_decision_on_an_old_view_changes_nobody(book):
    seen = {answer.student: answer.revision for answer in book.marking.answers("why")}
    book.mark("bo", points=1)
    with pytest.raises(Conflict):
        book.marking.decide("why", seen, Mark(3))
    assert [book.exercise(student).points for student in seen] == [None, 1]
    book.save("ann", essay="Rewritten.")
    with pytest.raises(Conflict):
        book.marking.decide("why", {"ann": seen["ann"]}, Mark(3))


def test_history_keeps_every_decision(book):
    book.mark("ann", points=1)
    book.mark("ann", points=1)
    book.mark("ann", comment="Hm")
    book.mark("ann")
    assert [entry[1:] for entry in book.marking.history("why", "ann")] == [
        ("ta", "Cleared"),
        ("ta", "Comment: Hm"),
        ("ta", "Points: 1"),
    ]


@pytest.mark.parametrize(
    ("language", "one", "other", "same"),
    [
        ("python", "def f(x):\n    return x+1", "# mine\ndef f( x ):  # f\r\n\r\n\treturn x + 1\n", True),
        ("python", "f(1,\n  2)", "f(1, 2)", True),
        ("python", "for x in y:\n  a\n  b", "for x in y:\n  a\nb", False),
        ("python", "'a # b'", "'a  # b'", False),
        ("python", "a\nb", "a b", False),
        ("r", "x<-1 # one", "  x <- 1", True),
        ("r", "x<-1", "x< -1", False),
        ("racket", "(f x ; why\n  y)", "#| a |# (f x y)", True),
        ("racket", "(- 1)", "(-1)", False),
    ],
)
def test_spacing_and_comments_do_not_tell_answers_apart(language, one, other, same):
    assert (bare(one, language) == bare(other, language)) is same


def test_answers_with_other_output_results_or_only_comments_are_not_grouped(book):
    book.save("same", code="return 2*x  # easy")
    book.save("plot", outputs=[Output("png", "QUJD")])
    book.save("yes", code="def double(x):\n    ...  # yes")
    book.save("no", code="def double(x):\n    ...  # no")
    alike = {answer.student: answer.alike for answer in book.marking.answers("double")}
    assert alike.pop("same") == alike["ann"]
    assert len(set(alike.values())) == len(alike)


@pytest.mark.parametrize(
    ("text", "points"), [(" 1.5", 1.5), ("1,5", 1.5), ("1,250", 1.25), ("2 / 3", 2), ("+0", 0), ("", None)]
)
def test_points_as_typed(text, points):
    assert read_points(text, 3) == points


@pytest.mark.parametrize("text", ["4", "-1", "1/2", "50%", "nan", "1e999", "two", "1 2", "2-Jan"])
def test_points_that_could_be_misread_are_refused(text):
    with pytest.raises(ExamcError):
        read_points(text, 3)
