"""Reading R, Racket and bash for bans, templates and measures. It needs none of them installed."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examc.checks.syntax import syntax_of

R, RACKET, BASH = map(syntax_of, ("r", "scheme", "bash"))


@pytest.mark.parametrize(
    ("syntax", "source", "used", "unused"),
    [
        (R, "x <- sort(v) # rev(v)\ny <- 'order(v)'", "sort v <-", "rev order x y"),
        (R, "stats::median(d$sum) |> round(digits = 2) %>% f", "stats median stats::median |> %>%", "sum digits"),
        (R, "sum <- 0; for (i in v) sum <- sum + i", "for", "sum i"),
        (R, "sort <- sort; sapply(l, sort)", "sort", ""),
        (R, "f <- function(max, n = min(v)) max + n", "function min", "max n"),
        (R, "do.call('sort', l); library(\"dplyr\"); `rev`(v); n <<- 1", "sort dplyr rev <<-", ""),
        (R, 'x <- r"(sort("))"; m[[i]][, 1]; \\(a) -a^2', "m [[ function", "sort a"),
        (R, "{ if (a) 1\n  else repeat break }", "if else repeat break", ""),
        (BASH, "echo \"# $(/bin/sort a) awk\" 'sed' ${#x} | wc # grep", "echo sort wc |", "awk sed grep"),
        (RACKET, "(define (f x) (set! x 1) (reverse x)) ; sort", "set! reverse define", "sort x f"),
        (RACKET, '#| (a #| b |#) |# #;(set! x) \'(sort) "map" #\\( `(c ,(d))', "d", "a b set! sort map c"),
        (RACKET, "(λ (list) (let ([max (min 1)]) (list max)))", "lambda λ min", "list max"),
        (RACKET, "(let ([sort sort]) (sort l <))", "sort", ""),
        (RACKET, "(eval '(set! x 1)) (|reverse| l)", "set! reverse", ""),
        (RACKET, "#lang racket\n(for/list ([i (range 3)] #:when (odd? i)) (cond [(f i) => g]))", "range odd? f g", ""),
    ],
)  # fmt: skip
def test_uses(syntax, source, used, unused):
    found = {use.name for use in syntax.outline(source).uses}
    assert found >= set(used.split())
    assert not found & set(unused.split())


@pytest.mark.parametrize(
    ("syntax", "source"),
    [
        (R, "# f(\nf <- function(n) {\n  for (i in n) while (g('/tmp')) {}\n  f(n - 1)\n}"),
        (BASH, "# f(\nf() {\n  for i in $1; do while g '/tmp'; do :; done; done\n  f 1\n}"),
        (RACKET, '; f(\n(define (f n)\n  (for ([i n]) (do () ((g "/tmp"))))\n  (f n))'),
    ],
)
def test_measures(syntax, source):
    outline = syntax.outline(source)
    assert [tuple(f) for f in outline.functions] == [("f", 2, "")]
    assert [tuple(call) for call in outline.calls] == [("g", 3, "f"), ("f", 4, "f")]
    assert (outline.depth, outline.strings[0].name) == (2, "/tmp")
    assert outline.code.splitlines() == ["    ", *source.splitlines()[1:]]


@pytest.mark.parametrize(
    ("syntax", "template", "fitting", "unfitting"),
    [
        (R, "f <- function(___) { ...; if (___) ___ else ___ }", "y; f = function(x) if (x) 1 else {2}", "f <- function(x) 1"),
        (R, "___ <- mean(..., na.rm = TRUE)", "mean(v, 0, na.rm=TRUE) -> m", "m <- mean(v, na.rm = FALSE)"),
        (R, "___ + ___ * ___", "1 +\n (2 * 3)", "(1 + 2) * 3"),
        (RACKET, "(define (f ___) (cond ... [else ___]))", "1 (define (f x) (cond (x 1) (else 2)))", "(define (f x) (if x 1 2))"),
        (RACKET, "(map (lambda ...) '___)", "(map (λ (x) x) (quote (1)))", "(map f '(1))"),
        (BASH, "for ___ in ...; do ...; done", "cd; for f in *\ndo wc $f\ndone", "wc * # for f in *; do :; done"),
        (RACKET, "(a) (b)", "(a) (c) (b)", "(b) (a)"),
    ],
)  # fmt: skip
def test_templates(syntax, template, fitting, unfitting):
    assert syntax.fits(fitting, template)
    assert not syntax.fits(unfitting, template)


@pytest.mark.parametrize(
    ("syntax", "source"),
    [(R, "1\nf(1 2)"), (R, "1\n'a"), (R, "if (a) 1\nelse 2"), (RACKET, "1\n(a]"), (RACKET, "1\n(a\n"), (RACKET, "\n#|")],
)  # fmt: skip
def test_unreadable_text_gives_its_line(syntax, source):
    with pytest.raises(SyntaxError) as caught:
        syntax.outline(source)
    assert caught.value.lineno == 2


@pytest.mark.parametrize("syntax", [R, RACKET])
def test_deep_nesting_is_refused(syntax):
    with pytest.raises(SyntaxError, match="too deep"):
        syntax.outline("(" * 5000 + "1" + ")" * 5000)


WORDS = """( ( ) ) ) [ ] { } , ' ` " #; . :: <- = $ 1 x f function for in if `for` `function` `::` `<-` define let lambda do
cond quote sapply"""


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from([*WORDS.split(), "\n", "()"]), max_size=10).map(" ".join))
def test_any_text_is_read_or_refused(text):
    for syntax, source in ((R, text), (R, f"{text}()"), (RACKET, f"({text})"), (BASH, text)):
        with contextlib.suppress(SyntaxError):
            assert len(syntax.outline(source).code) == len(source)
            assert syntax.fits(source, source)
