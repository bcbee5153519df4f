"""Whether an earlier exercise's checks may have changed what a later answer relies on.

The student never saw those checks run, so that mustn't cost them. Guessing yes costs only a second try.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from examc.intake import code

_HIDDEN_STATE = frozenset(("random", "sample", "rnorm", "runif", "open"))
_FUNCTION = re.compile(r"(?m)^(?:(?:async )?def |\(define\s+\(|[\w.]+\s*(?:=|<-)\s*function)")


class _Statement(NamedTuple):
    defines: frozenset[str]
    reads: set[str]
    is_function: bool


@lru_cache(maxsize=256)
def _statements(cell: str, language: str) -> list[_Statement]:
    found = []
    for text in code.statements(cell, language):
        defines, is_function = code.defines(text, language), bool(_FUNCTION.search(text))
        reads = code.words(text, language)
        if is_function:
            reads -= set() if "global" in reads else code.locals_of(text, language)
        elif assignment := re.match(r"\s*\w+\s*=(?!=)(.*)", text, re.DOTALL):
            reads = code.words(assignment[1], language)
        found.append(_Statement(defines, reads, is_function))
    return found


def may_have_disturbed(checks: Iterable[tuple[int, str]], cells: Sequence[str], language: str) -> bool:
    """Each of `checks` is how many of `cells` had run before it, and its source."""
    for count, check in checks:
        earlier = [statement for cell in cells[:count] for statement in _statements(cell, language)]
        reached = set[str]().union(*(statement.reads for statement in _statements(check, "python")))
        while more := [s.reads for s in earlier if s.defines & reached and s.reads - reached]:
            reached = reached.union(*more)
        exposed = reached & _HIDDEN_STATE.union(*(s.defines for s in earlier if not s.is_function))
        if not exposed:
            continue
        for statement in earlier:  # Whatever was made from those, or reads them, is exposed too.
            exposed |= statement.defines if statement.reads & exposed else set()
        if any(s.reads & exposed for cell in cells[count:] for s in _statements(cell, language)):
            return True
    return False
