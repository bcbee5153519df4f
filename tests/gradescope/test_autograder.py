"""The exported zip, unpacked and run in a folder laid out as Gradescope's."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from exams import Course, chunk, exercise

from examc.cli import main
from examc.gradescope import autograder, export_autograder, run_autograder
from examc.model.problems import ExamcError

SOURCE = (
    "---\ndeadline:\n  due: 2030-01-01 12:00 UTC\n  penalty: 50%\n---\n\n"
    + exercise(
        "one", solution="import yaml\none = 1 # model", check="assert one == 1", options="exercise.points=2"
    )
    + exercise("two", solution="two = 271828", check="assert two == 271828")
    + chunk('why, type="essay"', "Because.", "question")
)
ANSWERS = {"one": "one = 1", "two": "two = 2", "why": "So."}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return Course(tmp_path_factory.mktemp("gradescope"), SOURCE)


def lay_out(root, course, notebook, at="2029-12-31T09:00:00.000000-08:00", **choices):
    export_autograder(course.bundle, root / "autograder.zip", **choices)
    shutil.unpack_archive(root / "autograder.zip", root / "source")
    (root / "submission").mkdir()
    (root / "submission/my exam.ipynb").write_text(json.dumps(notebook))
    metadata = {"created_at": at, "users": [{"email": "ann@school.test", "id": 1, "name": "Ann"}]}
    (root / "submission_metadata.json").write_text(json.dumps(metadata))


def results(root):
    return json.loads((root / "results/results.json").read_text())


def test_the_zip_holds_this_examc_as_a_wheel(course, tmp_path):
    done = CliRunner().invoke(main, ["gradescope", str(course.bundle), "-o", str(tmp_path / "a.zip")])
    assert "PyYAML==" in done.output
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert all(
            archive.getinfo(name).external_attr >> 16 & 0o111 for name in ("setup.sh", "run_autograder")
        )
        (wheel,) = (name for name in archive.namelist() if name.endswith(".whl"))
        assert wheel.encode() in archive.read("setup.sh")
        names = zipfile.ZipFile(archive.open(wheel)).namelist()
    assert {"examc/cli/__init__.py", "examc_kernels/python/kernel.json"} <= set(names)
    assert {"METADATA", "RECORD", "WHEEL", "entry_points.txt"} <= {name.rpartition("/")[2] for name in names}


def test_marks_wait_for_publication_by_default(course, tmp_path):
    lay_out(tmp_path, course, course.notebook(ANSWERS))
    shutil.copy(tmp_path / "source/run_autograder", tmp_path)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
    subprocess.run(["bash", "run_autograder"], cwd=tmp_path, env={**os.environ, "PATH": path}, check=True)
    found = results(tmp_path)
    assert found["score"] == 2
    assert [(t["name"], t.get("score"), t["visibility"]) for t in found["tests"]] == [
        (name, score, "after_published") for name, score in [("one", 2), ("two", 0), ("why", None)]
    ]
    assert "271828" in found["tests"][1]["output"]
    assert not any(letter.isdigit() for letter in found["output"])


def test_visible_marks_give_nothing_away_and_lateness_stands_apart(course, tmp_path):
    lay_out(tmp_path, course, course.notebook(ANSWERS), "2030-01-01T05:00:00-08:00", visibility="visible")
    run_autograder(tmp_path)
    found = results(tmp_path)
    assert (found["score"], found["tests"][0]["score"], found["tests"][-1]["score"]) == (1, 2, -1)
    assert "271828" not in json.dumps(found)


def test_an_unreadable_file_is_reported_at_once(course, tmp_path):
    lay_out(tmp_path, course, [])
    run_autograder(tmp_path)
    assert "no notebook cells" in results(tmp_path)["output"]


def test_a_variant_is_found_by_email(tmp_path):
    source = chunk("numbers, provider=True", "import random\nn = random.randrange(10**9)")
    (tmp_path / "exam.md").write_text(
        source + exercise("q", solution="m = n", check="assert m == solution.m")
    )
    (tmp_path / "roster.csv").write_text("student,email\na1,ann@school.test\nb2,bo@school.test\n")
    CliRunner().invoke(
        main,
        [
            "build",
            *(
                str(tmp_path / n) if "-" not in n else n
                for n in ["exam.md", "-o", "out", "--roster", "roster.csv"]
            ),
        ],
    )
    notebook = json.loads((tmp_path / "out/student/a1/exam.ipynb").read_text())
    notebook["cells"][-1]["source"] = "m = n"
    course = type("Built", (), {"bundle": tmp_path / "out/exam.bundle"})
    with pytest.raises(ExamcError, match="--roster"):
        export_autograder(course.bundle, tmp_path / "a.zip")
    lay_out(tmp_path, course, notebook, roster=tmp_path / "roster.csv")
    run_autograder(tmp_path)
    assert (results(tmp_path)["score"], results(tmp_path)["extra_data"]) == (1, {"for_the_marker": []})


@pytest.mark.skipif(
    os.name != "posix" or os.geteuid() != 0, reason="only root can start a kernel as another user"
)
@pytest.mark.skipif(
    not all(
        folder.stat().st_mode & 1
        for path in (sys.executable, autograder.__file__)
        for folder in Path(path).resolve().parents
    ),
    reason="other users can't reach this Python or this examc",
)
def test_without_landlock_answers_run_as_another_user(course, tmp_path, monkeypatch):
    monkeypatch.setattr(autograder, "why_no_sandbox", lambda: "no Landlock")
    confined = f"""import os, socket
try:
    socket.socket().close()
except PermissionError:
    one = int(os.getuid() != 0 and not os.access({str(tmp_path / "source/exam.bundle")!r}, os.R_OK))"""
    lay_out(tmp_path, course, course.notebook({"one": confined}))
    run_autograder(tmp_path)
    assert results(tmp_path)["score"] == 2
    assert (tmp_path / "source").stat().st_mode & 0o077 == (tmp_path / "results").stat().st_mode & 0o077 == 0
