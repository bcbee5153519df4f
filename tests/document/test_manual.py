"""The manual's examples and the sample exams do what they say."""

import json
import re
from pathlib import Path

import pytest
from exams import Course, exercise

import examc
from examc.build import load_bundle
from examc.document import parse_exam
from examc.document.front import KEYS
from examc.document.settings import EXERCISE_OPTIONS, QUESTION_OPTIONS
from examc.questions import model_answer

ROOT = Path(__file__).parents[2]
PAGES = {path.stem: path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}


def examples(page, opening):
    return re.findall(rf"(?ms)^{opening}\n(.*?)^{opening.rstrip('adhklmnoprtwy')}$", PAGES[page])


@pytest.mark.parametrize("page", ["README", "writing", "questions", "variants", "checks"])
def test_model_answers_earn_full_marks_and_samples_their_own(page, tmp_path):
    course = Course(tmp_path, "\n".join(examples(page, "````markdown")))
    exercises = load_bundle(course.bundle).paper("").exercises
    course.submit("model", {each.label: model_answer(each) for each in exercises})
    course.submit("sample", {each.label: each.samples[0].chunk.source for each in exercises if each.samples})
    results = course.grade()
    for each in exercises:
        assert results["model"][each.label].points == (
            None if each.rubric and each.question else each.options.points
        )
        assert results["sample"][each.label].points == (each.samples[0].points if each.samples else 0)


def test_front_matter():
    exam = parse_exam(f"---\n{''.join(examples('writing', '```yaml'))}---\n{exercise('q')}", "e.md")
    assert (exam.deadline.penalty, exam.messages.say("Exercise {number}", number=1)) == (0.1, "Aufgabe 1")


def test_the_pipeline(monkeypatch):
    monkeypatch.chdir(ROOT / "sample_exams/data_notebook")
    names = {}
    exec(*examples("nbconvert", "```python"), names)
    assert (list(names["files"]), "dropna" in json.dumps(names["notebook"])) == (["trips.csv"], False)


def test_every_option_is_listed():
    assert [name for name in (*EXERCISE_OPTIONS, *KEYS) if f"\n| `{name}` |" not in PAGES["writing"]] == []
    assert [name for name in QUESTION_OPTIONS if f"`{name}`" not in PAGES["questions"]] == []


@pytest.mark.parametrize(
    ("source", "marks"),
    [
        (
            "intro_python/exam.md",
            {"alice": [2, 2, 3, 1, None], "bob": [1.5, 0, 2, 0.5, None], "carol": [2, 0, 2, 1, 0]},
        ),
        ("data_notebook/exam.ipynb", {"alice": [2, 2, 2, 1], "bob": [0, 0, 1, 1]}),
    ],
)
def test_sample_exam(source, marks, tmp_path):
    source = ROOT / "sample_exams" / source
    examc.grade_exam(source, source.parent / "submissions", tmp_path)
    assert {r.student: [each.points for each in r.exercises] for r in examc.read_results(tmp_path)} == marks
