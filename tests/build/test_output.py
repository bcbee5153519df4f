import json
import subprocess
import sys
from itertools import takewhile

import pytest
from click.testing import CliRunner
from exams import chunk, exercise

from examc import ExamcError, build_exam
from examc.build import load_bundle
from examc.cli import main

SOLUTION = "answer = sum(range(10))  # SECRET"
EXAM = exercise("q", solution=SOLUTION, check="assert answer == 45  # SECRET")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")


def build(folder, patterns="[]", body=EXAM, **settings):
    write(folder, {"exam.md": f"---\nfiles: {patterns}\n---\n{body}"})
    build_exam(folder / "exam.md", folder / "out", **settings)
    return contents(folder / "out/student")


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_the_same_source_builds_the_same_bytes_and_runs_nothing(tmp_path):
    touch = f"open({str(tmp_path / 'ran')!r}, 'w')"
    for name in "ab":
        write(tmp_path / name, {"data/é 1.csv": "x\n"})
        files = build(
            tmp_path / name, "[data]", chunk("", touch) + exercise("q", setup=touch, solution=touch)
        )
    assert files["data/é 1.csv"] == b"x\n"
    assert contents(tmp_path / "a/out") == contents(tmp_path / "b/out")
    assert not (tmp_path / "ran").exists()


def test_a_wildcard_passes_over_the_authors_files(tmp_path):
    authors = [
        "exam.md~",
        "exam.key.html",
        "exam.html",
        ".git/x",
        "test_r.py",
        "old/exam.bundle",
        "old/student/x",
    ]
    write(
        tmp_path, dict.fromkeys([*authors, "results/gradebook.sqlite", "results/feedback/a.html"], "SECRET")
    )
    write(tmp_path, {"data.csv": "1", "exam.csv": "2", "test_r.csv": "3"})
    (tmp_path / "link.txt").symlink_to("exam.md")
    body = EXAM + chunk('r, exercise=True, exercise.check="c"') + chunk('c, file="test_r.py"')
    build(tmp_path, '["**"]', body)
    files = build(tmp_path, '["**", "*"]', body)
    assert sorted(files) == ["data.csv", "exam.csv", "exam.ipynb", "test_r.csv"]
    assert not any(b"SECRET" in data for data in files.values())


@pytest.mark.parametrize(
    ("patterns", "files", "words"),
    [
        ("[exam.md]", {}, "is the author's"),
        ('["*.md"]', {"last-year.md": EXAM}, "holds a solution"),
        ("[try.py]", {"try.py": f"import os\n{SOLUTION}\n"}, "holds a solution"),
        ("[n.ipynb]", {"n.ipynb": json.dumps({"cells": [{"source": [SOLUTION]}]})}, "holds a solution"),
        ('["*.pdf"]', {"Q1_Solutions.pdf": ""}, "named like an answer"),
        ("[../x.csv]", {}, "outside the exam's folder"),
        ("[x.csv]", {}, "No file matches"),
    ],
)
def test_files_that_stop_the_build(tmp_path, patterns, files, words):
    write(tmp_path, files)
    with pytest.raises(ExamcError, match=f"exam.md:2: .*{words}"):
        build(tmp_path, patterns)
    assert not (tmp_path / "out").exists()


def test_a_build_leaves_nothing_stale_and_a_failed_one_changes_nothing(tmp_path):
    write(tmp_path, {"key.txt": "SECRET"})
    build(tmp_path, "[key.txt]")
    assert list(build(tmp_path)) == ["exam.ipynb"]
    before = contents(tmp_path / "out")
    with pytest.raises(ExamcError):
        build(tmp_path, body=EXAM + chunk("r-solution", "1"))
    assert contents(tmp_path / "out") == before


def test_someone_elses_folder_is_not_replaced(tmp_path):
    write(tmp_path, {"out/student/thesis.txt": "Years of work."})
    with pytest.raises(ExamcError, match="won't replace it"):
        build(tmp_path)
    assert (tmp_path / "out/student/thesis.txt").exists()


def test_images_reach_the_student(tmp_path):
    write(tmp_path, {"exam/img/a b.png": "A", "exam/c.svg": "C", "shared.png": "B"})
    prose = '![a](img/a%20b.png "t") ![b](../shared.png) <img src="c.svg"> ![](https://example.org/x.png)\n\n'
    files = build(tmp_path / "exam", body=prose + EXAM)
    cell = json.loads(files["exam.ipynb"])["cells"][1]
    assert (files["img/a b.png"], files["c.svg"]) == (b"A", b"C")
    assert cell["attachments"] == {"1.png": {"image/png": "Qg=="}}
    assert cell["source"].startswith(prose.replace("../shared.png", "attachment:1.png"))


def test_only_the_attachments_that_a_cell_shows_are_kept(tmp_path):
    pasted = {"a.png": {"image/png": "QQ=="}, "deleted.png": {"image/png": "SECRET"}}
    cells = [
        {"cell_type": "markdown", "source": "![a.png](attachment:a.png)", "attachments": pasted},
        {"cell_type": "code", "metadata": {"label": "q", "exercise": True}, "outputs": [{"text": "SECRET"}]},
    ]
    write(tmp_path, {"exam.ipynb": json.dumps({"cells": cells})})
    build_exam(tmp_path / "exam.ipynb", tmp_path / "out")
    (notebook,) = contents(tmp_path / "out/student").values()
    assert (b"QQ==" in notebook, b"SECRET" in notebook) == (True, False)


def test_a_new_exam_builds_and_is_never_overwritten(tmp_path):
    run = CliRunner().invoke
    assert run(main, ["new", str(tmp_path / "mid-term")]).exit_code == 0
    assert run(main, ["new", str(tmp_path / "mid-term")]).exit_code == 1
    built = run(main, ["build", str(tmp_path / "mid-term/exam.md"), "-o", str(tmp_path / "out")])
    assert built.output.startswith("Mid term: 2 exercises, worth 3.")
    assert load_bundle(tmp_path / "out/exam.bundle") == load_bundle(tmp_path / "mid-term/exam.md")


def test_building_imports_no_jupyter_library(tmp_path):
    write(tmp_path, {"exam.md": EXAM})
    code = "import examc, sys; examc.build_exam('exam.md', 'out'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert not {"nbformat", "nbconvert", "jupyter_client", "IPython", "zmq"}.intersection(loaded)


def test_watching_outlives_a_mistake(tmp_path):
    write(tmp_path, {"exam.md": EXAM})
    command = [sys.executable, "-m", "examc", "build", "exam.md", "--watch"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as watcher:

        def report():
            return "".join(takewhile(lambda line: not line.startswith("Watching"), watcher.stdout))

        try:
            assert "1 exercise," in report()
            write(tmp_path, {"exam.md": EXAM + chunk("r-sol", "1")})
            assert "named like a solution" in report()
            write(tmp_path, {"exam.md": EXAM + exercise("r")})
            assert "2 exercises" in report()
        finally:
            watcher.terminate()
    assert len(load_bundle(tmp_path / "out/exam.bundle").exam.exercises) == 2
