"""What the checks need to know of a program's text, whatever its language."""

from typing import NamedTuple, Protocol


class Use(NamedTuple):
    """A name, method, keyword, operator or import. `within` is the innermost named function round it."""

    name: str
    line: int
    within: str = ""


class Outline(NamedTuple):
    """Lines count from 1.

    `code` is the source with its comments blanked, each line where it was.
    `uses` has each mention under every name that it goes by: `np.sort` is `np.sort`, `numpy.sort` and `sort`.
    It leaves out comments, strings, and names that only mean the student's own variables.
    `functions` are those defined by name, and `calls` each call, once, by the name written.
    `depth` is how deep loops nest: 0 with none, 2 with a loop in a loop.
    `strings` holds the text of each string literal as its `name`.
    """

    code: str
    uses: tuple[Use, ...] = ()
    functions: tuple[Use, ...] = ()
    calls: tuple[Use, ...] = ()
    depth: int = 0
    strings: tuple[Use, ...] = ()


class Syntax(Protocol):
    """One language's reader. A module with these two functions will do."""

    def outline(self, source: str, earlier: tuple[str, ...] = ()) -> Outline:
        """`earlier` are the cells that ran before, for their aliases. May raise SyntaxError."""

    def fits(self, source: str, template: str) -> bool:
        """Whether the source holds the template, where `___` is any one expression and `...` any run of them.

        Raises SyntaxError if either can't be read.
        """
