"""A whole paper: order, recovery after a bad cell, and the cells that students add."""

import json

import nbformat
import pytest
from exams import Course, chunk, exercise
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

import examc
from examc.runner import policy

EXAM = (
    "---\nexercise: {timelimit: 0.4, memory: 200 MiB}\n---\n\n"
    + chunk("given", "base = 10")
    + exercise("before", check="assert double(2) == 4")
    + exercise("middle", check="assert word == 'hi'")
    + exercise("after", check="assert triple(2) == 6 + base - 10")
)
RIGHT = {
    "before": "def double(x): return 2 * x",
    "middle": "word = 'hi'",
    "after": "def triple(x): return double(x) + x",
}
BAD = {
    "loop": ("while True: pass", "timeout"),
    "stubborn": ("while True:\n    try:\n        while True: pass\n    except BaseException: pass", "timeout"),
    "sleep": ("import time\ntime.sleep(600)", "timeout"),
    "exit": ("import os\nos._exit(0)", "crashed"),
    "quit": ("exit()", "error"),
    "syntax": ("def f(:", "error"),
    "hoard": ("xs = []\nwhile True: xs.append(bytearray(50 << 20))", "memory"),
    "flood": ("while True: print('x' * 99)", "timeout"),
    "surrogate": ("print('\\ud800')\nraise ValueError('\\ud800')", "error"),
    "fork": ("import os\nos.fork()", "wrong"),
    "closes-output": ("import sys\nsys.stdout.close()", "wrong"),
    "removes-folder": ("import os, shutil\nshutil.rmtree(os.getcwd())", "wrong"),
}  # fmt: skip


def with_cell(course, answers, label, source):
    notebook = course.notebook(answers)
    cells = notebook["cells"]
    at = max(n for n, cell in enumerate(cells) if cell["metadata"]["examc"].get("label") == label)
    cells.insert(at + 1, nbformat.v4.new_code_cell(source))
    return notebook


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("sitting"), EXAM)
    for name, (source, _) in BAD.items():
        course.submit(name, RIGHT | {"middle": source})
    course.save("plays", with_cell(course, RIGHT, "middle", "word = 'scratch'"))
    course.save(
        "finishes", with_cell(course, RIGHT | {"middle": "word = 'HI'"}, "middle", "word = word.lower()")
    )
    course.save("stalls", with_cell(course, RIGHT, "before", "while True: pass"))
    course.submit("ahead", {"before": RIGHT["before"] + "\n" + RIGHT["after"], "middle": RIGHT["middle"]})
    course.save(
        "backward", with_cell(course, RIGHT | {"middle": "word = re.escape('hi')"}, "after", "import re")
    )
    course.marks = course.grade(jobs=2)
    return course


@pytest.mark.parametrize("name", BAD)
def test_a_bad_cell_costs_its_own_exercise_alone(course, name):
    marks = course.marks[name]
    assert [(e.status, e.points) for e in marks.values()] == [
        ("correct", 1),
        (BAD[name][1], 0),
        ("correct", 1),
    ]


@pytest.mark.parametrize(
    ("name", "flagged"), [("plays", False), ("finishes", True), ("stalls", True), ("ahead", True)]
)
def test_work_outside_the_answer_cell_costs_nothing(course, name, flagged):
    result = next(r for r in examc.read_results(course.results) if r.student == name)
    assert (result.points, bool(result.flags)) == (3, flagged)


def test_an_answer_that_needs_a_later_cell_is_flagged(course):
    result = next(r for r in examc.read_results(course.results) if r.student == "backward")
    assert result.points == 2
    assert "`re`, which only a later cell defines" in result.flags[-1]


def test_a_blank_answer_earns_nothing_from_an_earlier_one(tmp_path):
    check = "assert f(2) == 4"
    course = Course(tmp_path, exercise("loop", check=check) + exercise("recursion", check=check))
    course.submit("ada", {"loop": "def f(n): return 2 * n"})
    assert [mark.status for mark in course.grade()["ada"].values()] == ["correct", "unanswered"]


@pytest.mark.parametrize(
    ("given", "check", "first", "second"),
    [
        ("stock = [1]", "add(stock)\nassert stock == [1, 2]", "def add(xs): xs.append(2)", "n = sum(stock)"),
        ("", "assert next(ids) == 0", "ids = iter(range(9))", "n = next(ids)"),
        ("import random\nrandom.seed(3)", "assert roll() < 1", "def roll(): return random.random()", "n = random.random()"),
        ("", "assert tick() == 1", "log = []\ndef tick(): return log.append(0) or len(log)", "n = tick()"),
    ],
)  # fmt: skip
def test_what_a_check_did_to_the_kernel_costs_no_later_exercise(tmp_path, given, check, first, second):
    later = exercise("second", solution=second, check="assert n == solution.n")
    course = Course(tmp_path, chunk("given", given) + exercise("first", solution=first, check=check) + later)
    course.submit("right", {"first": first, "second": second})
    course.submit("wrong", {"first": first, "second": second + " + 7"})
    marks = course.grade()
    assert [mark.points for student in marks.values() for mark in student.values()] == [1, 1, 1, 0]


@pytest.mark.parametrize("provisioner", ["examc-sandbox", "examc-fork"])
def test_a_kernel_driven_by_jupyter_client_gives_the_same_marks(tmp_path, provisioner):
    check = "seen = []\nassert f(seen.append) == 1 and seen == [2]\nwith keyboard('a'):\n    assert g() == solution.g()"
    answer = "def f(tell): return tell(2) or 1\ndef g(): return input()"
    course = Course(
        tmp_path,
        EXAM + exercise("talk", check=check.replace("solution.g()", "solution.a"), solution="a = 'a'"),
    )
    course.submit("ada", RIGHT | {"middle": "import os\nos._exit(0)", "talk": answer})
    marks = course.grade(provisioner=provisioner)["ada"]
    assert [mark.status for mark in marks.values()] == ["correct", "crashed", "correct", "correct"]


def test_any_jupyter_client_can_start_a_fork_from_its_kernelspec(tmp_path):
    specs = KernelSpecManager(kernel_dirs=[str(policy.KERNELS)])
    manager = KernelManager(kernel_name="python", kernel_spec_manager=specs)
    manager.start_kernel(cwd=tmp_path)
    client, seen = manager.client(), []
    try:
        client.start_channels()
        client.wait_for_ready(60)
        client.execute_interactive(
            "6 * 7", output_hook=lambda message: seen.append(message["content"]), timeout=60
        )
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert '"text/plain": "42"' in json.dumps(seen)


def test_a_foreign_provisioner_needs_consent(course):
    with pytest.raises(examc.ExamcError, match="--no-sandbox"):
        course.grade(provisioner="local-provisioner")
