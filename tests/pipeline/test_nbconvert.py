import json
import subprocess
import sys
from pathlib import Path

import nbconvert
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from examc import ExamPreprocessor
from examc.build import load_bundle, student_notebook
from examc.bundle import unpack

SAMPLE = Path(__file__).parents[2] / "sample_exams/intro_python/exam.md"


def convert(folder, *words):
    command = [sys.executable, "-m", "nbconvert", *map(str, words)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def source_notebook():
    figure = new_output("display_data", {"image/png": "U0VDUkVU"})
    return new_notebook(
        cells=[
            new_markdown_cell("![a](attachment:a.png)", attachments={"a.png": {"image/png": "QQ=="}}),
            new_code_cell("#| label: q\n#| exercise: true\n#| exercise.solution: a\nn = ..."),
            new_code_cell("#| label: a\nn = 'SECRET'", outputs=[figure]),
        ]
    )


def test_the_command_writes_what_examc_build_does(tmp_path):
    assert convert(tmp_path, "--to", "examc", SAMPLE, "--output-dir", "out").returncode == 0
    bundle = load_bundle(tmp_path / "out/exam_files/exam.bundle")
    assert bundle == load_bundle(SAMPLE)
    assert json.loads((tmp_path / "out/exam.student.ipynb").read_bytes()) == student_notebook(
        bundle.paper("")
    )
    assert (tmp_path / "out/data/rainfall.txt").exists()


def test_a_mistake_has_no_traceback(tmp_path):
    (tmp_path / "exam.md").write_text("\n```{python, exercise=True}\n```\n")
    done = convert(tmp_path, "--to", "examc", "exam.md")
    assert (done.returncode, "exam.md:2: " in done.stderr, "Traceback" in done.stderr) == (1, True, False)


@pytest.mark.parametrize("kind", ["markdown", "html", "notebook"])
def test_the_preprocessor_takes_back_a_solutions_figures(kind):
    exporter = nbconvert.get_exporter(kind)(preprocessors=[ExamPreprocessor])
    exporter._preprocessors[-1].enabled = True
    text, resources = exporter.from_notebook_node(source_notebook(), {"output_files_dir": "files"})
    assert "Exercise 1" in text
    assert "SECRET" not in text and "U0VDUkVU" not in text
    assert list(resources.get("outputs", {}).values()) == ([b"A"] if kind == "markdown" else [])
    assert unpack(resources["examc"]["bundle"], "b").exam.exercises[0].solution.source == "n = 'SECRET'"


def test_the_exporter_takes_a_notebook():
    text, _ = nbconvert.get_exporter("examc")().from_notebook_node(source_notebook())
    nbformat.validate(json.loads(text))
    assert "SECRET" not in text


def test_only_the_key_has_the_answers():
    paper, key = (
        nbconvert.get_exporter(f"examc-{name}")().from_filename(SAMPLE)[0] for name in ("paper", "key")
    )
    for answer in ("counts.get(", "1900", "Assignment doesn", "both names refer"):
        assert (answer in paper, answer in key) == (False, True)
    assert "<math" in paper and "Total: 10 points" in paper and "<script" not in paper
