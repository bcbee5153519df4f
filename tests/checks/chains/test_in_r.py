"""The steps that don't read Python work on another language."""

# ruff: noqa: C408

import shutil

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("Rscript"), reason="R isn't installed")
LANGUAGE = "r"
CASES = {
    "steps": dict(
        solution="f <- function(x) max(x)\nv <- c(a = 0.3, b = 2)\ncat('done')",
        check="Ex().has_no_error().has_output('done').has_code('function').forbids('sort').requires('cat')"
        ".matches_template('f <- ___').has_measure('functions', at_least=1)"
        ".multi(check_object('v').has_equal_value())"
        ".agrees_with_solution('f', lambda rng: [[rng.randint(0, 9) for _ in range(3)]], trials=10)",
        right=["f <- function(y) -min(-y)  # not sort(y)\nv <- c(a = 0.1 + 0.2, b = 2)\ncat('done')"],
        wrong=[
            ("f <- function(x) sort(x)[3]\nv <- c(a = 0.3, b = 2)\ncat('done')", "`sort`"),
            ("f <- function(x) x[1]\nv <- c(a = 0.3, b = 2)\ncat('done')", "was expected"),
        ],
    ),
    "python": dict(check="Ex().check_for_loop()", faulty=[("for (i in 1) i", "reads Python")]),
}


def test_verdicts(mistakes):
    assert not mistakes
