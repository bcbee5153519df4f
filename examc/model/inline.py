"""Inline values: `{python} n` or `r n` in an exam's text."""

import re
from collections.abc import Iterator, Mapping

# A fence may hold blank lines; a shorter span ends with its paragraph.
CODE = (
    r"^[ \t>]*+(?:[-*+] +|\d+[.)] +)?"
    r"(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})(?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*[ \t]*+$|\Z)"
    r"|(?<![`\\])(?P<ticks>`++)(?P<span>(?:[^\n]|\n(?![ \t]*+(?:\n|```|~~~))){1,2000}?)(?<!`)(?P=ticks)(?!`)"
)
_CODE = re.compile(CODE, re.MULTILINE)
_VALUE = re.compile(r"(?:\{(?:python|r)\}|r)\s+(\S.*)", re.DOTALL | re.IGNORECASE)


def _expression(code: re.Match[str], language: str) -> str | None:
    value = code["ticks"] == "`" and _VALUE.fullmatch(code["span"])
    # Outside R, `r = 3` and `r ** 2` are ordinary code.
    if not value or (code["span"][0] != "{" and not _is_bare_value(code["span"], language)):
        return None
    return " ".join(value[1].split("\n")).strip()


def _is_bare_value(span: str, language: str) -> bool:
    shape = r"r\s+(?:[\w.(\"']|-\S).*" if language == "r" else r"r [^\W\d]\w*"
    return bool(language and re.fullmatch(shape, span, re.DOTALL))


def expressions(text: str, language: str) -> Iterator[tuple[str, int]]:
    """Each inline expression, and how many lines down it stands."""
    line = counted = 0
    for code in _CODE.finditer(text):
        if expression := _expression(code, language):
            line, counted = line + text.count("\n", counted, code.start()), code.start()
            yield expression, line


def fill(text: str, language: str, values: Mapping[str, str]) -> str:
    if not values:
        return text
    return _CODE.sub(lambda code: values.get(_expression(code, language) or "", code[0]), text)
