"""Chains, bans, templates, random tests and complexity on R and Racket answers."""

from functools import cache

import pytest

LISTS = "inputs=lambda rng: [[rng.randrange(9) for _ in range(rng.randrange(4))]]"
LINEAR = "Ex().has_complexity('flip', at_most='n', inputs=lambda n: [list(range(n))])"
AGREES = f"Ex().agrees_with_solution('flip', {LISTS})"
R, RACKET = {"solution": "flip <- function(v) rev(v)"}, {"solution": "(define (flip l) (reverse l))"}
SLOW_R = "flip <- function(v) { out <- v[0]; for (x in v) out <- c(x, out); out }"
SLOW_RACKET = "(define (flip l) (if (null? l) l (append (flip (cdr l)) (list (car l)))))"
CASES = {
    "r": {
        "agrees": (SLOW_R, AGREES, R, True),
        "disagrees": ("flip <- sort", AGREES, R, False),
        "linear": ("flip <- function(v) { out <- v; for (i in seq_along(v)) out[i] <- v[length(v) + 1 - i]; out }", LINEAR, R, True),
        "quadratic": (SLOW_R, LINEAR, R, False),
        "obeys": (SLOW_R + " # rev", "Ex().forbids('rev', 'while')", R, True),
        "banned": ("flip <- function(v) base::rev(v)", "Ex().forbids('rev')", {}, False),
        "fits": (SLOW_R, "Ex().matches_template('flip <- function(___) { ...; for (___ in ___) ...; ... }')", {}, True),
        "object": ("x <- c(a = 1L, b = 2L); y <- 'a'", "Ex().check_object('x').has_equal_value()\nEx().check_object('y').has_equal_value()", {"solution": "x <- c(1, 2); y <- 'a'"}, True),
        "other_object": ("x <- 2", "Ex().check_object('x').has_equal_value()", {"solution": "x <- c(2, 2)"}, False),
        "frame": ("d <- head(cars)", "Ex().check_object('d').has_equal_value()", {"solution": "d <- cars[1:6, ]"}, True),
        "output": ("6 * 7", "Ex().has_output('42')", {}, True),
        "measures": ("f <- function(v) for (i in v) for (j in v) print(i)", "Ex().has_measure('loop_depth', at_least=2).has_measure('calls:print', at_least=1, at_most=1)", {}, True),
        "comment": ("x <- 1 # mean", "Ex().has_code('mean')", {}, False),
    },
    "racket": {
        "agrees": (SLOW_RACKET, AGREES, RACKET, True),
        "disagrees": ("(define (flip l) (sort l >))", AGREES, RACKET, False),
        "linear": ("(define (flip l) (foldl cons '() l))", LINEAR, RACKET, True),
        "quadratic": (SLOW_RACKET, LINEAR, RACKET, False),
        "obeys": (SLOW_RACKET + " ; set!", "Ex().forbids('set!', 'loop')\nEx().requires('recursion')", {}, True),
        "banned": ("(define (flip l) (set! l 1) l)", "Ex().forbids('set!')", {}, False),
        "fits": (SLOW_RACKET, "Ex().matches_template('(define (flip ___) (if (null? ___) ...))')", {}, True),
        "object": ("(define x '(a 1/2))", "Ex().check_object('x').has_equal_value()", {"solution": "(define x (list 'a 2/4))"}, True),
        "other_object": ("(define x '(\"a\"))", "Ex().check_object('x').has_equal_value()", {"solution": "(define x '(a))"}, False),
        "output": ("(* 6 7)", "Ex().has_output('42')", {}, True),
    },
}  # fmt: skip


@pytest.fixture(scope="module")
def results(sit):
    limits = {"options": "exercise.timelimit=5"}
    return cache(
        lambda language: sit(language, {k: (a, c, m | limits) for k, (a, c, m, _) in CASES[language].items()})
    )


@pytest.mark.parametrize(
    ("language", "label"), [(language, label) for language in CASES for label in CASES[language]]
)
def test_chain(results, language, label):
    result = results(language)[label]
    assert result.status == ("correct" if CASES[language][label][-1] else "wrong"), result.message
