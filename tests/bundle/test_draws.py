from collections import Counter

import pytest
from exams import chunk, exercise

from examc.bundle import Bundle, Variant
from examc.document import parse_exam
from examc.model.exam import Prose
from examc.model.problems import ExamcError
from examc.questions import mark, model_answer

STUDENTS = [f"s{number}" for number in range(200)]


def bundle(text):
    return Bundle(parse_exam(text, "e.md"), {}, dict.fromkeys(STUDENTS, Variant().packed()))


def sections(labels, level="##"):
    return "".join(f"{level} On {label}\n\n{exercise(label)}" for label in labels)


def draws(text):
    return ["".join(each.label for each in paper.exercises) for paper in map(bundle(text).paper, STUDENTS)]


def test_a_pool_draws_evenly_and_keeps_the_order():
    drawn = draws("# Pool {draw=3}\n\n" + sections("abcdefgh") + sections("z", "#"))
    assert all(len(each) == 4 and each == "".join(sorted(each)) and each[-1] == "z" for each in drawn)
    assert all(50 < Counter("".join(drawn))[label] < 100 for label in "abcdefgh")


def test_moving_a_question_changes_nobodys_draw():
    before = draws("# Pool {draw=2}\n\n" + sections("abcde"))
    after = draws(sections("x", "#") + "# Renamed {draw=2}\n\n" + sections("edcba"))
    assert [set(each) | {"x"} for each in before] == [set(each) for each in after]


def test_each_prompt_moves_with_its_exercise():
    paper = bundle("# Pool {draw=2 shuffle}\n\nRules.\n\n" + sections("abcd")).paper("s1")
    first, second = (each.label for each in paper.exercises)
    texts = [part.markdown for part in paper.parts if isinstance(part, Prose)]
    assert texts == ["Rules.", *(f"## On {label}\n\nWrite {label}." for label in (first, second))]
    assert [each.options.title for each in paper.exercises] == ["Exercise 1", "Exercise 2"]


def test_shuffled_sections_may_be_fixed_or_hold_a_pool():
    text = "---\nshuffle: true\n---\n# Exam\n## First {fixed}\n" + exercise("a") + sections("bc")
    drawn = set(draws(text + "## Pool {draw=1}\n" + sections("xy", "###") + "## Goodbye\n"))
    assert len(drawn) == 12
    assert all(each[0] == "a" and len(each) == 4 for each in drawn)


def test_a_sample_of_options_always_holds_one_right_one():
    body = "- [x] r1\n- [x] r2\n- [ ] w1\n- [ ] w2\n- [ ] w3\n- [ ] none {fixed}"
    built = bundle(chunk('q, type="choice", show=4, shuffle=True', body, "question"))
    keys = Counter()
    for paper in map(built.paper, STUDENTS):
        listing, question = paper.parts
        texts = [item.text for item in question.question.items]
        assert (len(texts), sum(text[0] == "r" for text in texts), texts[-1]) == (4, 1, "none")
        key = model_answer(question)
        assert f"**{key}.** r" in listing.markdown
        assert mark(question, key).status == "correct"
        keys[key] += 1
    assert all(keys[letter] > 40 for letter in "ABC")


def test_nobody_is_graded_on_a_variant_that_they_never_had():
    built = bundle("# Pool {draw=1}\n" + sections("ab"))
    assert built.paper("S1") == built.paper("s1")
    with pytest.raises(ExamcError, match="No variant was handed out to stranger"):
        built.paper("stranger")
