"""Whole exams and whole scripts, as R's and Racket's users have them."""

import json
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner
from exams import Course, chunk, exercise
from jupyter_client.manager import KernelManager

import examc
from examc.cli import main
from examc.model.exam import Exam
from examc.model.problems import MachineError
from examc.runner import Allowance, Launcher, Settings

SAMPLES = Path(__file__).parents[2] / "sample_exams"
EXAMINR = """---
title: "Quiz"
output:
  examinr::exam_document:
    id: quiz
runtime: shiny_prerendered
---

```{r setup, include=FALSE}
library(examinr)
```

# Cars

```{r cars-data}
write.csv(mtcars, "cars.csv")
```

```{r cars, exercise=TRUE, exercise.setup="cars-data", exercise.solution="cars-sol", exercise.points=3, exercise.lines=4, exercise.autocomplete=FALSE, exercise.df_print="text"}
```

```{r cars-sol}
boxplot(mpg ~ cyl, read.csv("cars.csv"))
```
"""
WORKSHEET = """x <- c(4, 9)
stem <- file_path_sans_ext("data.csv")
root <- function(v) sqrt(v)
"""


def test_an_examinr_document_builds_and_its_plots_are_shown(need, tmp_path):
    need("r")
    course = Course(tmp_path, EXAMINR)
    course.submit(
        "ada", {"cars": 'cars <- read.csv("cars.csv")\nhead(cars, 1)\nboxplot(cars$mpg)\nhist(cars$hp)'}
    )
    assert course.grade()["ada"]["cars"].status == "manual"
    page = (course.results / "feedback/ada.html").read_text()
    assert page.count("data:image/png;base64,iVBOR") == 2
    assert "Mazda RX4" in page and "dataframe" not in page.partition("</style>")[2]
    assert CliRunner().invoke(main, ["report", str(course.results)]).exit_code == 0
    assert "data:image/png;base64,iVBOR" in (course.results / "report.html").read_text()


def test_whole_scripts_are_graded_against_a_solution_document(need, tmp_path):
    need("r")
    check = "assert x == solution.x\nassert stem == solution.stem\nassert root(x) == solution.root(x)"
    course = Course(
        tmp_path, exercise("work", solution="library(tools)\n" + WORKSHEET, check=check, language="r")
    )
    document = (
        "---\ntitle: Mine\n---\n\n```{r}\nlibrary(tools)\n```\n\nProse.\n\n```{r}\n"
        + WORKSHEET
        + "View(x)\n```\n"
    )
    scripts = {"plain.R": "install.packages('tools')\nlibrary(tools)\n" + WORKSHEET, "forgot.R": WORKSHEET}
    for name, text in (scripts | {"knitted.Rmd": document, "quarto.qmd": document}).items():
        (course.submissions / name).write_text(text)
    results = {student: found["work"] for student, found in course.grade().items()}
    assert [results[student].status for student in ("plain", "knitted", "quarto")] == ["correct"] * 3
    assert results["forgot"].points < 1
    assert 'could not find function "file_path_sans_ext"' in results["forgot"].message


def test_a_data_provider_gives_each_student_values_of_their_own(need, tmp_path):
    need("r")
    source = chunk("draw, provider=TRUE", "v <- sample(1000, 3)\n.total <- sum(v)", "r") + "Add `r v`.\n\n"
    source += exercise(
        "add", solution="total <- .total", check="assert total == solution.total", language="r"
    )
    (tmp_path / "exam.Rmd").write_text(source)
    (tmp_path / "roster.csv").write_text("student\nada\nbob\n")
    examc.build_exam(tmp_path / "exam.Rmd", tmp_path / "out", roster=tmp_path / "roster.csv")
    given = json.loads((tmp_path / "out/student/ada/exam.ipynb").read_text())["cells"]
    values = next("".join(cell["source"]) for cell in given if "v <- " in "".join(cell["source"]))
    assert ".total" not in json.dumps(given)
    (tmp_path / "in").mkdir()
    for student in ("ada", "bob"):
        (tmp_path / f"in/{student}.R").write_text(values.replace("v <- ", "total <- sum(", 1).strip() + ")")
    examc.grade_exam(tmp_path / "out/exam.bundle", tmp_path / "in", tmp_path / "results", jobs=1)
    assert [result.points for result in examc.read_results(tmp_path / "results")] == [1, 0]


@pytest.mark.parametrize(
    ("language", "path"), [("r", "intro_r/exam.Rmd"), ("racket", "intro_racket/exam.md")]
)
def test_the_samples_check_out(need, language, path):
    need(language)
    result = CliRunner().invoke(main, ["check", str(SAMPLES / path)])
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    ("language", "advice"), [("r", "r-cran-irkernel"), ("racket", "apt install racket"), ("julia", "julia")]
)
def test_a_missing_language_says_what_to_install(need, tmp_path, monkeypatch, language, advice):
    need("bash")
    course = Course(tmp_path, exercise("q", check="assert x", language=language))
    course.submit("ada", {"q": "1"})
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MachineError, match=advice):
        course.grade()


@pytest.mark.parametrize(
    ("language", "kernel", "cell"),
    [("r", "ir", "cat(6 * 7)"), ("racket", "examc-racket", "(display (* 6 7))")],
)
def test_forks_are_confined_on_an_older_linux(need, language, kernel, cell):
    need(language)
    with Launcher(Exam("", (), language, kernel), {}, Settings(landlock=1)) as launcher:
        started = launcher.start()
        assert started.run(cell, Allowance(5, 1 << 30)).printed == "42"
        forks = [p for p in psutil.Process().children(recursive=True) if p.cwd() == str(started.folder)]
        states = [Path(f"/proc/{fork.pid}/status").read_text() for fork in forks]
        assert any("Seccomp:\t2" in state and "NoNewPrivs:\t1" in state for state in states)
        started.close()


def test_students_can_install_and_use_the_racket_kernel(need, tmp_path, monkeypatch):
    need("racket")
    assert CliRunner().invoke(main, ["kernel", "--prefix", str(tmp_path)]).exit_code == 0
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "share/jupyter"))
    manager = KernelManager(kernel_name="examc-racket", transport="ipc", ip=str(tmp_path / "k"))
    manager.start_kernel()
    client = manager.client()
    shown = []

    def run(code, **more):
        reply = client.execute_interactive(
            code, timeout=30, output_hook=lambda m: shown.append(m["content"]), **more
        )
        return reply["content"]

    try:
        client.start_channels()
        client.wait_for_ready(60)
        run("(define my-word (read-line)) my-word", allow_stdin=True, stdin_hook=lambda _: client.input("hi"))
        assert {"name": "stdout", "text": '"hi"\n'} in shown
        assert "access denied" in run(f'(file->string "{__file__}")')["evalue"]
        assert client.complete("(list my-w", reply=True, timeout=30)["content"]["matches"] == ["my-word"]
        run("(examc-autocomplete #f)")
        assert client.complete("(list my-w", reply=True, timeout=30)["content"]["matches"] == []
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


@pytest.mark.parametrize(
    ("language", "suffix", "homework", "tests"),
    [
        (
            "racket",
            "rkt",
            "#lang racket\n(provide square)\n(define (square x) (+ x x))\n",
            '#lang racket\n(require rackunit "homework.rkt")\n(check-equal? (square 2) 4)\n(check-equal? (square 3) 9)\n',
        ),
        (
            "r",
            "R",
            "square <- function(x) x + x\n",
            'source("homework.R")\nexpect_equal(square(2), 4)\nexpect_equal(square(3), 9)\n',
        ),
    ],
    ids=["racket", "r"],
)
def test_plain_files_are_tested(need, tmp_path, language, suffix, homework, tests):
    need(language)
    paths = [tmp_path / f"{name}.{suffix}" for name in ("homework", "tests")]
    for path, text in zip(paths, (homework, tests), strict=True):
        path.write_text(text)
    assert "50" in CliRunner().invoke(main, ["test", *map(str, paths)]).output
