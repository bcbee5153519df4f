"""What a bash answer uses, defines and calls, judged by its words alone."""

import re

from examc.checks.syntax.outline import Outline, Use
from examc.checks.syntax.trees import RUN, Node, blanked, holds, listed

_TOKEN = re.compile(
    r"""(?P<comment>(?<![^\s;&|(])\#[^\n]*) | (?P<single>'[^']*') | (?P<quote>")
    | (?P<word>(?:\\[^\n]|\$\{[^}]*\}|[^\s;&|()<>'"`\\])+) | (?P<mark>&&|\|\||\(\)|[;&|()<>`\n])""",
    re.X,
)
# Within double quotes, only a substitution is code.
_QUOTED = re.compile(r'(?:\\.|\$(?!\()|[^"\\$`])*+', re.S)
_BEFORE_COMMANDS = frozenset("&& || ; & | ( ` { ! if then elif else while until do time".split()) | {"\n"}  # noqa: SIM905
_NOT_COMMANDS = _BEFORE_COMMANDS | {"}", "fi", "done", "for", "case", "esac", "function", "$"}


def _tokens(source: str) -> tuple[str, list[Node]]:
    """The source with its comments blanked, and its words, marks and strings."""
    code, found, at, line = list(source), [], 0, 1
    within: list[str] = []
    while True:
        if within[-1:] == ['"'] and (text := _QUOTED.match(source, at)):
            found += [Node("string", text[0], line)] if text[0] else []
            at, line = text.end(), line + text[0].count("\n")
            at += source.startswith("$", at)
        if not (token := _TOKEN.search(source, at)):
            return "".join(code), found
        line += source.count("\n", at, token.start())
        if token.lastgroup == "comment":
            code[token.start() : token.end()] = blanked(token[0])
        elif token.lastgroup == "single":
            found.append(Node("string", token[0][1:-1], line))
        elif token.lastgroup != "quote":
            found.append(Node("name", token[0], line))
        if within[-1:] == [token[0].replace(")", "(")] and token[0] != "(":
            within.pop()
        elif token[0] in ('"', "`", "("):
            within.append(token[0])
        at, line = token.end(), line + token[0].count("\n")


def outline(source: str, earlier: tuple[str, ...] = ()) -> Outline:
    code, tokens = _tokens(source)
    uses, functions, calls, strings = [], [], [], []
    braces: list[str] = []  # For each open one, the function that it is in.
    depth = deepest = 0
    names = ["\n", *(token.name for token in tokens), ""]
    for before, token, after in zip(names, tokens, names[2:], strict=False):
        here = Use(token.text, token.line, braces[-1] if braces else "")
        if token.kind == "string" or token.text.startswith("/"):
            strings.append(here)
        if after == "()" or before == "function":
            functions.append(here)
        elif token.name:
            uses += [here._replace(name=name) for name in {token.name, token.name.rpartition("/")[2]}]
        if token.name == "{":
            opens = functions and before in ("()", functions[-1].name)
            braces.append(functions[-1].name if opens else here.within)
        elif before in _BEFORE_COMMANDS:
            depth += {"do": 1, "done": -1}.get(token.name, 0)
            deepest = max(deepest, depth)
            braces = braces[: -1 if token.name == "}" else None]
            if re.fullmatch(r"[\w./-]+", token.name) and token.name not in _NOT_COMMANDS and after != "()":
                calls.append(here)
    return Outline(code, tuple(uses), tuple(functions), tuple(calls), deepest, tuple(strings))


def fits(source: str, template: str) -> bool:
    """Word for word, where a line break is as good as a semicolon."""

    def read(text: str) -> tuple[Node, ...]:
        words = [token for token in _tokens(text)[1] if token.name not in ("\n", ";")]
        return (listed(1, *([RUN, *words, RUN] if text is template else words)),)

    return holds(read, source, template)
