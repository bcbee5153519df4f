import re

import pytest
from gradebook.books import Book
from hypothesis import given, settings
from hypothesis import strategies as st

from examc.model.result import Output
from examc.reports.class_report import write_report
from examc.reports.passages import runs
from examc.reports.similarity import leads, shared_lines, similar
from examc.reports.statistics import histogram

CODE = {
    "python": "def {f}({a}):\n    {b} = {{}}  # {a}\n    for {c} in sorted({a}):\n"
    "        {b}[{c} % 7] = {b}.get({c} % 7, 0) + len('{b}')\n    return max({b}.values()) - {f}({a}[1:])",
    "r": "{f} <- function({a}) {{\n  {b} <- numeric(7) # {a}\n  for ({c} in sort({a})) {{\n"
    "    {b}[{c} %% 7] <- {b}[{c} %% 7] + 1\n  }}\n  max({b}) - {f}({a}[-1])\n}}",
    "racket": "(define ({f} {a}) ; {a}\n  (let ([{b} (sort {a} <)])\n"
    "    (for/list ([{c} {b}]) (+ (modulo {c} 7) (length {b}) ({f} (rest {a}))))))",
    "text": "The two names refer to the very same list, so whatever is appended through one shows up when "
    "you look through the other, as {a} said.",
}
NAMES = st.lists(st.from_regex(r"z[a-z]{1,5}q", fullmatch=True), min_size=4, max_size=4, unique=True)


def written(language, names="fabc"):
    return CODE[language].format(**dict(zip("fabc", names, strict=True)))


@pytest.mark.parametrize("language", ["python", "r", "racket"])
@settings(derandomize=True, max_examples=15, deadline=None)
@given(names=NAMES)
def test_renaming_and_spacing_change_nothing(language, names):
    copy = written(language, names).replace("\n", "\n\n").replace("<-", "=").replace("  ", "\t")
    assert runs(copy, language).keys() == runs(written(language), language).keys() != set()


@pytest.mark.parametrize("language", CODE)
def test_a_copy_is_a_lead_unless_it_was_handed_out_or_many_share_it(language):
    original, copy = written(language), written(language, "wxyz")
    answers = {"ann": original, "bo": "x = 1", "cy": copy, "di": ""}
    (lead,) = leads({"q": similar(answers, language)})
    assert lead["q"].students == ("ann", "cy") and 1 in shared_lines(original, copy, language)
    assert similar(answers, language, [original]) == []
    assert similar(answers | dict.fromkeys("efgh", original), language) == []


def test_scores_fall_in_the_right_tenth():
    assert histogram([0, 0.3, 0.1 + 0.2, 0.7 - 0.4, 0.99, 1]) == [1, 0, 0, 3, 0, 0, 0, 0, 0, 2]


def test_the_report(tmp_path):
    book = Book(tmp_path)
    for n in range(8):
        outputs = [Output("error", "Traceback\nNameError: y")] if n < 3 else [Output("png", "QUJD")]
        book.save(f"pupil{n}", "return x" + " " * n, 0, outputs=outputs)
        book.mark(f"pupil{n}", points=0)
    for student, names in (("ann<", "fabc"), ("bo", "wxyz")):
        book.save(student, written("python", names), outputs=[Output("svg", f"<svg>{names}</svg>")])
        book.mark(student, points=3)
    book.absent("cy")
    page = write_report(tmp_path).read_text()
    text = " ".join(re.sub(r"<[^>]*>", " ", page).split())
    for fact in (
        "10 graded · 1 missing",
        "Mean 1 Median 0 Standard deviation 2",
        "double 10 20% 2 0 0 1.00",
        "Check 1: 8 of 10 double(21) == 42",
        "Commonest first failures 8 × Expected 42",
        "3 × NameError: y",
        "Commonest wrong answers 8 ×",
        "5 students pupil3",
        "ann&lt; and bo : double",
    ):
        assert fact in text
    assert page.count("<img") == 3 and 'href="feedback/ann%253C.html#double"' in page
    anonymous = write_report(tmp_path, tmp_path / "open.html", anonymous=True).read_text()
    assert anonymous.count("<img") == 3 and not re.search("pupil|ann&|feedback/", anonymous)


def test_a_report_on_nobody(tmp_path):
    Book(tmp_path)
    assert "No pair stands out." in write_report(tmp_path).read_text()
