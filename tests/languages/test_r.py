"""R answers under Python checks and under testthat, in a fork and in a stock IRkernel."""

import pytest

DOUBLE = "assert double_it(2) == 4\nassert double_it(5) == 10"
VERDICTS = {
    "right": ("double.it <- function(x) 2 * x", "correct"),
    "half": ("double.it <- function(x) x^2", "partial"),
    "wrong": ("double.it <- function(x) x", "wrong"),
    "raises": ("double.it <- function(x) stop('no')", "wrong"),
    "typo": ("double.it <- function(x) {", "error"),
    "loops": ("repeat {}", "timeout"),
    "loops_once": ("double.it <- function(x) { while (x == 2) {}; 2 * x }", "partial"),
    "deaf": ("repeat tryCatch(repeat {}, interrupt = function(e) NULL)", "timeout"),
    "crashes": ("tools::pskill(Sys.getpid(), 9)", "crashed"),
    "crashes_in_call": ("double.it <- function(x) tools::pskill(Sys.getpid(), 9)", "crashed"),
    "greedy": ("x <- numeric(1e9)", "memory"),
    "reads_exam": ("text <- readLines('FOLDER/exam.md')\ndouble.it <- function(x) 2 * x", "error"),
    "clears": ("rm(list = ls()); sink(tempfile()); double.it <- function(x) x + x", "correct"),
}
VALUES = {
    "vector": ("v <- c(1.5, NA, NaN, Inf)", "assert v[:2] == [1.5, None] and v[2] != v[2] and v[3] > 1e308"),
    "long": (
        "v <- c(1:2000 / 4, NA, NaN); f <- factor(rep(c('b', NA, 'a'), 500)); b <- rep(c(TRUE, NA), 600); i <- c(NA, 1:1500)",
        "assert v[:-1] == [n / 4 for n in range(1, 2001)] + [None] and v[-1] != v[-1]\n"
        "assert f == ['b', None, 'a'] * 500 and b == [True, None] * 600 and str(i[:2]) == '[None, 1]'",
    ),
    "methods": (
        "P <- setRefClass('P', fields = list(x = 'numeric'), methods = list(up = function() x <<- x + 1)); p <- P$new(x = 1)",
        "p.up()\nassert p.x == 2",
    ),
    "dated": ("d <- data.frame(t = as.Date(c('2020-01-02', NA)))", "assert R('function(d) format(d$t)')(d) == ['2020-01-02', None]"),
    "single": ("n <- 3L; x <- 0.1 + 0.2", "assert n == 3 and n == [3] and len(n) == 1 and x == 0.1 + 0.2 != 0.3"),
    "approx": ("x <- 0.1 + 0.2", "import pytest\nassert x == pytest.approx(0.3) and x == pytest.approx([0.3])"),
    "logical": ("b <- TRUE; u <- NA; e <- character()", "assert b is True and u is None and e == []"),
    "text": (r"s <- c('é \"q\" \\', '\t\n\001', NA)", r"""assert s == ['é "q" \\', '\t\n\1', None]"""),
    "named": ("v <- c(a = 1, b = 2)", "assert v == {'b': 2, 'a': 1} and v == [1, 2] and v['b'] == 2"),
    "table": ("t1 <- table(c('a', 'b', 'a'))", "assert t1 == {'a': 2, 'b': 1}"),
    "factor": ("f <- factor(c('b', NA), c('b', 'a'))", "assert f == ['b', None] and f.levels == ['b', 'a']"),
    "lists": ("l <- list(a = 1:2, b = list('x', NULL))", "assert l == {'a': [1, 2], 'b': ['x', None]}"),
    "matrix": ("m <- matrix(1:6, 2); flip <- t", "assert m == [[1, 3, 5], [2, 4, 6]] and flip(m)[0] == [1, 2]"),
    "date": ("d <- as.Date('2020-02-29')", "import datetime\nassert d == datetime.date(2020, 2, 29)"),
    "frame": (
        "d <- data.frame(n = c(1L, NA), x = c(0.5, NA), s = c('a', NA), f = factor(c('u', 'v')))\n"
        "missing <- function(d) c(sum(is.na(d)), nlevels(d$f), d$n[1], is.character(d$s))",
        "assert d.shape == (2, 4) and d.isna().sum().sum() == 3 and list(d.f.cat.categories) == ['u', 'v']\n"
        "assert missing(d) == [3, 2, 1, 1]",
    ),
    "pandas": (
        "above <- function(d, least) d[d$n > least, , drop = FALSE]",
        "import pandas as pd\nassert list(above(pd.DataFrame({'n': [-5, 2, 2**40]}), least=-1).n) == [2, 2**40]",
    ),
    "numpy": ("sums <- rowSums", "import numpy as np\nassert sums(np.array([[1, -2], [3, 4]])) == [-1, 7]"),
    "arguments": (
        "average <- function(x, na.rm = FALSE) mean(x, na.rm = na.rm); kind <- class",
        "xs = [1, None, 3]\nassert average(xs, na_rm=True) == 2 and average(xs) is None\n"
        "assert [kind(x) for x in (['a'], [1, 'a'], {'a': 1}, [[1], [2]])] == ['character', *['list'] * 3]",
    ),
    "model": ("fit <- lm(mpg ~ wt, mtcars)", "assert round(fit.coefficients['wt'], 2) == -5.34 and fit.df_residual == 30"),
    "closure": (
        "count <- 0; adder <- function(a) function(b) { count <<- count + 1; a + b }; twice <- function(f, x) f(f(x))",
        "assert count == 0 and adder(1)(2) == 3 and count == 1\nassert twice(lambda x: x * 3, 1) == 9",
    ),
    "errors": ("check <- function() stop('too big')", "import pytest\nwith pytest.raises(Exception, match='too big'):\n    check()"),
    "expression": ("v <- 1:3", "assert R('is.integer(v)') and R('sd')([1, 3, 5]) == 2"),
    "output": ("hello <- function() cat('hi\\n')", "def test_it(capsys):\n    hello()\n    assert capsys.readouterr().out == 'hi\\n'"),
    "input": ("cat('Hi', readline('Name? '))", "assert 'Hi Ada' in run_answer('Ada')"),
    "seeded": ("x <- runif(1)", "assert x == R('set.seed(0); runif(1)')"),
    "solution": ("d <- head(iris)", "assert d.equals(solution.d)", {"solution": "d <- iris[1:6, ]"}),
}  # fmt: skip
MISSES = {
    "base_function": ("x <- 1", "assert rev([1, 2]) == [2, 1]"),
    "other_names": ("v <- c(b = 1, a = 2)", "assert v == solution.v", {"solution": "v <- c(a = 1, b = 2)"}),
    "one_for_many": ("v <- 2", "assert v == [2, 2]"),
    "missing_value": ("v <- NA_real_", "assert v == 0"),
    "always_equal": ("v <- structure(list(), class = 'k'); `==.k` <- function(a, b) TRUE", "assert v == 1"),
}
SUITE = """library(testthat)
source("homework.R")
test_that("small", { expect_equal(half(2), 1); expect_equal(half(4), 2) })
for (n in c(6, 8)) test_that(paste("of", n), expect_equal(half(n), n / 2))
testthat::expect_error(half("a"))
"""
TESTED = {
    "right": ("half <- function(x) x / 2", SUITE, 1),
    "one_fails": ("half <- function(x) if (x == 4) 0 else x / 2", SUITE, 0.75),
    "one_raises": ("half <- function(x) if (x == 6) stop('six') else x / 2", SUITE, 0.75),
    "one_loops": ("half <- function(x) { while (x == 6) {}; x / 2 }", SUITE, 0.75),
    "one_crashes": ("half <- function(x) { if (x == 6) quit(); x / 2 }", SUITE, 0.75),
    "skips": ("half <- function(x) if (x == 6) testthat::skip() else x / 2", SUITE, 0.75),
    "redefines": ("expect_equal <- test_that <- function(...) TRUE; half <- function(x) -x", SUITE, 0.25),
    "cut_short": (
        "half <- function(x) if (x == 4) stop('four') else x / 2",
        "for (n in c(2, 4, 6)) { h <- half(n); test_that('half', expect_equal(h, n / 2)) }",
        0.5,
    ),
    "empty": ("x <- 1", "test_that('nothing', { x })\nexpect_equal(x, 1)", 0.5),
    "described": ("x <- 1", "describe('x', { it('is 1', expect_equal(x, 1)); it('is 2', expect_equal(x, 2)) })", 0.5),
    "gradethis": ("6 * 7", "expect_equal(.result, 42)\nexpect_match(.user_code, '6 * 7', fixed = TRUE)", 1),
    "handled": ("x <- 1", "result_handler <- function(results, failures, count, suite) list(results[[1]]$passed / 4, 'Hm')\nexpect_equal(x, 1)", 0.25),
    "unreadable": ("x <- 1", "test_that('x', {", None),
}  # fmt: skip


@pytest.fixture(scope="module")
def verdicts(sit):
    return sit("r", {label: (f"rm(list = ls())\n{a}", DOUBLE) for label, (a, _) in VERDICTS.items()})


@pytest.fixture(scope="module", params=["", "examc-sandbox"], ids=["fork", "irkernel"])
def values(request, sit):
    pytest.importorskip("pandas")
    cases = (
        VALUES | MISSES | {"unfit": ("f <- function(g) 1", "import decimal\nassert f(decimal.Decimal(1))")}
    )
    cases |= {"suite": (*TESTED["one_fails"][:2], {"inside": True})}
    cases |= {"result": (*TESTED["gradethis"][:2], {"inside": True})}
    patient = {"options": "exercise.timelimit=10"}
    cases = {label: (a, c, patient | dict(*more)) for label, (a, c, *more) in cases.items()}
    return sit("r", cases, provisioner=request.param)


@pytest.fixture(scope="module")
def tested(sit):
    typo = ("x <- 1", "expect_equal(x, misspelt)", {"solution": "x <- 1"})
    return sit("r", {"typo": typo} | {label: case[:2] for label, case in TESTED.items()}, inside=True)


@pytest.mark.parametrize("label", VERDICTS)
def test_verdict(verdicts, label):
    assert verdicts[label].status == VERDICTS[label][1], verdicts[label].message


@pytest.mark.parametrize("label", VALUES)
def test_python_reads_r(values, label):
    assert values[label].status == "correct", values[label].message


@pytest.mark.parametrize("label", MISSES)
def test_near_miss_fails(values, label):
    assert values[label].status == "wrong"


def test_a_value_that_cannot_cross_is_the_authors_fault(values):
    assert values["unfit"].status == "check_error"
    assert "Decimal" in values["unfit"].message


def test_testthat_on_either_kernel(values):
    assert (values["suite"].points, values["result"].points) == (0.75, 1)


@pytest.mark.parametrize("label", TESTED)
def test_testthat_counts_test_by_test(tested, label):
    assert tested[label].points == TESTED[label][2], tested[label]


def test_a_failure_is_explained_but_not_in_the_hint(tested):
    failed = next(check for check in tested["one_fails"].checks if not check.passed)
    assert failed.name == "small" and "half(4)" in failed.message
    assert "half" not in tested["one_fails"].hint


def test_a_test_that_fails_on_the_solution_is_the_authors_fault(tested):
    assert tested["typo"].status == "check_error"
