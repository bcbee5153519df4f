"""Markdown, and the checks' plain messages, as safe HTML."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from markupsafe import Markup

from examc.markup.code import highlight
from examc.markup.safety import clean_html

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Looking for the ends of unclosed formulas takes quadratic time.
_MOST_SIGNS = 1000
_SOURCE = re.compile(r'(<img\b[^<>]*?\bsrc=)(["\'])(?:attachment:)?([^"\'<>]*)\2', re.IGNORECASE)
_BACKTICKS = re.compile(r"(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)", re.DOTALL)


def _formula(_: Any, tokens: Sequence["Token"], index: int, __: Any, env: dict[str, Any]) -> str:
    from examc.markup.maths import Formulas

    token = tokens[index]
    formulas: Formulas = env.setdefault("formulas", Formulas(macros=env["author"]))
    return formulas.render(token.content.strip(), block=token.type != "math_inline")


@cache
def _parser(maths: bool, html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    options = {"html": html, "highlight": lambda code, language, _: str(highlight(code, language))}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    if maths:
        from mdit_py_plugins.amsmath import amsmath_plugin
        from mdit_py_plugins.dollarmath import dollarmath_plugin

        parser.use(dollarmath_plugin, allow_digits=False, double_inline=True).use(amsmath_plugin)
        for kind in ("math_inline", "math_inline_double", "math_block", "math_block_label", "amsmath"):
            parser.add_render_rule(kind, _formula)
    return parser


def render_markdown(
    text: str, attachments: Mapping[str, Mapping[str, str]] | None = None, *, author: bool = True
) -> Markup:
    """`attachments` are a notebook cell's: base64 by media type, by name.

    Text that is not the `author`'s can't define TeX macros, and its HTML stays text: a student who writes
    `a<b` or `List<int>` must not lose words.
    """

    def embed(match: re.Match[str]) -> str:
        images = attachments or {}
        for kind, data in images.get(unquote(match[3]), images.get(match[3], {})).items():
            return f'{match[1]}"data:{escape(kind)};base64,{escape(data)}"'
        return match[0]

    signs = text.count("$") + text.count("\\begin")
    html = _parser(signs > 0 and (author or signs <= _MOST_SIGNS), author).render(text, {"author": author})
    return clean_html(_SOURCE.sub(embed, html) if attachments else html)


def render_message(text: str) -> Markup:
    """Plain text with code in backticks."""
    return Markup(_BACKTICKS.sub(r"<code>\2</code>", escape(text, False)))
