"""Whether an earlier exercise's checks may have changed what a later answer relies on.

The student never saw those checks run, so that mustn't cost them. Guessing yes costs only a second try.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from examc.checks.exam_names import bindings

_HIDDEN_STATE = {"random", "rand", "randn", "sample", "rnorm", "runif", "open"}
_DEFERS = {"def", "class", "lambda", "function", "define", "for"}
_FUNCTION = re.compile(
    r"^(?:async def|def)\s+(\w+)|^\(define\s+\((\w+)|^(\w+)\s*(?:=|<-)\s*function", re.MULTILINE
)


@lru_cache(maxsize=1024)
def _words(source: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", source))


def may_have_disturbed(checks: Iterable[tuple[int, str]], cells: Sequence[str], language: str) -> bool:
    """Each of `checks` is how many of `cells` had run before it, and its source."""
    bound = [bindings(cell, language)[0] for cell in cells]
    state = _HIDDEN_STATE.union(*bound) - {
        "".join(name) for cell in cells for name in _FUNCTION.findall(cell)
    }
    for count, check in checks:
        reached = set(_words(check))
        for cell, names in reversed(list(zip(cells[:count], bound, strict=False))):
            if names & reached and _words(cell) & _DEFERS:
                reached |= _words(cell)
        exposed = reached & state & _HIDDEN_STATE.union(*bound[:count])
        # Whatever was made from those, or reads them, is exposed too.
        exposed.update(
            *(names for cell, names in zip(cells[:count], bound, strict=False) if _words(cell) & exposed)
        )
        if any(_words(cell) & exposed for cell in cells[count:]):
            return True
    return False
