"""The manual's recipes earn the marks that they claim, and its reference misses no step."""

import re
from pathlib import Path

import examc
from examc.checks.chains import WORDS

DOCS = Path(__file__).parents[2] / "docs"


def test_recipes(tmp_path):
    recipes = re.findall(r"(?ms)^````markdown\n(.*?)^````$", (DOCS / "cookbook.md").read_text("utf-8"))
    (tmp_path / "exam.md").write_text("\n".join(recipes), "utf-8")
    rehearsal = examc.check_exam(tmp_path / "exam.md", jobs=1)
    assert (rehearsal.findings, rehearsal.exercises) == ((), len(recipes))


def test_every_word_is_in_the_reference():
    assert WORDS.keys() <= set(re.findall(r"\w+", (DOCS / "chains.md").read_text("utf-8")))
