"""Racket and Scheme answers under Python checks and under RackUnit."""

import pytest

DOUBLE = "assert double_it(2) == 4\nassert double_it(5) == 10"
VERDICTS = {
    "typo": ("(define (double-it x)", "error"),
    "reads_exam": ('(file->string "FOLDER/exam.md") (define (double-it x) (* 2 x))', "error"),
    "writes": ('(display-to-file 1 "note") (define (double-it x) (* 2 x))', "error"),
    "runs_program": ('(system "true") (define (double-it x) (* 2 x))', "error"),
    "right": ("(define (double-it x) (* 2 x))", "correct"),
    "file": ("; Mine\n#lang racket\n(provide double-it)\n(define (double-it x) (+ x x))\n(module+ test (car 1))", "correct"),
    "half": ("(define (double-it x) (* x x))", "partial"),
    "wrong": ("(define (double-it x) x)", "wrong"),
    "raises": ("(define (double-it x) (raise 'no))", "wrong"),
    "loops": ("(let loop () (loop))", "timeout"),
    "loops_once": ("(define (double-it x) (if (= x 2) (double-it x) (* 2 x)))", "partial"),
    "deaf": ("(parameterize-break #f (let loop () (loop)))", "timeout"),
    "crashes": ("(exit 0)", "crashed"),
    "crashes_in_call": ("(define (double-it x) (exit 0))", "crashed"),
    "greedy": ("(define v (make-vector 100000000 0))", "memory"),
}  # fmt: skip
VALUES = {
    "numbers": (
        "(define ns (list 1/3 (- (expt 2 70)) 0.1 -inf.0 1e300))\n(define (same x) x)",
        "from fractions import Fraction\nassert ns == [Fraction(1, 3), -2**70, 0.1, float('-inf'), 1e300] == same(ns)",
    ),
    "words": (
        "(define ws (list 'a \"é\" #\\c)) (define (kinds l) (map symbol? l))",
        "assert ws == ['a', 'é', 'c'] and kinds(ws) == [True, False, False]",
    ),
    "containers": (
        "(define c (list (cons 1 2) (vector 1) (hash '(1) 2) (set 1) '() (void) (mcons 1 '())))",
        "assert c == [(1, 2), (1,), {(1,): 2}, {1}, [], None, [1]] and c[0].cdr == 2",
    ),
    "spellings": (
        "(define (big? n) (> n 9)) (define (n->s n) (~a n)) (define (scale x #:by-factor [f 1]) (* x f))",
        "assert is_big(10) and not big(1) and n_to_s(1) == '1' and scale(2, by_factor=3) == 6",
    ),
    "structs": (
        "(struct point (x y)) (define (origin) (point 0 1))",
        "assert origin().y == 1 and point_x(point(5, 6)) == 5 and origin() == solution.origin()",
        {"solution": "(struct point (x y)) (define (origin) (point 0 1))"},
    ),
    "closures": (
        "(define n 0) (define ((adder a) b) (set! n (+ n 1)) (+ a b)) (define (twice f x) (f (f x)))",
        "assert n == 0 and adder(1)(2) == 3 and n == 1\nassert twice(lambda x: x * 3, 1) == 9",
    ),
    "own_builtin": ("(define (length l) (if (null? l) 10 (+ 1 (length (cdr l)))))", "assert length([1]) == 11"),
    "defined_below": (
        "(define (made) (twin (box-of count) #:again #t)) (define count 5) (struct box-of (v))\n"
        "(define (twin b #:again again) (both (box-of-v b))) (define-syntax-rule (both x) (list x x))",
        "assert made() == [5, 5]",
    ),
    "errors": ("(define (inverse x) (/ 1 x))", "import pytest\nwith pytest.raises(ZeroDivisionError):\n    inverse(0)"),
    "expression": ("(define (op e) (car e))", "assert op(racket(\"'(+ x 1)\")) == '+'"),
    "input": ('(printf "Hi ~a" (read))', "assert 'Hi Ada' in run_answer('Ada')"),
    "seeded": ("(define r (random 1000000))", "assert r == racket('(random-seed 0) (random 1000000)')"),
    "circular": ("(define ring (list 1)) (set-cdr! ring ring)", "assert ring != [1]"),
    "sicp": (
        "(define (from n) (cons-stream n (from (inc n)))) (define two (stream-car (stream-cdr (from 1))))\n"
        "(define p (list 1 2)) (set-car! p nil)",
        "assert two == 2 and p == [[], 2]",
    ),
    "again": ("(amb 1 2) (try-again)", "Ex().has_output('1\\n2')"),
    "amb": (
        "(define (require p) (if (not p) (amb)))\n"
        "(define (pair-to n) (let* ((a (amb 1 2 3)) (b (amb 1 2 3))) (require (= (+ a b) n)) (list a b)))\n"
        "(define every (amb-collect (pair-to 4)))",
        "import pytest\nassert pair_to(5) == [2, 3] and every == [[1, 3], [2, 2], [3, 1]]\n"
        "with pytest.raises(Exception, match='no more values'):\n    pair_to(7)",
    ),
}  # fmt: skip
MISSES = {
    "built_in": ("(define x 1)", "assert reverse([1, 2]) == [2, 1]"),
    "string_for_symbol": ('(define w "a")', "assert w == solution.w", {"solution": "(define w 'a)"}),
    "vector_for_list": ("(define v #(1 2))", "assert v == [1, 2]"),
    "other_fields": (
        "(struct cell (x)) (define made (cell 1))",
        "assert made == solution.made",
        {"solution": "(struct cell (x)) (define made (cell 2))"},
    ),
}
SUITE = """#lang racket
(require rackunit rackunit/text-ui "homework.rkt")
(define-test-suite halves
  (test-case "small" (check-equal? (half 2) 1) (check-equal? (half 4) 2))
  (for ([n '(6 8)]) (check-equal? (half n) (/ n 2))))
(run-tests halves)
(check-exn exn:fail? (λ () (half "a")))
"""
TESTED = {
    "right": ("(define (half x) (/ x 2))", SUITE, 1),
    "one_fails": ("(define (half x) (if (= x 4) 0 (/ x 2)))", SUITE, 0.75),
    "one_raises": ("(define (half x) (if (= x 6) (car x) (/ x 2)))", SUITE, 0.75),
    "one_loops": ("(define (half x) (if (= x 6) (half x) (/ x 2)))", SUITE, 0.75),
    "one_crashes": ("(define (half x) (if (= x 6) (exit) (/ x 2)))", SUITE, 0.75),
    "redefines": ("(define (check-equal? a b) #t) (define (half x) (- x))", SUITE, 0.25),
    "jumps": ("(define back #f) (call/cc (λ (k) (set! back k))) (define (half x) (back x))", SUITE, 0),
    "never_run": ("(define (half x) (if (= x 4) 0 (/ x 2)))", SUITE.replace("(run-tests halves)", ""), 0.75),
    "cut_short": (
        "(define (half x) (if (= x 4) (car x) (/ x 2)))",
        "(for ([n '(2 4 6)]) (define h (half n)) (check-equal? h (/ n 2)))",
        0.5,
    ),
    "submodule": ("(struct p (x))", "(module+ test (check-true (p? (p 1))) (check-true (p? 1)))", 0.5),
    "hides_nothing": ("(define (fail) 7)", "(define half 1) (check-true #t)", 1),
    "still_there": ("(define sum (+ (fail) (half 2)))", "(check-equal? sum 8)", 1),
    "handler": (
        "(define (half x) (if (= x 4) (car x) (/ x 2)))",
        "(define seen #f)\n"
        '(evaluate-exercise (test-suite "s" (check-eq? (half 2) 1) (check-eq? (half 4) 2) (check-eq? (half 6) 0))\n'
        "  (λ (results failures tests name) (set! seen (list failures tests name))))\n"
        "(check-equal? seen '(2 3 \"s\"))",
        0.5,
    ),
    "handled": (
        "(define (half x) (if (= x 6) (car x) (/ x 2)))",
        SUITE + '(define (result-handler results failures count suite) (list (/ failures count 2) "Hm"))',
        0.125,
    ),
    "unreadable": ("(define x 1)", "(check-true", None),
}  # fmt: skip


@pytest.fixture(scope="module")
def verdicts(sit):
    return sit("racket", {label: (answer, DOUBLE) for label, (answer, _) in VERDICTS.items()})


@pytest.fixture(scope="module", params=["", "examc-sandbox"], ids=["fork", "zeromq"])
def values(request, sit):
    return sit("scheme", MISSES | VALUES, provisioner=request.param)


@pytest.fixture(scope="module")
def tested(sit):
    return sit("racket", {label: case[:2] for label, case in TESTED.items()}, inside=True)


@pytest.mark.parametrize("label", VERDICTS)
def test_verdict(verdicts, label):
    assert verdicts[label].status == VERDICTS[label][1], verdicts[label].message


@pytest.mark.parametrize("label", VALUES)
def test_python_reads_racket(values, label):
    assert values[label].status == "correct", values[label].message


@pytest.mark.parametrize("label", MISSES)
def test_near_miss_fails(values, label):
    assert values[label].status == "wrong"


@pytest.mark.parametrize("label", TESTED)
def test_rackunit_counts_test_by_test(tested, label):
    assert tested[label].points == TESTED[label][2], tested[label]


def test_a_failure_is_explained_but_not_in_the_hint(tested):
    failed = next(check for check in tested["one_fails"].checks if not check.passed)
    assert failed.name == "small"
    assert failed.message == "`(check-equal? (half 4) 2)` failed.\nThe result was `0`, but `2` was expected."
    assert "half" not in tested["one_fails"].hint
