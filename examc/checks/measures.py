"""Counts things in an answer's text."""

import json
import re
import subprocess
from collections.abc import Iterable

from examc.checks.syntax import Use, syntax_of
from examc_kernels.python.suite.verdicts import AuthorFault

MEASURES = ("lines", "functions", "calls", "loop_depth", "absolute_paths", "lints")
ABSOLUTE = re.compile(
    r"(?:file://)?(?:/(?:Users|home|root|content|mnt|media|Volumes|data|tmp|var|opt|srv|usr|etc|work\w*)/"
    r"|[A-Za-z]:[\\/][\\\w]|~[\\/]|\\\\[\w.-]{2,}\\\w)"
)
# A cell is linted alone, so it may use what others define, and define what others use.
_NOT_FOR_CELLS = ("E402", "F401", "F821", "W292", "W391")


def absolute_paths(strings: Iterable[Use]) -> list[Use]:
    return [string for string in strings if ABSOLUTE.match(string.name)]


def measure(name: str, language: str, source: str, earlier: tuple[str, ...] = ()) -> int:
    """`calls:print` and `lints:E501,F` count only those. Raises SyntaxError if the source can't be read."""
    kind, _, listed = str(name).partition(":")
    chosen = listed.replace(",", " ").split()
    if kind not in MEASURES or (chosen and kind not in ("functions", "calls", "lints")):
        raise AuthorFault(f"There is no measure `{name}`. There are {', '.join(MEASURES)}.")
    if not (syntax := syntax_of(language)) or (kind == "lints" and language != "python"):
        raise AuthorFault(f"examc can't measure `{kind}` in {language} code.")
    outline = syntax.outline(source, earlier)
    if kind == "lints":
        return _lints(source, chosen)
    if kind in ("functions", "calls"):
        uses: tuple[Use, ...] = getattr(outline, kind)
        return sum(not chosen or any(f".{use.name}".endswith(f".{c}") for c in chosen) for use in uses)
    lines = sum(bool(line.strip()) for line in outline.code.splitlines())
    return {"lines": lines, "loop_depth": outline.depth}.get(kind, len(absolute_paths(outline.strings)))


def _lints(source: str, rules: list[str]) -> int:
    from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

    # As a notebook's cell, so that magics are understood.
    cell: dict[str, object] = {
        "cell_type": "code",
        "metadata": {},
        "outputs": [],
        "execution_count": None,
        "source": source,
    }
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    options = (
        "check --isolated --no-cache --ignore-noqa --exit-zero --output-format=json --stdin-filename=a.ipynb"
    )
    ignored = ",".join(rule for rule in _NOT_FOR_CELLS if rule not in rules)
    done = subprocess.run(
        [find_ruff_bin(), *options.split(), f"--select={','.join(rules) or 'E,F,W'}", f"--ignore={ignored}"],
        input=json.dumps(notebook).encode(),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        raise AuthorFault(f"ruff failed: {' '.join(done.stderr.decode(errors='replace').split())[:300]}")
    return len(json.loads(done.stdout))
