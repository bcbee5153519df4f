"""Each feature, small and large, through each door: `python benchmarks/features.py [WORD...]`.

With words, only the rows whose names hold one are measured.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from http.cookiejar import CookieJar
from pathlib import Path

import nbformat
from classes import (
    EXAMC,
    GRADE,
    Task,
    hand_in,
    long_exam,
    make_course,
    markdown,
    nbgrader_cells,
    plain_exam,
    timed,
)

import examc
from examc.model.exam import Exercise
from examc.questions import model_answer

SAMPLES = Path(__file__).resolve().parent.parent / "sample_exams"
NBCONVERT = (sys.executable, "-m", "nbconvert")
FRAME = "import numpy as np, pandas as pd\nbig = pd.DataFrame({'a': np.arange(%d), 'b': 0.5, 'c': 'text'})"


def rechecked(check):
    """The plain exam, with each check rewritten from its function's name and its calls."""
    return [
        task._replace(check=check(task.label, re.findall(r"assert (.*?) == (.*)", task.check)))
        for task in plain_exam()
    ]


def as_tests(name, cases):
    rows = ", ".join(f"({call[len(name) :]}, {value})" for call, value in cases)
    return (
        f"import pytest\n@pytest.mark.parametrize('x, y', [{rows}])\ndef test_it(x, y): assert {name}(x) == y"
    )


def as_chains(name, cases):
    calls = (f"check_call({'f' + call[len(name) :]!r})" for call, _ in cases)
    return "\n".join(f"Ex().check_function_def({name!r}).{call}.has_equal_value()" for call in calls)


def at_random(name, cases):
    inputs = ", ".join(call[len(name) :] for call, _ in cases)
    return f"Ex().agrees_with_solution({name!r}, inputs=lambda rng: [rng.choice([{inputs}])])"


def frames(rows):
    check = "pd.testing.assert_frame_equal(out, solution.out)"
    return [Task("out", "out = big.assign(d=big.a * 2)", check, ("2", "3"), FRAME % rows)]


GROWTH = 'Ex().has_complexity("totals", at_most="n", inputs=lambda n: [list(range(n))])'
CLASSES = {
    "45 asserts": (plain_exam(), "", 200),
    "45 asserts, inside": (plain_exam(), ", inside=True", 200),
    "45 pytest cases": (rechecked(as_tests), "", 200),
    "45 pytest cases, inside": (rechecked(as_tests), ", inside=True", 100),
    "45 chains": (rechecked(as_chains), "", 100),
    "5 random tests": (rechecked(at_random), "", 100),
    "a complexity check": ([plain_exam()[3]._replace(check=GROWTH)], "", 40),
    "a frame of 1,000 rows": (frames(1000), "", 100),
    "a frame of 1,000,000 rows": (frames(1_000_000), "", 20),
}


def sample_course(folder, source, count):
    """A sample exam, with everyone handing in their own paper's model answers."""
    shutil.copytree(SAMPLES / Path(source).parent, folder, ignore=shutil.ignore_patterns("submissions"))
    (folder / "roster.csv").write_text("student\n" + "".join(f"s{n}\n" for n in range(count)))
    exam = folder / Path(source).name
    bundle = examc.build_exam(exam, folder / "out", roster=folder / "roster.csv")
    papers = (bundle.paper(f"s{n}").exercises for n in range(count))
    hand_in(folder, ({e.label: _model(e) for e in paper} for paper in papers))
    return folder


def _model(exercise: Exercise):
    return model_answer(exercise) if exercise.question else exercise.solution.source


def pages(results):
    """Seconds for the slowest of the marking app's main pages."""
    command = [*EXAMC, "review", str(results)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
        try:
            address = next(found[0] for line in app.stdout if (found := re.search(r"http://\S+", line)))
            browser = urllib.request.build_opener(
                urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(CookieJar())
            )
            home = browser.open(address).url.partition("?")[0]
            return max(
                called(lambda p=path: browser.open(home + p).read())
                for path in ("", "mark?exercise=runs") * 3
            )
        finally:
            app.terminate()


def called(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def report(name, unit, sizes, measure):
    if len(sys.argv) == 1 or any(word in name for word in sys.argv[1:]):
        small, large = map(measure, sizes)
        each = (large - small) / (sizes[1] - sizes[0]) * 1000
        print(
            f"| {name} | {sizes[0]}: {small:.2f} s | {sizes[1]}: {large:.2f} s | {each:.1f} ms {unit} |",
            flush=True,
        )


def main(root):
    def fresh():
        return Path(tempfile.mkdtemp(dir=root), "course")

    for name, (tasks, options, count) in CLASSES.items():
        report(
            f"grade, {name}",
            "a student",
            (5, count),
            lambda n, t=tasks, o=options: timed(*GRADE, "-j1", cwd=make_course(fresh(), t, n, o)),
        )
    for name, source in (
        ("variants", "statistics/exam.md"),
        ("R", "intro_r/exam.Rmd"),
        ("Racket", "intro_racket/exam.md"),
    ):
        report(
            f"grade, the {name} sample",
            "a student",
            (5, 40),
            lambda n, s=source: timed(*GRADE, "-j1", cwd=sample_course(fresh(), s, n)),
        )
    report(
        "build, the variants sample",
        "a student",
        (5, 500),
        lambda n: called(lambda: sample_course(fresh(), "statistics/exam.md", n)),
    )

    graded = {}

    def results(count):
        if count not in graded:
            timed(*GRADE, cwd=graded.setdefault(count, make_course(fresh(), plain_exam(), count)))
        return graded[count]

    def through_the_api(count):
        folder = make_course(fresh(), plain_exam(), count)
        return called(
            lambda: examc.grade_exam(folder / "exam.md", folder / "submissions", folder / "results", jobs=1)
        )

    report("grade_exam(), 45 asserts", "a student", (5, 200), through_the_api)
    for name, command in {
        "grade again, unchanged": GRADE,
        "export json": (*EXAMC, "export", "results"),
        "export notebooks": (*EXAMC, "export", "results", "--format", "notebooks", "-o", "all.zip"),
        "report": (*EXAMC, "report", "results"),
    }.items():
        report(name, "a student", (5, 1000), lambda n, c=command: timed(*c, cwd=results(n)))
    report("review, slowest page", "a student", (5, 1000), lambda n: pages(results(n) / "results"))

    def sources(count):
        (folder := fresh()).mkdir()
        tasks = long_exam(count)
        (folder / "exam.md").write_text(markdown(tasks))
        nbformat.write(nbformat.v4.new_notebook(cells=nbgrader_cells(tasks)), folder / "old.ipynb")
        return folder

    for name, command in {
        "build": (*EXAMC, "build", "exam.md"),
        "check": (*EXAMC, "check", "exam.md"),
        "import": (*EXAMC, "import", "old.ipynb", "-o", "new.md"),
        "nbconvert --to examc": (*NBCONVERT, "--to", "examc", "exam.md", "--output-dir", "out"),
        "nbconvert --to examc-key": (*NBCONVERT, "--to", "examc-key", "exam.md", "--output-dir", "out"),
    }.items():
        report(name, "an exercise", (5, 200), lambda n, c=command: timed(*c, cwd=sources(n)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
