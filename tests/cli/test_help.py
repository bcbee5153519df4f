import subprocess
import sys

from click.testing import CliRunner

from examc.cli import main


def test_help_loads_no_jupyter_library():
    script = "import sys, examc.cli\ntry: examc.cli.main(['--help'])\nfinally: print(*sys.modules)"
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "Grade a class" in printed
    assert not {"nbformat", "nbconvert", "jupyter_client", "IPython", "zmq", "pytest"} & set(printed.split())


def test_with_no_sandbox_to_be_had_grading_says_why_it_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr("examc_kernels.sandbox.landlock.abi", lambda: 0)
    grade = [
        "grade",
        "sample_exams/intro_python/exam.md",
        "sample_exams/intro_python/submissions",
        "-o",
        tmp_path / "r",
    ]
    refused = CliRunner().invoke(main, list(map(str, grade)))
    assert (refused.exit_code, "--no-sandbox" in refused.output, (tmp_path / "r").exists()) == (
        1,
        True,
        False,
    )
    assert "3 graded" in CliRunner().invoke(main, [*map(str, grade), "--no-sandbox"]).output
    assert CliRunner().invoke(main, ["doctor"]).exit_code == 1
