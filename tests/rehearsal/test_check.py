import pytest
from click.testing import CliRunner
from exams import chunk, exercise

import examc
from examc.cli import main

SOUND = exercise("sound", "a = ...", solution="a = 1", check="assert a == 1")
FLAWED = (
    SOUND
    + chunk('good, sample="sound", points=1', "a = 2 - 1")
    + chunk('hopeful, sample="sound", points=1', "a = 2")
    + exercise("losing", solution="b = 1", check="assert b == 1\nassert b == 2")
    + exercise("free", "c = 0", solution="c = 1", check="assert a == 1")
    + exercise("cheap", "d = 0", solution="d = 1", check="assert d >= 0\nassert d == 1")
    + exercise("coins", solution="e = 1", check="import os\n" + "assert os.urandom(1)[0] % 2 == e\n" * 20)
    + exercise("drawn", setup="import random", solution="g = random.random()", check="assert g == solution.g")
    + exercise(
        "greedy",
        options='exercise.memory="100 MiB"',
        solution="h = len(bytearray(70 << 20))",
        check="assert h",
    )
    + "Hint: `total = sum(range(10))`.\n\n"
    + exercise("shown", solution="total = sum(range(10))", check="assert total == 45")
    + exercise("blind", check="assert 'k' in dir(student)")
    + exercise("manual", solution="1 / 0")
)


def test_each_flaw_is_found_and_nothing_else(tmp_path):
    (tmp_path / "exam.md").write_text(FLAWED)
    rehearsal = examc.check_exam(tmp_path / "exam.md", jobs=1)
    assert {(finding.kind, finding.label, finding.fatal) for finding in rehearsal.findings} == {
        ("sample", "sound", True),
        ("solution", "losing", True),
        ("starter", "free", True),
        ("starter", "cheap", False),
        ("unstable", "coins", True),
        ("unstable", "drawn", False),
        ("limit", "greedy", False),
        ("leak", "shown", False),
        ("untried", "blind", False),
        ("error", "manual-solution", False),
    }
    (sample,) = (finding for finding in rehearsal.findings if finding.kind == "sample")
    assert FLAWED.splitlines()[sample.place.line - 1] == "a = 2"
    assert not rehearsal.ok


def test_a_solution_that_fails_on_some_variants(tmp_path):
    provider = chunk("data, provider=True", "import random\nn = random.randint(0, 1)")
    (tmp_path / "exam.md").write_text(provider + exercise("q", solution="v = 1", check="assert v == n"))
    (finding,) = examc.check_exam(tmp_path / "exam.md", variants=12, jobs=1).findings
    assert finding.fatal and "of 12 variants, such as trial-" in finding.text


@pytest.mark.parametrize(("flags", "code"), [([], 0), (["--strict"], 1)])
def test_a_warning_fails_only_when_strict(tmp_path, flags, code):
    (tmp_path / "exam.md").write_text(SOUND + exercise("blind", check="assert a == 2"))
    result = CliRunner().invoke(main, ["check", str(tmp_path / "exam.md"), "-j1", *flags])
    assert (result.exit_code, result.stdout) == (code, "Tried 2 exercises on 1 paper: 0 faults, 1 warning.\n")
