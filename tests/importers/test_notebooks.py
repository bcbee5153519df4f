"""nbgrader's and otter's notebooks, imported and then graded for real."""

import json
import re

import pytest
from click.testing import CliRunner
from exams import Course
from hypothesis import given, settings
from hypothesis import strategies as st

import examc
from examc.build import notebook_bytes
from examc.cli import main
from examc.model.problems import InputError

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


def cell(source, kind="code", shows=None, prints=None, **marks):
    outputs = [{"output_type": "stream", "name": "stdout", "text": prints}] * bool(prints)
    outputs += [{"output_type": "execute_result", "data": {"text/plain": shows}}] * bool(shows)
    return {
        "cell_type": kind,
        "source": source,
        "outputs": outputs,
        "metadata": {"nbgrader": marks} if marks else {},
    }


def text(source, **marks):
    return cell(source, "markdown", **marks)


def raw(source):
    return cell(source, "raw")


def block(name, *cells, config=""):
    return [raw(f"# BEGIN {name}\n{config}"), *cells, raw(f"# END {name}")]


def save(path, cells):
    path.write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}), encoding="utf-8")
    return path


def imported(folder, cells, out="exam.md"):
    report = examc.import_exam(save(folder / "source.ipynb", cells), folder / "new" / out)
    assert not report.faults
    return examc.read_exam(folder / "new" / out), "\n".join(map(str, report.notes))


NBGRADER = [
    text("# Rivers\n\nAnswer every part."),
    text("Lengths are in `rivers.csv`.\n\n```{python}\nnot_a_chunk\n```"),
    cell("import math"),
    cell(
        "def half(x):\n    ### BEGIN SOLUTION\n    return x / 2  # secret\n    ### END SOLUTION",
        solution=True,
        grade_id="half",
    ),
    cell(
        "assert half(4) == 2\n### BEGIN HIDDEN TESTS\nassert half(3) == 1.5  # secret\n### END HIDDEN TESTS",
        grade=True,
        points=3,
    ),
    cell(
        "from math import isclose\nif 'half' not in dir():\n    raise NameError\nzero = half(0)",
        grade=True,
        points=1,
    ),
    text("Now read the file, and count its rows."),
    cell("rows = len(open('rivers.csv').readlines())  # secret", solution=True, grade_id="rows"),
    cell("twice = rows * 2"),
    cell("assert isclose(twice, 4)", grade=True, points=2),
    cell("score = 2 if rows == 2 else 0\nscore", grade=True, points=2),
    text("Why are rivers bent?"),
    text(
        "Erosion, a secret.\n=== BEGIN MARK SCHEME ===\nsecret scheme\n=== END MARK SCHEME ===",
        solution=True,
        grade=True,
        points=4,
        grade_id="why",
    ),
    text("That is the end of the assignment."),
]


def released(**answers):
    """As nbgrader would hand it out, and a student fill it in."""
    cells = []
    for each in NBGRADER:
        marks = each["metadata"].get("nbgrader", {})
        source = re.sub(r"(?s)### BEGIN HIDDEN TESTS.*", "", each["source"])
        if marks.get("solution"):
            stub = (
                "# YOUR CODE HERE\nraise NotImplementedError()"
                if each["cell_type"] == "code"
                else "YOUR ANSWER HERE"
            )
            source = answers.get(marks["grade_id"], stub)
        cells.append({**each, "source": source})
    return cells


@pytest.fixture(scope="module", params=["exam.md", "exam.ipynb"])
def from_nbgrader(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nbgrader")
    (folder / "rivers.csv").write_text("a\nb\n")
    (folder / "unrelated.csv").write_text("private")
    return folder, *imported(folder, NBGRADER, request.param), request.param


def test_nbgrader_keeps_points_and_files_and_shows_no_secret(from_nbgrader):
    _, exam, notes, _ = from_nbgrader
    assert [(e.label, e.options.points) for e in exam.exercises] == [("half", 4), ("rows", 4), ("why", 4)]
    assert (exam.title, exam.files) == ("Rivers", ("rivers.csv",))
    assert "secret scheme" in exam.exercises[2].solution.source
    shown = notebook_bytes(exam).decode()
    assert "secret" not in shown
    assert all(
        kept in shown for kept in ("def half(x):", "assert half(4) == 2", "not_a_chunk", "import math")
    )
    assert re.search(r"cell 9: .*also runs", notes)
    assert re.search(r"cell 11: .*no partial credit", notes)


def test_notebooks_released_by_nbgrader_are_graded(from_nbgrader):
    folder, _, _, name = from_nbgrader
    (folder / "in").mkdir()
    save(
        folder / "in/right.ipynb",
        released(half="def half(x):\n    return x / 2", rows="rows = 2", why="Mud."),
    )
    save(folder / "in/floor.ipynb", released(half="def half(x):\n    return x // 2", rows="rows = 3"))
    save(folder / "in/blank.ipynb", released())
    examc.grade_exam(folder / "new" / name, folder / "in", folder / "results", jobs=1)
    results = {r.student: r for r in examc.read_results(folder / "results")}
    marks = {student: [e.points for e in r.exercises] for student, r in results.items()}
    assert marks == {"right": [4, 4, None], "floor": [1, 0, 0], "blank": [0, 0, 0]}
    assert {e.status for e in results["blank"].exercises[1:]} == {"unanswered"}
    assert not results["right"].flags


def test_tasks_and_answers_that_are_both_tested_and_marked(tmp_path):
    cells = [
        cell("x = 1", solution=True, grade=True, points=2, grade_id="x"),
        cell("assert x == 1", grade=True, points=1),
        text("Draw it.\nBEGIN MARK SCHEME\nsecret\nEND MARK SCHEME", task=True, points=5, grade_id="draw"),
    ]
    exam, _ = imported(tmp_path, cells)
    assert [(e.label, e.options.points) for e in exam.exercises] == [("x", 1), ("x-by-hand", 2), ("draw", 5)]
    assert b"secret" not in notebook_bytes(exam)
    save(tmp_path / "ann.ipynb", [cells[0], cells[1], text("Draw it.", task=True), text("A circle.")])
    examc.grade_exam(tmp_path / "new/exam.md", tmp_path / "ann.ipynb", tmp_path / "results", jobs=1)
    assert [e.status for e in examc.read_results(tmp_path / "results")[0].exercises] == [
        "correct",
        "manual",
        "manual",
    ]


def test_autotest_lines_compare_with_the_solution(tmp_path):
    tests = [
        cell("### AUTOTEST f(2); f(3)", grade=True, points=2),
        cell("assert f(0) == 0", grade=True, points=1),
    ]
    imported(tmp_path, [cell("def f(x): return x * x", solution=True, grade_id="f"), *tests])
    course = Course(tmp_path / "course", (tmp_path / "new/exam.md").read_text())
    course.submit("right", {"f": "f = lambda x: x**2"})
    course.submit("wrong", {"f": "f = lambda x: x * 2"})
    assert {student: found["f"].points for student, found in course.grade().items()} == {
        "right": 3,
        "wrong": 1,
    }


def test_a_test_goes_to_the_answer_that_it_is_about(tmp_path):
    answers = [cell(f"{name} = 1", solution=True, grade_id=name) for name in "ab"]
    tests = [cell("assert a", grade=True, points=1), cell("assert b", grade=True, points=2)]
    assert [e.options.points for e in imported(tmp_path, answers + tests)[0].exercises] == [1, 2]


def test_images_become_files_and_a_missing_one_is_listed(tmp_path):
    prose = {**text("![a](attachment:a.png) ![b](gone.png)"), "attachments": {"a.png": {"image/png": PIXEL}}}
    exam, notes = imported(tmp_path, [prose, cell("x = 1", solution=True, grade_id="x")])
    assert exam.parts[0].attachments == {"images/1-a.png": {"image/png": PIXEL}}
    assert "cell 1: The image `gone.png`" in notes


CONFIG = '""" # BEGIN TEST CONFIG\n{}\n""" # END TEST CONFIG\n'
PROMPTED = (
    '# BEGIN SOLUTION NO PROMPT\ndef greet():\n    print("hi")  # secret\n# END SOLUTION\n'
    '""" # BEGIN PROMPT\ndef greet(): ...\n"""; # END PROMPT'
)
OTTER = [
    raw("# ASSIGNMENT CONFIG\nexport_cell: false"),
    cell("import otter\ngrader = otter.Notebook()\nside = 3"),
    text("# Ignore\nsecret"),
    *block(
        "QUESTION",
        text("Square it."),
        *block("SOLUTION", cell("area = side**2 # SOLUTION\nsecret = 1 # SOLUTION NO PROMPT")),
        *block(
            "TESTS",
            cell(CONFIG.format("points: 1\nfailure_message: Be positive.") + "area > 0", shows="True"),
            cell("# HIDDEN\n[area, 'secret']", shows="[9, 'secret']"),
        ),
        config="name: area\npoints: 4",
    ),
    *block(
        "QUESTION",
        *block("SOLUTION", cell(PROMPTED)),
        *block(
            "TESTS", cell("greet()", prints="hi\n"), cell("def test_it(greet):\n    assert greet() is None")
        ),
        config="name: greet",
    ),
    *block(
        "QUESTION",
        text("Why?"),
        *block("SOLUTION", text("A secret.")),
        config="name: why\nmanual: true\npoints: 2",
    ),
]
OLD_OTTER = [
    cell("side = 3"),
    text("Square it.\n\n```\nBEGIN QUESTION\nname: area\npoints:\n  - 1\n  - 3\n```"),
    cell("area = side**2 # SOLUTION"),
    cell("## Test ##\narea > 0", shows="True"),
    cell("## Hidden Test ##\n[area, 'secret']", shows="[9, 'secret']"),
    text("```\nBEGIN QUESTION\nname: greet\n```"),
    cell(PROMPTED),
    cell("# TEST\ngreet()", prints="hi\n"),
    cell("# HIDDEN TEST\ngreet() is None", shows="True", prints="hi\n"),
    text("Why?\n\n```\nBEGIN QUESTION\nname: why\nmanual: true\npoints: 2\n```"),
    text("**SOLUTION:** A secret."),
]


@pytest.mark.parametrize("cells", [OTTER, OLD_OTTER], ids=["current", "old"])
def test_otter_tests_keep_their_meaning(tmp_path, cells):
    exam, _ = imported(tmp_path, cells)
    shown = notebook_bytes(exam).decode()
    assert not re.search("secret|otter|BEGIN", shown)
    assert all(kept in shown for kept in ("area = ...", "def greet(): ...", "assert area > 0", "Square it."))
    course = Course(tmp_path / "course", (tmp_path / "new/exam.md").read_text())
    course.submit("right", {"area": "area = 9", "greet": "def greet(): print('hi')", "why": "So."})
    course.submit("near", {"area": "area = 9.0", "greet": "def greet(): print('Hi')"})
    marks = {student: [e.points for e in found.values()] for student, found in course.grade().items()}
    assert marks == {"right": [4, 1, None], "near": [1, 0.5 if cells is OTTER else 0, 0]}


def answer(source):
    return [cell(source, solution=True, grade_id="q")]


def question(*cells):
    return block("QUESTION", *cells, config="name: q")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (answer("### BEGIN SOLUTION\nx = 1"), "never ends"),
        (answer("x = 1\n### END SOLUTION"), "cell 1, line 2: .*damaged"),
        (answer("### BEGIN SOLUTON\nx = 1\n### END SOLUTON"), "damaged"),
        ([*answer("x"), cell("### BEGIN SOLUTION\nx = 1\n### END SOLUTION")], "cell 2.*students would see"),
        ([*answer("x"), cell("### BEGIN HIDEN TESTS\nassert x", grade=True)], "damaged"),
        ([*answer("x"), cell("### BEGIN HIDDEN TESTS\nassert x", grade=True)], "never ended"),
        ([*answer("x"), cell("assert x", grade=True, points="many")], "points"),
        (question(raw("# BEGIN SOLUTON"), cell("x = 1"), raw("# END SOLUTION")), "cell 2: .*damaged"),
        (question(raw("# BEGIN TESTS"), cell("x == 1")), "END TESTS"),
        (question(*block("SOLUTION", cell("x = 1 # SOLUTON\ny = 2 # SOLUTION"))), "damaged"),
        (question(*block("SOLUTION", cell("# BEGIN SOLUTION\nx = 1"))), "never ended"),
        (question()[:1], "never ended"),
        (block("QUESTION", config="name: [q"), "can't be read"),
        ([cell("x = 1")], "No cell has"),
    ],
)
def test_damage_stops_the_import_with_nothing_written(tmp_path, cells, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, cells)
    assert not (tmp_path / "new").exists()


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from([NBGRADER, OTTER, OLD_OTTER]), st.integers(0, 999), st.integers(0, 999), st.booleans())
def test_a_slip_in_one_marker_never_shows_a_secret(tmp_path_factory, cells, which, where, whole_line):
    pattern = r"(?:BEGIN|END) [A-Z ]+|(?<=# )(?:SOLUTION|HIDDEN)\b"
    markers = [(i, m) for i, c in enumerate(cells) for m in re.finditer(pattern, c["source"])]
    index, marker = markers[which % len(markers)]
    source, at = cells[index]["source"], marker.start() + where % len(marker[0])
    if whole_line and marker[0].startswith(("BEGIN", "END")):
        source = source[: source.rfind("\n", 0, at) + 1] + source[marker.end() :]
    else:
        source = source[:at] + source[at + 1 :]
    folder = tmp_path_factory.mktemp("slip")
    try:
        examc.import_exam(
            save(
                folder / "s.ipynb", [*cells[:index], {**cells[index], "source": source}, *cells[index + 1 :]]
            ),
            folder / "exam.md",
        )
        shown = notebook_bytes(examc.read_exam(folder / "exam.md"))
    except InputError:
        return
    assert b"secret" not in shown, source


def test_the_command_lists_its_notes_and_never_replaces_an_edited_exam(tmp_path):
    arguments = ["import", str(save(tmp_path / "s.ipynb", OTTER)), "-o", str(tmp_path / "exam.md")]
    first = CliRunner().invoke(main, arguments)
    assert "cell 2: Calls to otter were left out." in first.output
    assert "exercises: 3, points: 7" in first.output
    (tmp_path / "exam.md").write_text("edited")
    assert CliRunner().invoke(main, arguments).exit_code == 1
    assert (tmp_path / "exam.md").read_text() == "edited"
    assert CliRunner().invoke(main, [*arguments, "--force"]).exit_code == 0
