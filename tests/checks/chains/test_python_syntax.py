"""Reading Python: what counts as a use, how deep loops nest, and what fits a template."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examc.checks.chains.equality import same
from examc.checks.syntax.python import fits, outline

seeded = settings(derandomize=True, max_examples=100, deadline=None)


@pytest.mark.parametrize(
    ("name", "source", "used"),
    [
        ("sorted", "sorted = sorted(xs)", True),
        ("sorted", "def f(xs, order=sorted): pass", True),
        ("sorted", "def f(sorted): return sorted", False),
        ("sorted", "def f(xs):\n    sorted = []\n    return sorted", False),
        ("sorted", "def f():\n    sorted = []\ndef g(xs):\n    return sorted(xs)", True),
        ("sorted", "import builtins as b\nb.sorted(xs)", True),
        ("sorted", "f'{sorted(xs)}'", True),
        ("sorted", "%time ys = sorted(xs)", True),
        ("sorted", "%%time\nys = sorted(xs)", True),
        ("sorted", "'''sorted(xs)'''  # sorted(xs)", False),
        ("sum", "for sum in xs:\n    print(sum)", False),
        ("sort", "getattr(xs, 'sort')()", True),
        ("sort", "class A:\n    def sort(self):\n        self.sort()", False),
        ("numpy.sort", "import numpy as n\nn.sort(xs)", True),
        ("numpy.sort", "from numpy import sort as s", True),
        ("os", "__import__('os')", True),
        ("for", "[x for x in xs]", True),
        ("for", "f'{[x for x in xs]}'", True),
        ("for", "!echo for\nbefore = 'for'", False),
        ("**", "x **= 2", True),
        ("**", "f(**options)", False),
    ],
)
def test_uses(name, source, used):
    assert (name in {use.name for use in outline(source).uses}) == used


def test_an_alias_from_an_earlier_cell_counts():
    assert "sorted" in {use.name for use in outline("order(xs)", ("order = sorted",)).uses}


@pytest.mark.parametrize(
    ("source", "depth"),
    [
        ("x = 1", 0),
        ("for a in b: pass\nwhile c: pass", 1),
        ("for a in [x for x in b]: pass", 1),
        ("while a:\n    b = [x for x in a]", 2),
        ("[x for a in b for x in a if any(y for y in x)]", 3),
    ],
)
def test_depth(source, depth):
    assert outline(source).depth == depth


@pytest.mark.parametrize(
    ("template", "source", "fitting"),
    [
        ("def f(...):\n    ___", "def f(a, b=1):\n    a += 1\n    return a", True),
        ("def f(___):\n    ...", "def f(a, b): pass", False),
        ("x = max(..., key=___)", "y = 0\nx = max(a, b, default=0, key=len)", True),
        ("x = max(..., key=___)", "x = max(a)", False),
        ("x = ___ + 1", "x = f(2) + 1.0", False),
        ("a = ...\nb = ...", "b = 1\na = 2", False),
        ("if ___:\n    return ___.___()", "if a:\n    return b.c()", True),
    ],
)
def test_templates(template, source, fitting):
    assert fits(source, template) == fitting


@seeded
@given(st.text("ab =(\n\"'#\\%!:", max_size=40))
def test_any_text_is_outlined_line_for_line_or_refused(source):
    try:
        code = outline(source).code
    except SyntaxError:
        return
    assert code.count("\n") == source.count("\n")


@seeded
@given(st.recursive(st.floats() | st.integers() | st.text(max_size=3), lambda v: st.lists(v) | st.tuples(v)))
def test_a_value_is_itself_and_not_its_wrapping(value):
    assert same(eval(repr(value), {"nan": math.nan, "inf": math.inf}), value)
    assert not same([value], value)
