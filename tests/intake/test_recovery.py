"""Damaged notebooks and scripts, graded for real in one run. Each case gives its files, marks and flag."""

import copy
import json

import pytest
from exams import Course, chunk, exercise
from hypothesis import given, settings
from hypothesis import strategies as st

import examc
from examc.build import student_notebook
from examc.bundle import Bundle
from examc.document import parse_exam
from examc.intake.recovery import recover
from examc.model.submission import Answer, Upload

SOURCE = (
    "---\ntitle: Quiz\nfiles: ['*.csv']\n---\n\n"
    + chunk("start", "base = 10\nn = 0")
    + exercise("add", "a = ...", check="assert a == 11")
    + exercise("loud", setup="word = 'hi'", check="assert shout(word) == 'HI!'", examples="assert shout('a')")
    + exercise("count", check="assert n == 1")
    + exercise("read", "rows = ...", check="assert rows == 2 and n <= 1")
)
RIGHT = {
    "add": "a = base + 1",
    "loud": "def shout(s):\n    s = s.upper()\n    return s + '!'",
    "count": "n += 1",
    "read": "rows = len(open('data.csv').readlines())",
}
A, LOUD, COUNT, READ = RIGHT.values()
PAPER = Bundle(parse_exam(SOURCE, "exam.md")).paper("")


def own(source, kind="code"):
    return {"cell_type": kind, "metadata": {}, "source": source}


def at(cells, label, role="answer"):
    marks = [cell["metadata"].get("examc", {}) for cell in cells]
    return next(i for i, m in enumerate(marks) if m.get("role") == role and m.get("label", "") == label)


def filled(paper=PAPER, **answers):
    notebook = student_notebook(paper)
    for label, source in answers.items():
        notebook["cells"][at(notebook["cells"], label)]["source"] = source
    return notebook


def changed(*edits, stripped=False, **answers):
    """Each edit is a label, a role, and what makes the cells that replace that one."""
    notebook = filled(**{k: v for k, v in (RIGHT | answers).items() if v is not None})
    cells = notebook["cells"]
    for label, role, make in edits:
        index = at(cells, label, role)
        cells[index : index + 1] = make(copy.deepcopy(cells[index]))
    if stripped:
        notebook = {"nbformat": 4, "cells": [own(cell["source"], cell["cell_type"]) for cell in cells]}
    return {"exam.ipynb": json.dumps(notebook)}


def twin(cell, source=None):
    return {**cell, "id": "twin", "source": cell["source"] if source is None else source}


def typed(source):
    return lambda cell: [{**cell, "source": source.replace("@", cell["source"])}]


def gone(cell):
    return []


def merged_whole():
    cells = filled(**RIGHT)["cells"]
    return {"exam.ipynb": json.dumps({"cells": [own("\n\n".join(cell["source"] for cell in cells))]})}


def exported(render, name):
    return {name: "\n\n".join(map(render, filled(**RIGHT)["cells"]))}


def commented(cell):
    return "\n".join(f"# {line}" for line in cell["source"].split("\n"))


def as_percent(cell):
    marker = f"examc={json.dumps(cell['metadata']['examc'])}"
    if cell["cell_type"] == "code":
        return f"# %% {marker}\n{cell['source']}"
    return f"# %% [markdown] {marker}\n{commented(cell)}"


def as_nbconvert(cell):
    return f"# In[ ]:\n\n\n{cell['source']}\n" if cell["cell_type"] == "code" else commented(cell)


def as_markdown(cell):
    return f"```python\n{cell['source']}\n```" if cell["cell_type"] == "code" else cell["source"]


COLAB = """from google.colab import drive, files
drive.mount('/content/drive')
%cd /content/drive/MyDrive
rows = len(open('/content/drive/MyDrive/quiz/data.csv').readlines())"""
FORMAT_3 = [{"cell_type": "code", "input": [source]} for source in RIGHT.values()]
CASES = {
    "clean": (changed(), 4, None),
    "unanswered": (changed(add=None, loud=None), 2, None),
    "own cell": (changed(("", "given", lambda c: [own("one = 1"), c]), add="a = base + one"), 4, None),
    "stripped": (changed(stripped=True), 4, "found by place"),
    "stripped and wrong": (changed(stripped=True, add="a = 0", loud=None), 2, "found by place"),
    "copied": (changed(("count", "answer", lambda c: [c, twin(c)])), 4, "copied or split"),
    "copied and stripped": (changed(("count", "answer", lambda c: [c, c]), stripped=True), 4, "found"),
    "copied to print": (changed(("count", "answer", lambda c: [c, twin(c, "n+=1\nprint(n)")])), 4, "copied"),
    "copied without marks": (changed(("count", "answer", lambda c: [c, own("n += 1 # again")])), 4, "copy"),
    "copied afar": (changed(("read", "title", lambda c: [c, filled(**RIGHT)["cells"][-4]])), 4, "copy"),
    "starter kept": (changed(("add", "answer", lambda c: [c, twin(c, "a = ...")])), 4, "copied"),
    "second version": (changed(("add", "answer", lambda c: [twin(c, "a = base + 2"), c])), 4, "copied"),
    "first version": (changed(("add", "answer", lambda c: [c, twin(c, "a = base + 2")])), 4, "copied"),
    "split in a function": (
        changed(("loud", "answer", lambda c: [twin(c, LOUD[:31]), {**c, "source": LOUD[32:]}])),
        4,
        "split",
    ),
    "answered above": (changed(("add", "answer", lambda c: [own(A), c]), add=None), 4, "untouched"),
    "below the examples": (
        changed(("loud", "examples", lambda c: [c, own(LOUD)]), loud=None),
        4,
        "untouched",
    ),
    "at the foot": (
        changed(("read", "answer", lambda c: [c, own(f"k = 1\n{A[:-1]}k")]), add=None),
        4,
        "elsewhere",
    ),
    "in the wrong cells": (changed(add=LOUD, loud=A), 4, "elsewhere"),
    "two in one cell": (changed(("loud", "answer", gone), add=f"{A}\n{LOUD}"), 4, "elsewhere"),
    "a later answer's own name": (changed(add=None, read=f"a = 11\n{READ}"), 3, "no credit"),
    "fenced": (
        changed(("loud", "answer", lambda c: [own(f"```python\n{LOUD}\n```", "markdown")])),
        4,
        "found",
    ),
    "title and answer retyped": (
        changed(("count", "title", gone), ("count", "answer", lambda c: [own(COUNT)])),
        4,
        "found",
    ),
    "merged into setup": (
        changed(("loud", "setup", typed(f"@\n\n{LOUD}")), ("loud", "answer", gone)),
        4,
        "loud",
    ),
    "stripped and turned to text": (
        changed(("count", "answer", lambda c: [own(COUNT, "markdown")]), stripped=True),
        4,
        "found",
    ),
    "a change made elsewhere": (
        changed(("add", "answer", lambda c: [c, own(COUNT)]), count=None),
        4,
        "elsewhere",
    ),
    "merged whole": (merged_whole(), 4, "found"),
    "import in given": (
        changed(("", "given", typed("import math\n@")), add="a = math.ceil(10.5)"),
        4,
        "edited",
    ),
    "given changed": (changed(("", "given", typed("base = 5\nn = 0"))), 4, "base = 5"),
    "given changed to fit": (changed(("", "given", typed("@\nbase = 11")), add="a = base"), 3, "ignored"),
    "given changed and stripped": (
        changed(("", "given", typed("base = 5\nn = 0")), stripped=True),
        4,
        "edited",
    ),
    "given copied": (changed(("count", "answer", lambda c: [c, own("base = 10\nn = 0")])), 4, None),
    "locked cells deleted": (changed(("", "given", gone), ("loud", "setup", gone)), 4, None),
    "colab": (changed(read=COLAB), 4, "Colab"),
    "colab upload": (
        changed(
            read="from google.colab import files\nup = files.upload()\nrows = len(up['data.csv'].split())"
        ),
        4,
        "Colab",
    ),
    "module": ({**changed(add="from tools import a"), "tools.py": "a = 11"}, 4, None),
    "own data": ({**changed(add="a = int(open('my.csv').read())"), "my.csv": "11", "data.csv": ""}, 4, None),
    "blank copy too": ({"a.ipynb": json.dumps(filled()), "b.ipynb": changed()["exam.ipynb"]}, 4, None),
    "two notebooks": (
        {"exam.ipynb": changed(add="a = 0")["exam.ipynb"], "exam (1).ipynb": changed()["exam.ipynb"]},
        4,
        "`exam (1).ipynb` was graded",
    ),
    "script beside a blank": ({"exam.ipynb": json.dumps(filled()), "x.py": f"{A}\n{LOUD}"}, 2, "shared out"),
    "format 3": ({"old.ipynb": json.dumps({"worksheets": [{"cells": FORMAT_3}]})}, 4, "shared out"),
    "jupytext": (exported(as_percent, "exam.py"), 4, None),
    "nbconvert": (exported(as_nbconvert, "exam.py"), 4, "found"),
    "markdown": (exported(as_markdown, "exam.md"), 4, "found"),
    "knitr": ({"x.Rmd": "".join(chunk(label, code) for label, code in reversed(RIGHT.items()))}, 4, ""),
    "quarto": ({"x.qmd": "".join(chunk("", f"#| label: {k}\n{v}") for k, v in RIGHT.items())}, 4, None),
    "headings": (
        {"x.py": "".join(f"# Exercise {n}\n{s}\n" for n, s in enumerate(RIGHT.values(), 1))},
        4,
        "found",
    ),
    "bare": ({"x.py": "\n".join(RIGHT.values())}, 4, "shared out"),
    "standing alone": ({"x.py": "\n".join(["base = 10", "n = 0", READ, COUNT, LOUD, A])}, 4, "shared out"),
    "out of order": ({"x.py": "\n".join([COUNT, READ, LOUD, A])}, 4, "shared out"),
    "error midway": ({"x.py": "\n".join([A, "1 / 0", LOUD, COUNT, READ])}, 4, "shared out"),
    "broken midway": ({"x.py": "\n".join(["a = (base", LOUD, COUNT, READ])}, 3, "shared out"),
    "helper below": (
        {
            "x.py": "\n".join(
                [A, "def shout(s): return up(s) + END", "up = str.upper", "END = '!'", COUNT, READ]
            )
        },
        4,
        "shared out",
    ),
    "helper at the foot": (
        {
            "x.py": "\n".join(
                [A, "def shout(s): return up(s)", COUNT, READ, "def up(s): return s.upper() + '!'"]
            )
        },
        4,
        "shared out",
    ),
    "all imported": (
        {"exam.py": f"from z import *\n{A}", "z.py": "shout = lambda s: 'HI!'"},
        2,
        "shared out",
    ),
    "not evaluated": ({"x.Rmd": chunk("", A) + chunk("old, eval=FALSE", "a = 0")}, 1, "shared out"),
    "half done": ({"x.py": "\n".join([LOUD, READ])}, 2, "shared out"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recovery")
    (folder / "data.csv").write_text("1\n2\n")
    course = Course(folder, SOURCE)
    for student, (files, _, _) in CASES.items():
        (course.submissions / student).mkdir()
        for name, text in files.items():
            (course.submissions / student / name).write_text(text, encoding="utf-8")
    course.grade()
    return {result.student: result for result in examc.read_results(course.results)}


@pytest.mark.parametrize("student", CASES)
def test_work_gets_its_marks_and_every_guess_is_flagged(results, student):
    _, points, flag = CASES[student]
    assert results[student].points == points
    assert not results[student].flags if flag is None else flag in " ".join(results[student].flags)


def recovered(content, name="exam.ipynb", paper=PAPER):
    data = json.dumps(content).encode() if isinstance(content, dict) else content
    return recover(paper, Upload("ann", {name: data}))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ipynb", b"", "is empty"),
        ("a.ipynb", b'{"cells": [', "cut short"),
        ("a.ipynb", b"<!DOCTYPE html>", "web page"),
        ("a.ipynb", b"[" * 100_000, "nested too deeply"),
        ("a.ipynb", "{}".encode("utf-16"), "not UTF-8"),
        ("a.ipynb", {"cells": None}, "no notebook cells"),
        ("a.ipynb", {"cells": [own("")] * 5001}, "over 5000 cells"),
        ("a.ipynb", {"cells": [own("z = 1")], "metadata": {"examc": {"format": 99}}}, "newer examc"),
        ("a.ipynb", {"cells": [own("z = 1")]}, "nothing of this exam"),
        ("a.ipynb", filled(parse_exam(exercise("other"), "x.md")), "another exam"),
        ("a.ipynb", filled(parse_exam("# Final\n\n" + chunk("add, exercise=True"), "x.md")), "another exam"),
        ("a.pdf", b"%PDF", "no notebook or script"),
        ("a.R", b"a <- 11", "not written in the exam's language"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_graded_says_why(name, content, cause):
    submission = recovered(content, name)
    assert submission.status == "unreadable"
    assert cause in submission.flags[0]


def test_a_module_does_not_stand_in_for_a_broken_notebook():
    upload = Upload("ann", {"exam.ipynb": b'{"cel', "tools.py": LOUD.encode()})
    assert recover(PAPER, upload).status == "unreadable"


def test_another_students_variant_is_flagged():
    notebook = filled(**RIGHT)
    notebook["metadata"]["examc"]["student"] = "bo"
    assert "variant of `bo`" in recovered(notebook).flags[0]


def test_a_correction_after_release_is_not_undone_by_the_students_copy():
    source = "Wrod.\n\n" + chunk("", "limit = 1") + exercise("q", "x = None", check="assert x")
    later = parse_exam(source.replace("Wrod", "Word").replace("limit = 1", "limit = 2"), "exam.md")
    submission = recovered(filled(parse_exam(source, "exam.md"), q="x = limit"), paper=later)
    assert (submission.answers, submission.added) == ({"q": Answer(("x = limit",))}, {})


def test_questions_are_answered_in_any_kind_of_cell():
    source = chunk('why, type="essay"', "Because.", "question") + chunk('n, type="number"', "- 4", "question")
    paper = parse_exam(source, "exam.md")
    notebook = filled(paper, why="First.")
    cells = notebook["cells"]
    cells.insert(at(cells, "why") + 1, own("Second.", "markdown"))
    cells.append(own("4", "markdown"))
    answers = recovered(notebook, paper=paper).answers
    assert (answers["why"].cells, answers["n"].cells) == (("First.", "Second."), ("4",))


@pytest.mark.parametrize(
    ("language", "name", "first", "second"),
    [
        ("r", "x.R", "library(stats)\nmy.mean <- function(x)\n{\n  mean(x)\n}", "total = 1 +\n  2"),
        ("racket", "x.rkt", '(define (my-mean xs)\n; )\n(/ (apply + xs) ")"))', "(define total\n3)"),
    ],
)
def test_scripts_in_other_languages_are_divided(language, name, first, second):
    source = exercise("m", check="assert my_mean([1]) == 1", language=language)
    source += exercise("t", check="assert total == 3", language=language)
    header = "#lang racket\n" * (language == "racket")
    answers = recovered(f"{header}{first}\n{second}\n".encode(), name, parse_exam(source, "exam.md")).answers
    assert ["\n".join(answer.cells) for answer in answers.values()] == [first, second]


def test_an_untouched_exercise_does_not_borrow_anothers_function():
    source = exercise("p", check="assert f(1)") + exercise("q", check="assert f(2) and g()")
    paper = parse_exam(source + exercise("r", "def f(n): ...", check="assert f(3)"), "exam.md")
    submission = recovered(filled(paper, q="def f(n): return n\ng = f"), paper=paper)
    assert [answer.cells[0].strip() for answer in submission.answers.values()][::2] == ["", "def f(n): ..."]
    assert not submission.flags


def test_helpers_and_a_main_block_are_not_held_against_another_exercise():
    source = exercise("f", check="assert f(1)") + exercise(
        "p", solution="print(1)", check="Ex().has_output('1')"
    )
    paper = parse_exam(source + exercise("s", check="assert s(1)"), "exam.md")
    main = "if __name__ == '__main__':\n    f(input())"
    script = f"def f(x): return g(x)\ndef g(x): return x\ndef s(x): return x\nprint(1)\n{main}"
    answers = recovered(script.encode(), "x.py", paper).answers
    assert (answers["s"].cells, answers["p"].after) == (("def s(x): return x",), (main,))


def test_an_answer_typed_into_a_later_cell_is_flagged_unless_that_answer_uses_it():
    paper = parse_exam(exercise("p", check="assert a == 1") + exercise("q", check="assert b == 2"), "exam.md")
    assert recovered(filled(paper, q="a = 1\nb = 2"), paper=paper).flags
    assert not recovered(filled(paper, q="a = 1\nb = a + 1"), paper=paper).flags


def test_a_name_that_two_exercises_reuse_is_checked_after_each():
    paper = parse_exam(exercise("p", check="assert t == 3") + exercise("q", check="assert t == 4"), "exam.md")
    answers = recovered(b"t = 1\nt = t + 2\nt = 4", "x.py", paper).answers
    assert answers == {"p": Answer(("t = 1\nt = t + 2",)), "q": Answer(("t = 4",))}


EDITS = st.lists(
    st.tuples(st.sampled_from(["strip", "copy", "move", "delete", "add"]), *[st.integers(0, 99)] * 2)
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(EDITS)
def test_no_edit_loses_a_students_code(edits):
    notebook = filled(**RIGHT)
    cells, written = notebook["cells"], set(RIGHT.values())
    for edit, source, target in edits:
        source, target = source % len(cells), target % len(cells)
        if edit == "strip":
            cells[source] = own(cells[source]["source"], cells[source]["cell_type"])
        elif edit == "copy":
            cells.insert(target, twin(cells[source]))
        elif edit == "move":
            cells.insert(target, cells.pop(source))
        elif edit == "add":
            written.add(f"extra_{source} = {target}")
            cells.insert(target, own(f"extra_{source} = {target}"))
        elif cells[source]["source"] not in written:
            del cells[source]
    submission = recovered(notebook)
    kept = [s for a in submission.answers.values() for s in (*a.before, *a.cells, *a.after)]
    text = "\n".join([*kept, *(s for added in submission.added.values() for s in added)])
    assert [source for source in written if source not in text] == []


JSON = st.recursive(
    st.none()
    | st.integers()
    | st.sampled_from(["add", "answer", "given", "code", "a = (", "'''", "\ud800", "#"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["source", "id", "metadata", "examc", "role", "label", "cell_type"]), inner
        )
    ),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(JSON, max_size=4), st.text("a=()'\"#%\n `{}\\:-", max_size=40), st.sampled_from(["x.py", "x.md"])
)
def test_no_file_raises(cells, text, name):
    for submission in recovered({"cells": [*cells, own(text)]}), recovered(text.encode(), name):
        assert submission.status == "readable" or submission.flags
