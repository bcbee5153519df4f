import csv
import shutil

import pytest
from click.testing import CliRunner

from examc.cli import main
from examc.model.problems import InputError
from examc.rehearsal import grade_files

TESTS = """\
import pytest
from maths import double

@pytest.mark.parametrize("x", [1, -2])
def test_double(x):
    assert double(x) == 2 * x
"""
RIGHT = "def double(x):\n    return x + x\nif __name__ == '__main__':\n    del double"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def test_a_folder_of_files_and_folders(tmp_path):
    write(
        tmp_path / "class",
        {
            "right.py": "\ufeff" + RIGHT.replace("\n", "\r\n"),
            "split/maths.py": "from twice import double",
            "split/twice.py": RIGHT,
            "half.py": "def double(x): return 2 * abs(x)",
            "none.py": "x = 1",
            "latin.py": b"# caf\xe9",
            "test_maths.py": TESTS,
        },
    )
    results = grade_files(tmp_path / "class", tmp_path / "class/test_maths.py", tmp_path / "out", jobs=1)
    assert "UTF-8" in {result.student: result for result in results}["latin"].flags[0]
    with (tmp_path / "out/grades.csv").open(encoding="utf-8-sig") as file:
        points = {row["student"]: row["points"] for row in csv.DictReader(file)}
    assert points == {"right": "100", "split": "100", "half": "50", "none": "0", "latin": ""}


def test_one_file_with_a_handler(tmp_path):
    handler = "def result_handler(results, failures, count, suite):\n    return count - failures, suite"
    write(tmp_path, {"maths.py": "double = lambda x: 2", "suite.py": TESTS + handler})
    result = CliRunner().invoke(main, ["test", str(tmp_path / "maths.py"), str(tmp_path / "suite.py")])
    assert result.stdout.splitlines() == [
        "maths: 1/100 partial",
        "  suite",
        "  test_double[-2]: `double(-2)` returned `2`, but `-4` was expected.",
    ]


@pytest.mark.parametrize(
    ("tests", "cause"),
    [("import one_thing, another", "--name"), ("x = 1\ndef (", "tests.py:2"), (b"\xff", "UTF-8")],
)
def test_a_faulty_test_file_is_named(tmp_path, tests, cause):
    write(tmp_path, {"a.py": RIGHT, "tests.py": tests})
    with pytest.raises(InputError, match=cause):
        list(grade_files(tmp_path / "a.py", tmp_path / "tests.py"))


@pytest.mark.skipif(not shutil.which("racket"), reason="Racket isn't installed")
def test_racket_with_a_handler(tmp_path):
    tests = """#lang racket
(require rackunit "homework.rkt")
(check-equal? (double 1) 2)
(check-equal? (double -2) -4)
(define (result-handler results failures count suite) (list (* 7 (- count failures)) "Seven each."))
"""
    homework = "#lang racket\n(provide double)\n(define (double x) (* 2 (abs x)))"
    write(tmp_path, {"homework.rkt": homework, "tests.rkt": tests})
    (result,) = grade_files(tmp_path / "homework.rkt", tmp_path / "tests.rkt")
    assert (result.exercises[0].points, result.exercises[0].message) == (7, "Seven each.")


def test_a_check_without_chains_does_not_load_them(tmp_path):
    write(
        tmp_path, {"a.py": RIGHT, "tests.py": "import sys\nassert 'examc.checks.chains' not in sys.modules"}
    )
    (result,) = grade_files(tmp_path / "a.py", tmp_path / "tests.py")
    assert result.exercises[0].status == "correct"


def test_a_chain_follows_no_link_out_of_the_folder(tmp_path):
    """Only with no sandbox can a student's code make a link at all."""
    link = f"import os\nos.symlink({str(tmp_path / 'key')!r}, 'out')"
    write(tmp_path, {"a.py": link, "key": "1", "tests.py": "Ex().check_file('out').has_code('1')"})
    (result,) = grade_files(tmp_path / "a.py", tmp_path / "tests.py", sandbox=False)
    assert result.exercises[0].message == "The file `out` is missing."
