"""Which names an exam's own code defines and imports, up to one exercise."""

import ast
import re
import warnings
from functools import lru_cache
from typing import NamedTuple

from examc.model.exam import Exam, Exercise, Given
from examc_kernels.python.suite import names

_MAGIC = re.compile(r"^([ \t]*)(?:[%!?].*|(\w[\w, ]*=)\s*[%!].*|[\w.]+\?\??)$", re.MULTILINE)


class ExamNames(NamedTuple):
    """`given` are the imports of setups and given chunks, and `modelled` those of starters and solutions."""

    defined: frozenset[str]
    given: dict[str, tuple[str, str]]
    modelled: dict[str, tuple[str, str]]


@lru_cache(maxsize=4096)
def parse_cell(source: str) -> ast.Module | None:
    """A cell's syntax, if it parses, with its magics blanked so that lines keep their numbers."""
    for text in (
        source,
        _MAGIC.sub(lambda found: f"{found[1]}{found[2] + ' None' if found[2] else 'pass'}", source),
    ):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


@lru_cache(maxsize=4096)
def bindings(source: str, language: str = "python") -> tuple[frozenset[str], dict[str, tuple[str, str]]]:
    """What a cell assigns and imports. A starter with gaps may not parse, yet names its functions."""
    if language == "python" and (tree := parse_cell(source)):
        return frozenset(names.assigned(tree)), names.imported(tree)
    found = re.findall(
        r"^(?:def|class)\s+(\w+)|^([\w.]+)\s*(?:=|<-)|^\(define\s+\(?([^\s()]+)", source, re.MULTILINE
    )
    return frozenset(re.sub(r"[-.]", "_", "".join(groups)) for groups in found), {}


def exam_names(paper: Exam, exercise: Exercise) -> ExamNames:
    given, modelled = [], []
    for part in paper.parts:
        if isinstance(part, Given):
            given.append(part.chunk.source)
        elif isinstance(part, Exercise) and not part.question:
            given += [part.setup.source] if part.setup else []
            modelled += [chunk.source for chunk in (part.starter, part.solution) if chunk]
        if part is exercise:
            break
    defined = frozenset[str]().union(*(bindings(source, paper.language)[0] for source in (*given, *modelled)))
    imports = (
        {
            name: how
            for source in sources
            for name, how in bindings(source, paper.language)[1].items()
            if name not in defined
        }
        for sources in (given, modelled)
    )
    return ExamNames(defined, *imports)
