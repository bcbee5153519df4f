"""A Jupyter kernel for Racket and Scheme, which evaluates in Racket's own sandbox."""

from pathlib import Path

from ..compiled import compiled

_SOURCES = sorted(Path(__file__).parent.glob("*.rkt"))


def built(racket: str, cache: Path) -> Path:
    """The folder that holds the kernel, compiled by the program `racket`."""
    return compiled(_SOURCES, [racket, "-l-", "raco", "make", "template.rkt"], cache)
