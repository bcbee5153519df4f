"""A slip either stops the build at its line or leaks nothing."""

import json

import pytest
from exams import chunk, exercise
from hypothesis import given, settings
from hypothesis import strategies as st

from examc.build import student_notebook
from examc.bundle import Bundle
from examc.document import parse_exam
from examc.model.problems import InputError

Q = chunk("q, exercise=True")


def front(text):
    return f"---\n{text}\n---\n{Q}"


def question(options, body):
    return chunk(f"q, {options}", body, "question")


def handed_out(text, name="e.md"):
    return json.dumps(student_notebook(Bundle(parse_exam(text, name)).paper("")))


LABELS = "q-solution q_solution Q-Solution q.sol qSolution solution-q sol1 q-solutoin q-answer q-key q-soln2"
MISTAKES = [
    *((Q + chunk(label, "x"), 5, "named like a solution") for label in LABELS.split()),
    *(
        (Q + chunk(label, "x"), 5, "named like a check")
        for label in ("q-check", "Q_TESTS", "test-q", "z-test")
    ),
    ("```{python q, exercise=True}\nx\n\n" + chunk("a, include=False", "x"), 1, "never closed"),
    ("```\nx\n\n" + chunk("a, include=False", "x") + Q, 1, "never closed"),
    ("````\nx\n```\n" + chunk("a, include=False", "x"), 1, "never closed"),
    (Q + "```{python a}\nx = 1", 5, "never closed"),
    (Q + "- ```{python a, include=False}\n  x\ny\n", 5, "never closed"),
    (Q + "    ```{python a, include=False}\n    x\n    ```\n", 5, "looks like a chunk"),
    (Q + "<details>\n" + chunk("a, include=False", "x"), 6, "looks like a chunk"),
    (Q + "``{python a, include=False}\nx\n``\n", 5, "looks like a chunk"),
    (Q + "'''{python a, include=False}\nx\n'''\n", 5, "looks like a chunk"),
    (Q + "Answer: ```{python a, include=False}\nx\n", 5, "looks like a chunk"),
    (Q + "```{python a, include=False\nx\n```\n", 5, "looks like a chunk"),
    (Q + "```python q-solution\nx\n```\n", 5, "looks like a chunk"),
    (Q + "```python {a, include=False}\nx\n```\n", 5, "looks like a chunk"),
    (Q + "```python\n#| include: false\nx\n```\n", 5, "looks like a chunk"),
    (Q + "```{solution} q\nx\n```\n", 5, "is in solution"),
    (Q + "::: {.solution}\nx\n:::\n", 5, "looks like a chunk"),
    (Q + "Text <!--\n" + chunk("", "x") + "-->", 5, "comment is never closed"),
    (Q + chunk("", "x = 1\n#| include: false"), 7, "no effect here"),
    (Q + chunk("a, inlcude=False", "x"), 5, "Did you mean `include`"),
    (Q + chunk("a, include=Flase", "x"), 5, "true or false"),
    (Q + chunk("a include=False", "x"), 5, "comma"),
    (Q + chunk("a, inside=True", "x"), 5, "belongs on a check"),
    (Q + chunk("q-solution, exercise=True", "x"), 5, "as a starter"),
    (Q + chunk("", "### BEGIN SOLUTION\nx\n### END SOLUTION"), 6, "marks something to hide"),
    (Q + "=== BEGIN MARK SCHEME ===\nx", 5, "marks something to hide"),
    (Q + chunk("", "x = 1 # SOLUTION"), 6, "marks something to hide"),
    (Q + chunk("Q, exercise=True"), 5, "also used at e.md:1"),
    (chunk("q, exercise=True", "### BEGIN SOLUTION\nx"), 2, "never ends"),
    (chunk("q, exercise=True", "x\n### END SOLUTION"), 3, "damaged"),
    (chunk("q, exercise=True", "### BEGIN SOLUTON\nx\n### END SOLUTON"), 2, "damaged"),
    (chunk("q, exercise=True", "### START SOLUTION\nx\n### STOP"), 2, "damaged"),
    (chunk("q, exercise=True", "x ### BEGIN SOLUTION\ny ### END SOLUTION"), 2, "damaged"),
    (chunk('q, exercise=True, exercise.setup="a", exercise.solution="a"') + chunk("a", "x"), 5, "as setup"),
    (chunk('q, exercise=True, exercise.examples="q-check"') + chunk("q-check", "x"), 5, "as examples"),
    (chunk('q, exercise=True, exercise.solution="q"'), 1, "has a use already"),
    (chunk('q, exercise=True, exercise.check="C"') + chunk("c", "x"), 1, "No chunk is labelled `C`"),
    (chunk('q, exercise.solution="a"') + chunk("a", "x"), 1, "Add `exercise=True`"),
    (chunk("q, exercise=True, points=2"), 1, "`exercise.points`"),
    (chunk("q, exercise=True, exercise.points=nan"), 1, "0 or more"),
    (chunk("q, exercise=True, exercise.points=-1"), 1, "0 or more"),
    (chunk("q, exercise=True, exercise.memory=lots"), 1, "512 MiB"),
    (chunk("q, exercise=True, exercise.points=1", "#| exercise.points: 2"), 2, "given twice"),
    (chunk('q, exercise=True, exercise.title="Open'), 1, "never closed"),
    (chunk("exercise=True"), 1, "no label"),
    (exercise("q", check="assert x\nassert (y"), 9, "isn't valid Python"),
    (chunk('q, exercise=True, exercise.check="c"') + chunk('c, file="absent.py"'), 5, "can't be read"),
    (chunk('q, exercise=T, exercise.check="c"', "", "r") + chunk("c", "x", "r"), 5, "inside=True"),
    (chunk("q, exercise=T", "", "r") + chunk("", 'mc_question("?")', "r"), 6, "question's key"),
    (chunk("q, exercise=T, exercise.autocomplete=F", "", "bash"), 1, "can't be set for bash"),
    (Q + chunk('sample="z", points=1'), 5, "No exercise is labelled"),
    (Q + "\n![Graph](absent.png)", 6, "isn't there"),
    (Q + "Take `{python} n`.", 5, "Nothing provides"),
    (Q + "Take `{python} round(_n)`.\n" + chunk("provider=True", "_n = 1"), 5, "stays with the author"),
    (front("exercise:\n  points: 1\n  timelimt: 2"), 4, "Did you mean `timelimit`"),
    (front("file: [a.csv]"), 2, "Did you mean `files`"),
    (front("points: 2"), 2, "under `exercise:`"),
    (front("title: Part: one"), 2, "can't be read"),
    (front("title: " + "[" * 5000), 2, "nested"),
    (front("deadline: 2031-05-09 17:00"), 2, "no time zone"),
    (front("deadline:\n  due: 2031-05-09 17:00 UTC\n  penalty: 10"), 4, "such as 10%"),
    (front('messages: {"Total: {points}": "Summe: {punkte}"}'), 2, "Nothing fills"),
    ("---\ntitle: Open\n" + Q, 1, "never closed"),
    (question('type="choice"', "- [ ] a\n- [ ] b"), 1, "No option is marked"),
    (question('type="choice"', "- [x] a\n- [x] b"), 1, "Several options"),
    (question('type="choice"', "- [x] a\n- [ ] b\nIt is a."), 4, "isn't an option"),
    (question('type="choice"', "- [x] a {wieght=1}\n- [ ] b"), 2, "Did you mean `weight`"),
    (question('type="number"', "1,500"), 2, "plainly one number"),
    (question('type="number", shuffle=True', "1"), 1, "means nothing"),
    (question('type="text"', "/(/"), 2, "regular expression"),
    (question('type="quiz"', "1"), 1, "no known type"),
    ("# P {draw=3}\n## A\n" + exercise("a") + "## B\n" + exercise("b"), 1, "too few"),
    ("# P {draw=1}\n## A\n" + Q + "## B\n" + exercise("b", options="exercise.points=2"), 7, "equal points"),
    (Q + chunk("a, include=False", "s = 1\n```\nx = 2"), 9, "never closed"),
    (Q + "::: {.content-hidden}\nx\n:::\n", 5, "looks like a chunk"),
    (front("execute: {include: false}"), 2, "hides nothing"),
    (question('type="number"', "`{python} n`") + chunk("provider=True", "n = 1"), 2, "public variable"),
    (Q + ">" * 200 + chunk("a, include=False", "x"), 5, "nested too deeply"),
    ("Only words.", 1, "no exercises"),
]


@pytest.mark.parametrize(("text", "line", "words"), MISTAKES, ids=range(len(MISTAKES)))
def test_mistake(text, line, words):
    with pytest.raises(InputError) as caught:
        parse_exam(text, "e.md")
    assert any(p.place.line == line and words in str(p) for p in caught.value.problems), caught.value


def test_all_mistakes_come_out_in_one_run_in_order():
    text = chunk("a, exercise=True, exercise.pionts=1") + chunk("b-sol", "x") + exercise("c", check="(")
    with pytest.raises(InputError) as caught:
        parse_exam(text, "term/e.md")
    assert [str(p.place) for p in caught.value.problems] == ["term/e.md:1", "term/e.md:5", "term/e.md:16"]


@pytest.mark.parametrize(
    "text",
    [
        "<!--\n" + chunk("old", "SECRET") + "-->\n",
        "Ask. <!-- SECRET --> Then `<!--` more <!-- SECRET\nSECRET -->.",
        "[//]: # (SECRET)",
        "- ```\n  code\n  ```\n\n<!-- SECRET -->",
        chunk("a-solution, include=False", "SECRET"),
        chunk("", "\n#| include: false\nSECRET"),
        chunk('context="server-start"', "SECRET"),
        chunk("tags=['remove-cell']", "SECRET"),
        chunk("z, exercise=True, include=False", "SECRET"),
        chunk('z, type="essay"', "SECRET", "question"),
        chunk('z, type="text"', "SECRET", "question"),
        chunk('z, type="choice"', "- [x] a\n  > SECRET\n- [ ] b", "question"),
        "---\nnotes: SECRET\n---\n",
    ],
)
def test_what_stays_with_the_author(text):
    assert "SECRET" not in handed_out(text + "\n\n" + Q)


@pytest.mark.parametrize(
    "marks",
    [
        {"Include": False},
        {"inlcude": False},
        {"tags": ["solution"]},
        {"tags": ["q-check"]},
        {"tags": ["label=q_solution"]},
        {"examc": {"include": False}},
        {"nbgrader": {"solution": True}},
    ],
)
@pytest.mark.parametrize("kind", ["code", "markdown", "raw"])
def test_a_cell_marked_as_hidden_is_never_handed_out(kind, marks):
    cells = [
        {"cell_type": "code", "source": "", "metadata": {"label": "q", "exercise": True, "note": "SECRET"}},
        {"cell_type": kind, "source": "SECRET", "metadata": marks},
    ]
    try:
        assert "SECRET" not in handed_out(
            json.dumps({"cells": cells, "metadata": {"x": "SECRET"}}), "e.ipynb"
        )
    except InputError as error:
        assert "e.ipynb:cell 2" in str(error)


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"cells": [1]}', '{"cells": [{"cell_type"', "[" * 10**5])
def test_a_broken_notebook_gets_a_message(text):
    with pytest.raises(InputError, match="isn't a notebook"):
        parse_exam(text, "e.ipynb")


WHOLE = (
    "---\ntitle: T\n---\n\n"
    + exercise("a", "x = ...", setup="y = 1", solution="x = 'SECRET'", check="assert x == 'SECRET'")
    + exercise("b", "def f():\n    ### BEGIN SOLUTION\n    return 'SECRET'\n    ### END SOLUTION")
    + chunk("notes, include=False", "SECRET")
    + chunk('c, type="text"', "SECRET", "question")
    + chunk("d", '#| exercise: true\n#| exercise.check: "d-check"')
    + chunk("", "#| label: d-check\nassert 'SECRET'")
)


def slipped(text):
    for at in range(len(text)):
        yield text[:at] + text[at + 1 :]
        yield text[:at] + " " + text[at:]
        yield text[:at] + text[at].swapcase() + text[at + 1 :]
    lines = text.splitlines(keepends=True)
    for at, line in enumerate(lines):
        for new in ("", line * 2, "    " + line, "> " + line, "\t" + line):
            yield "".join([*lines[:at], new, *lines[at + 1 :]])


def test_no_single_slip_of_the_pen_leaks():
    built = 0
    for text in set(slipped(WHOLE)):
        try:
            notebook = handed_out(text)
        except InputError:
            continue
        built += 1
        assert "SECRET" not in notebook, text
    assert built > 100


PIECES = [
    "```",
    "{python",
    "}",
    " q",
    ",",
    "exercise",
    "=",
    "True",
    "\n",
    "#| ",
    ": ",
    "'",
    '"',
    "---",
    "<!--",
    "-->",
]
PIECES += [
    "(",
    "[",
    "]",
    "    ",
    "> ",
    "- [x] ",
    "{question",
    'type="choice"',
    ".points",
    "`",
    "\\",
    "&a ",
    "*a",
    "#",
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=30), st.integers(0, len(WHOLE)))
def test_any_text_gives_an_exam_or_a_located_mistake(pieces, at):
    try:
        assert parse_exam(WHOLE[:at] + "".join(pieces) + WHOLE[at:], "e.md").exercises
    except InputError as error:
        assert all(problem.place.file == "e.md" for problem in error.problems)
