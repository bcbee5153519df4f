"""Markdown, maths and code as HTML that needs no script, and can't hold one."""

from examc.markup.code import CODE_CSS, highlight, tokens
from examc.markup.prose import render_markdown, render_message
from examc.markup.safety import clean_html

__all__ = ["CODE_CSS", "clean_html", "highlight", "render_markdown", "render_message", "tokens"]
