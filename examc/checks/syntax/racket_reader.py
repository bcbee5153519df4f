"""Reads Racket's and Scheme's s-expressions."""

import re

from examc.checks.syntax.trees import Node, blanked, listed, unreadable

_TOKEN = re.compile(
    r"""(?P<comment>;[^\n]*|\#![ /][^\n]*) | (?P<space>\s+|\#lang\ [^\n]*) | (?P<block>\#\|)
    | (?P<string>(?:\#[rp]x)?\#?"(?P<inner>(?:[^"\\]|\\.)*+)")
    | (?P<here>\#<<(?P<last>[^\n]+)\n.*?^(?P=last)$)
    | (?P<open>(?:\#[a-z\d]*)?[(\[{]) | (?P<close>[)\]}]) | (?P<prefix>\#;|\#&|\#?(?:,@|['`,]))
    | (?P<character>\#\\(?:\w+|.))
    | (?P<atom>(?:[^\s()\[\]{}"'`,;|\\]|\\.|\|[^|]*\|)++)""",
    re.X | re.S | re.M,
)
_NESTED = re.compile(r"#\||\|#")
_LITERAL = re.compile(r"#(?![%:]).*|[-+]?\.?\d[\d./eE+-]*")
_PREFIXES = {"'": "quote", "`": "quasiquote", ",": "unquote", ",@": "unquote-splicing", "#&": "quote"}
_SPELLINGS = {"#true": "#t", "#false": "#f"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Reader:
    """Once `program` has run, `code` is the source with its comments blanked."""

    def __init__(self, source: str) -> None:
        self._source, self._at, self._line = source, 0, 1
        self._kept: list[str] = []

    @property
    def code(self) -> str:
        return "".join(self._kept)

    def program(self) -> tuple[Node, ...]:
        return self._items("")

    def _advance(self, end: int, comment: bool) -> None:
        text = self._source[self._at : end]
        self._kept.append(blanked(text) if comment else text)
        self._at, self._line = end, self._line + text.count("\n")

    def _block_end(self) -> int:
        depth = 0
        for mark in _NESTED.finditer(self._source, self._at):
            depth += 1 if mark[0] == "#|" else -1
            if not depth:
                return mark.end()
        raise unreadable("a comment is never closed", self._line)

    def _items(self, closer: str) -> tuple[Node, ...]:
        found, line = [], self._line
        while isinstance(item := self._next(), Node):
            found.append(item)
        if item != closer:
            raise (
                unreadable(f"unexpected {item}", self._line)
                if item
                else unreadable(f"no {closer} closes it", line)
            )
        return tuple(found)

    def _datum(self) -> Node:
        if isinstance(item := self._next(), Node):
            return item
        raise unreadable(f"unexpected {item or 'end of input'}", self._line)

    def _next(self) -> Node | str:
        """A datum, a closing bracket, or nothing at the end."""
        while self._at < len(self._source):
            line, start = self._line, len(self._kept)
            if not (token := _TOKEN.match(self._source, self._at)):
                raise unreadable(f"a {self._source[self._at]} is never closed", line)
            kind, text = token.lastgroup, token[0]
            self._advance(self._block_end() if kind == "block" else token.end(), kind in ("comment", "block"))
            if text == "#;":
                self._datum()
                self._kept[start:] = map(blanked, self._kept[start:])
            elif kind == "prefix":
                return listed(line, _PREFIXES.get(text, "syntax"), self._datum())
            elif kind == "open":
                inner = listed(line, *self._items(_CLOSERS[text[-1]]))
                return listed(line, "quote", listed(line, text[:-1], inner)) if text[:-1] else inner
            elif kind == "close":
                return text
            elif kind in ("string", "here"):
                return Node("string", token["inner"] or "" if kind == "string" else text, line)
            elif kind in ("atom", "character"):
                if _LITERAL.fullmatch(text):
                    return Node("literal", _SPELLINGS.get(text, text), line)
                return Node("name", re.sub(r"\||\\(.)", lambda found: found[1] or "", text), line)
        return ""
