"""Code as tokens and as coloured HTML.

Every student's every answer passes through here, so the usual exam languages are read with one regular
expression each, which is many times faster than Pygments. Pygments reads the rest.
"""

import keyword
import re
from collections.abc import Container, Iterator
from functools import cache, lru_cache
from html import escape
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    from pygments.lexer import Lexer

CODE_CSS = """
pre.code { counter-reset: line; white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4; }
pre.code > span, pre.code > mark { display: block; padding-left: 3em; color: inherit; }
pre.code > *::before { counter-increment: line; content: counter(line) / ""; display: inline-block;
  width: 2em; margin: 0 1em 0 -3em; text-align: right; color: #69717d; }
pre.code > mark { background: #ffe3df; }
pre.code .keyword { color: #8023b0; }
pre.code .string { color: #0b6b32; }
pre.code .number { color: #9a4500; }
pre.code .comment { color: #5d6570; font-style: italic; }
"""

_NUMBER = r"\d[\w.]*"
# An unclosed string runs to the end, so that no text is read twice.
_LONG_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_SYNTAX = {
    "python": (
        r"#[^\n]*",
        r"[rRbBfFuU]{0,2}(?:"
        + "|".join(rf"{q * 3}(?:[^{q}\\]++|\\.|{q}(?!{q * 2}))*+(?:{q * 3})?" for q in "'\"")
        + "|"
        + "|".join(rf"{q}(?:[^{q}\\\n]++|\\.)*+{q}?" for q in "'\"")
        + ")",
        r"\w+",
        keyword.kwlist,
    ),
    "r": (
        r"#[^\n]*",
        _LONG_STRING + "|" + _LONG_STRING.replace('"', "'"),
        r"[\w.]+|`[^`\n]*`?",
        "if else repeat while function for in next break return TRUE FALSE NULL NA Inf NaN".split(),  # noqa: SIM905
    ),
    "racket": (
        r";[^\n]*|#\|.*?(?:\|#|\Z)",
        _LONG_STRING + r"|#\\.\w*",
        r"[^\s()\[\]{}\",'`;]+",
        (  # noqa: SIM905
            "define lambda λ let let* letrec if cond else case when unless and or begin set! struct match "
            "for for/list for/fold require provide quote #t #f"
        ).split(),
    ),
}
_ALIASES = {
    "py": "python",
    "python3": "python",
    "ipython": "python",
    "ipython3": "python",
    "scheme": "racket",
}


@cache
def _scanner(language: str) -> tuple[re.Pattern[str], frozenset[str]] | None:
    syntax = _SYNTAX.get(_ALIASES.get(language, language))
    if not syntax:
        return None
    comment, string, name, keywords = syntax
    pattern = f"(?P<comment>{comment})|(?P<string>{string})|(?P<number>{_NUMBER})|(?P<name>{name})"
    return re.compile(pattern + r"|(?P<space>\s+)|(?P<sign>.)", re.DOTALL), frozenset(keywords)


@cache
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return None


@lru_cache(maxsize=32)  # An answer is read once to save it, and again for its page.
def tokens(code: str, language: str) -> tuple[tuple[str, str], ...]:
    """All of `code`, as (kind, text): comment, string, number, keyword, name, space or sign."""
    return tuple(_scan(code, language))


def _scan(code: str, language: str) -> Iterator[tuple[str, str]]:
    code = code.replace("\r\n", "\n").replace("\r", "\n")
    if scanner := _scanner(language.lower()):
        pattern, keywords = scanner
        for match in pattern.finditer(code):
            text = match[0]
            yield "keyword" if text in keywords else match.lastgroup or "sign", text
    elif language not in ("", "text") and (lexer := _lexer(language)):
        for kind, text in lexer.get_tokens(code):
            known = (k for k in ("comment", "string", "number", "keyword", "name") if k.title() in kind[:2])
            yield next(known, "space" if text.isspace() else "sign"), text
    else:
        for text in re.findall(r"\s+|\S+", code):
            yield "space" if text.isspace() else "sign", text


def highlight(code: str, language: str, marked: Container[int] = (), rest: bool = True) -> Markup:
    """A `pre` element styled by CODE_CSS. `marked` holds the lines to point out, counted from 1.

    Without `rest`, the other lines are left out.
    """
    pieces = []
    for kind, text in tokens(code.rstrip(), language):
        if kind in ("space", "name", "sign"):
            pieces.append(escape(text, False) if "<" in text or "&" in text or ">" in text else text)
        else:
            start = f'<span class="{kind}">'
            pieces.append(start + escape(text, False).replace("\n", f"</span>\n{start}") + "</span>")
    lines = (
        f'<mark style="counter-set: line {number - 1}">{line}\n</mark>'
        if number in marked
        else f"<span>{line}\n</span>"
        for number, line in enumerate("".join(pieces).split("\n"), 1)
        if rest or number in marked
    )
    return Markup(f'<pre class="code">{"".join(lines)}</pre>')
