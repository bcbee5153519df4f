import pytest
from exams import chunk
from hypothesis import given, settings
from hypothesis import strategies as st

from examc.bundle import Bundle
from examc.document import parse_exam
from examc.questions import mark, model_answer

OPTIONS = "- [{}] Lyon\n  > Too far south.\n- [{}] Paris\n- [{}] Nice\n- [ ] 2"
QUESTIONS = {
    "one": ('type="choice"', OPTIONS.format(" ", "x", " ")),
    "many": ('type="multiple"', OPTIONS.format("x", " ", "x")),
    "whole": ('type="multiple", exercise.scoring="all"', OPTIONS.format("x", " ", "x")),
    "risky": ('type="choice", floor=-0.5', "- [x] a\n- [ ] b {weight=-1}\n- [ ] c {points=1}"),
    "weighted": ('type="multiple"', "- [x] a {weight=3}\n- [x] b\n- [ ] c {weight=-0.25}"),
    "exact": ('type="number"', "0.25"),
    "count": ('type="number"', "1234"),
    "near": ('type="number", tolerance=0.1', "- 0.3\n- 3 {weight=0.5}"),
    "relative": ('type="number", relative=1%', "-200"),
    "digits": ('type="number", digits=2', "3.14159"),
    "figures": ('type="number", figures=2', "0.001234"),
    "word": ('type="text"', "- New York\n- /n\\.?y\\.?c?/ {points=1}\n- C#\n- it's"),
    "cased": ('type="text", match_case=True', "True"),
    "essay": ('type="essay"', "Because."),
}
SOURCE = "".join(
    chunk(f"{k}, exercise.points=2, {o}", body, "question") for k, (o, body) in QUESTIONS.items()
)
EXERCISES = {each.label: each for each in Bundle(parse_exam(SOURCE, "e.md")).paper("").exercises}

BS = ["B", "b)", " (b) ", '"b"', "“B”", "B.", "**B**", "paris", "B. Paris", "Answer: b", "option b", "Ｂ"]
BS += [
    'answer_one = "B"',
    "answer_one = B",
    'answer_one = ""B',
    'answer_one = ""\nb',
    "answer_one <- 'b' # sure",
]
MARKS = {
    "one": {
        2: BS,
        0: ["a", "Nice"],
        None: ["a, b", "b or c", "e", "2", "# b", "not b", 'answer_one = "" # b'],
    },
    "many": {
        2: ['"a, c"', "C A", "ac", "a) and c)", "['a', 'c']", 'answer = "a", "c"', "a\nc", 'c("a", "c")'],
        1: ["a", "a, b, c"],
        0: ["a b c d", "b", "a; b"],
        None: ["bad", "a-c", "a, e"],
    },
    "whole": {2: ["a, c"], 0: ["a"]},
    "risky": {2: ["a"], -0.5: ["b"], 1: ["c"]},
    "weighted": {2: ["a b"], 1.5: ["a", "a b c"], 0.5: ["b"], 0: ["c"]},
    "exact": {
        2: ["1/4", " .25 ", "2.5e-1", "0,25", "25%", "2.5 x 10^-1", '"1 / 4"', "answer = 0.25  # a quarter"],
        0: ["0.2501", "-0.25", "1 1/4"],
        None: ["0.25 kg", "1/0", "nan", "0.25 0.5", "0.25%", "1e999999", "0.25\n0.5", "9" * 5000],
    },
    "count": {2: ["1234", "1 234", "1,234.0", "1234."], 0: ["1235", "2,345"], None: ["1,234"]},
    "near": {2: ["0.4", "0.2"], 1: ["3.1"], 0: ["0.4001"]},
    "relative": {2: ["−202", "-198"], 0: ["-202.1", "200"]},
    "digits": {2: ["3.14", "3.1416"], 0: ["3.15", "3.1"]},
    "figures": {2: ["1.2e-3"], 0: ["0.0013", "1e-3"]},
    "word": {2: ["new  york.", 'answer_word = " New York "', "c#", '"it’s"'], 1: ["N.Y.C"], 0: ["any"]},
    "cased": {2: ["True"], 0: ["true"]},
    "essay": {None: ["It is so."]},
}
CASES = [(k, text, points) for k, marks in MARKS.items() for points, texts in marks.items() for text in texts]


@pytest.mark.parametrize(("label", "text", "points"), CASES, ids=lambda value: str(value)[:20])
def test_mark(label, text, points):
    result = mark(EXERCISES[label], text)
    assert result.points == points
    assert result.status == {None: "manual", 2: "correct", 0: "wrong", -0.5: "wrong"}.get(points, "partial")
    assert points is not None or label == "essay" or result.flags


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
def test_the_starter_is_unanswered_and_the_model_answer_is_right(exercise):
    assert mark(exercise, exercise.starter.source + "\n\n").status == "unanswered"
    assert mark(exercise, model_answer(exercise)).status == (
        "manual" if exercise.label == "essay" else "correct"
    )


def test_an_options_feedback_is_not_in_the_hint():
    result = mark(EXERCISES["one"], "a")
    assert ("Too far south." in result.message, "south" in result.hint) == (True, False)


def test_a_near_miss_is_flagged():
    assert mark(EXERCISES["word"], "New Yrok").flags
    assert not mark(EXERCISES["word"], "Boston").flags


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.sampled_from(list(EXERCISES)), st.text("abc 0129.,/e-%\"'=#()\n²", max_size=12) | st.text())
def test_any_text_gets_a_mark_in_range_or_a_person(label, text):
    points = mark(EXERCISES[label], text).points
    assert points is None or -0.5 <= points <= 2
