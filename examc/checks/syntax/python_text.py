"""Python as it is typed in a notebook: with magics, and with comments."""

import ast
import re
import warnings
from contextlib import suppress
from functools import lru_cache

from examc.checks.exam_names import parse_cell

# A string, or else a comment. An unclosed string runs to its end, so that no text is scanned twice.
_LEXEME = re.compile(
    r'''("""(?:\\.|[^\\])*?(?:"""|\\?\Z)|\'\'\'(?:\\.|[^\\])*?(?:\'\'\'|\\?\Z)'''
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)|#[^\n]*""",
    re.DOTALL,
)
_TIMED = re.compile(r"%(?:time|timeit|prun)(?: +-[nr] ?\d+| +-\w+)* +(?=\S)")
_UNMARKED = re.compile(r"^(?:pip|conda|cd|ls|cat|matplotlib) +[\w./-].*", re.MULTILINE)
_FOREIGN = re.compile(r"\s*%%(?!time|capture|prun)")


def without_comments(source: str) -> str:
    return _LEXEME.sub(lambda found: found[1] or "", source)


def without_strings(source: str) -> str:
    return _LEXEME.sub(lambda found: " " + "\n" * found[0].count("\n"), source)


@lru_cache(maxsize=256)
def read(source: str) -> tuple[ast.Module, str]:
    """The syntax, and the text that its positions refer to. Each line keeps its number."""
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    untimed = "\n".join(
        _TIMED.sub("", line, 1) if _TIMED.match(line.lstrip()) else line for line in source.split("\n")
    )
    indent = re.match(r"(?:[ \t]*\n)*([ \t]*)", untimed)[1]  # type: ignore[index]
    flush = re.sub(f"(?m)^{indent}", "", untimed)
    for text in (untimed, flush, _UNMARKED.sub("pass", flush)):
        if tree := parse_cell(text):
            return tree, text
    if _FOREIGN.match(source):  # A cell in another language has no Python to offer.
        return ast.Module([], []), source
    with suppress(ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
        ast.parse(source)
    raise SyntaxError("it is nested too deep, or isn't text")


def trees(cells: tuple[str, ...]) -> list[ast.Module]:
    """The syntax of those cells that have any."""
    found = []
    for cell in cells:
        try:
            found.append(read(cell)[0])
        except SyntaxError:
            continue
    return found


def dotted(node: ast.AST) -> str:
    """A name as written, without calls and subscripts: `df["a"].sum().round` is `df.sum.round`."""
    words: list[str] = []
    while isinstance(node, ast.Attribute | ast.Call | ast.Subscript):
        if isinstance(node, ast.Attribute):
            words.append(node.attr)
        node = node.func if isinstance(node, ast.Call) else node.value
    return ".".join(reversed([*words, node.id] if isinstance(node, ast.Name) else [*words, ""]))


def imports(tree: ast.AST) -> list[tuple[str, str, int]]:
    """Each import's full name, the alias that it is given if any, and its line."""
    found = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            home = f"{node.module or ''}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                found.append((home + alias.name, alias.asname or (alias.name if home else ""), node.lineno))
    return found


class Aliases:
    """What the names that some cells import stand for."""

    def __init__(self, cells: tuple[str, ...]) -> None:
        found = [entry for tree in trees(cells) for entry in imports(tree)]
        self.names = {alias: name for name, alias, _ in found if alias}
        self._starred = [name.removesuffix("*") for name, alias, _ in found if alias == "*"]

    def meanings(self, name: str) -> set[str]:
        head, dot, rest = name.partition(".")
        if head in self.names:
            return {self.names[head] + dot + rest}
        return {name, *(module + name for module in self._starred)}
