"""What a release wrote opens whole. Each folder is as its format first wrote it: never regenerate one."""

import shutil
from pathlib import Path

import pytest

import examc

FORMATS = sorted(path for path in Path(__file__).parent.iterdir() if path.name.isdigit())


def marks(folder):
    (result,) = examc.read_results(folder)
    return result.points, [(exercise.points, exercise.comment) for exercise in result.exercises]


@pytest.mark.parametrize("written", FORMATS, ids=lambda path: path.name)
def test_the_gradebook_opens_and_the_bundle_regrades_the_notebook(written, tmp_path):
    shutil.copy(written / "gradebook.sqlite", tmp_path)
    expected = (3.5, [(2, ""), (1, ""), (0.5, "Say more.")])
    assert marks(tmp_path) == expected
    report = examc.grade_exam(written / "exam.bundle", written / "ada.ipynb", tmp_path, force=True)
    assert (report.graded, marks(tmp_path)) == (1, expected)
