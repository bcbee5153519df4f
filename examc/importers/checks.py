"""Test cells become one check chunk, in which each cell still passes or fails whole, for its own points."""

import ast
import io
import re
import textwrap
import tokenize
import warnings
from collections.abc import Sequence

from msgspec import Struct

from examc.document.blocks import Problems
from examc.model.problems import Place

_FLAT = (ast.Assert, ast.Assign, ast.Import, ast.ImportFrom)


class Test(Struct):
    """`shown` is what students may see. `compares` says that it needs the solution, so must run outside."""

    __test__ = False

    source: str
    points: float
    place: Place
    shown: str = ""
    compares: bool = False


class Check(Struct, frozen=True):
    source: str
    inside: bool = True
    all_or_nothing: bool = False


def parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def same_as_solution(expression: str) -> str:
    return f"Ex().has_equal_value(expr_code={expression!r})"


def check_for(tests: Sequence[Test], language: str, notes: Problems) -> Check:
    weighted = len({test.points for test in tests}) > 1
    if language != "python":
        if weighted or (language != "r" and len(tests) > 1):
            notes.add(
                tests[0].place, "These tests' separate points were not carried over.", "Check the marks."
            )
        if language != "r":
            return Check("\n\n".join(test.source for test in tests), all_or_nothing=True)
        bodies = (f"{test.source}\ntestthat::succeed()" for test in tests)
        return Check(
            "\n\n".join(f'testthat::test_that("test {n}", {{\n{b}\n}})' for n, b in enumerate(bodies, 1))
        )
    inside = not any(test.compares for test in tests)
    sources = [_plain_python(test, notes) for test in tests]
    trees = [parsed(source) or ast.Module([], []) for source in sources]
    counts = [sum(isinstance(node, ast.Assert) for node in tree.body) for tree in trees]
    flat = all(
        t.body and isinstance(t.body[-1], ast.Assert) and all(isinstance(n, _FLAT) for n in t.body)
        for t in trees
    )
    if flat and (len(tests) == 1 or (not weighted and all(len(tree.body) == 1 for tree in trees))):
        return Check("\n".join(sources), inside, all_or_nothing=max(counts) > 1)
    blocks = []
    for test, source, tree in zip(tests, sources, trees, strict=True):
        if not any(isinstance(node, ast.Assert) for node in tree.body):
            source += "\nassert True  # It passes by raising nothing."
        weight = test.points if weighted else 1
        blocks.append(f"with weight({weight:.10g}):\n" + indented(source.strip("\n")))
    return Check("\n\n".join(blocks), inside)


def _plain_python(test: Test, notes: Problems) -> str:
    if parsed(test.source):
        return test.source.strip("\n")
    from IPython.core.inputtransformer2 import TransformerManager

    # A cell that only times itself runs the same without the magic.
    source: str = TransformerManager().transform_cell(re.sub(r"\A\s*%%time\b.*", "", test.source))
    if not parsed(source):
        notes.add(test.place, "This test isn't valid Python.", "Correct it in the exam.")
    return source.strip("\n")


def indented(source: str) -> str:
    """One level in, leaving alone the later lines of a string."""
    within: set[int] = set()
    try:
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            within.update(range(token.start[0] + 1, token.end[0] + 1))
    except (tokenize.TokenError, SyntaxError):
        return textwrap.indent(source, "    ")
    lines = enumerate(source.split("\n"), 1)
    return "\n".join(
        line if number in within or not line.strip() else f"    {line}" for number, line in lines
    )
