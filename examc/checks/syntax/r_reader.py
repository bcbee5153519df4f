"""Reads R into R's own kind of tree: every operator, keyword and bracket is a call."""

import re

from examc.checks.syntax.trees import Node, blanked, listed, unreadable

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*) | (?P<space>[^\S\n]+)
    | (?P<raw>[rR](?P<quote>["'])(?P<dashes>-*)(?:\(.*?\)|\[.*?\]|\{.*?\})(?P=dashes)(?P=quote))
    | (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+') | (?P<quoted>`(?:[^`\\]|\\.)*+`)
    | (?P<literal>(?:0[xX][\da-fA-F.]+(?:[pP][-+]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[Li]?)
    | (?P<name>[\w.]+)
    | (?P<mark>%[^%\n]*%|<<-|->>|:::|<-|->|::|:=|\|>|\|\||&&|\*\*|\[\[|[<>=!]=
      |[-+*/^<>=!&|~?:$@(){}\[\],;\\\n])""",
    re.X | re.S,
)
# From the loosest to the tightest.
_LEVELS = "?, =, <- <<- :=, -> ->>, ~, | ||, & &&, !, == != < > <= >=, + -, * /, % |>, :, sign, ^ **"
_BINDS = {mark: level for level, marks in enumerate(_LEVELS.split(","), 1) for mark in marks.split()}
_PREFIXES = {"-": _BINDS["sign"], "+": _BINDS.pop("sign"), "!": _BINDS.pop("!"), "~": _BINDS["~"], "?": 1}
_RIGHTWARD = ("=", "<-", "<<-", ":=", "^", "**")
_VALUE = _BINDS["="]
NAMED = "named argument"


class Reader:
    """`code` is the source with its comments blanked."""

    def __init__(self, source: str) -> None:
        self._tokens: list[tuple[str, str, int]] = []
        kept, at, line = [], 0, 1
        while at < len(source):
            if not (found := _TOKEN.match(source, at)):
                raise unreadable(f"unexpected {source[at]}", line)
            kind, text = found.lastgroup or "", found[0]
            kept.append(blanked(text) if kind == "comment" else text)
            if kind not in ("comment", "space"):
                self._tokens.append((kind, text, line))
            at, line = found.end(), line + text.count("\n")
        self.code = "".join(kept)
        self._tokens = [("end", "", line), *reversed(self._tokens)]
        self._inside = ""  # The innermost open bracket. Within round and square ones, lines don't matter.

    def program(self) -> tuple[Node, ...]:
        return self._statements("")

    def _peek(self) -> str:
        if self._inside in ("(", "[", "[["):
            self._skip_lines()
        return self._tokens[-1][1]

    def _skip_lines(self) -> None:
        while self._tokens[-1][1] == "\n":
            self._tokens.pop()

    def _take(self, wanted: str | None = None) -> tuple[str, str, int]:
        self._skip_lines()
        kind, text, line = self._tokens[-1]
        if kind == "end" or wanted not in (None, text):
            raise unreadable(f"unexpected {text[:20] or 'end of input'}", line)
        return self._tokens.pop()

    def _statements(self, closer: str) -> tuple[Node, ...]:
        found = []
        while (mark := self._peek()) != closer:
            if mark in ("\n", ";"):
                self._tokens.pop()
                continue
            found.append(self._expression())
            if self._peek() not in ("\n", ";", closer):
                self._take(";")
        return tuple(found)

    def _expression(self, least: int = 0) -> Node:
        left = self._operand()
        while True:
            mark, line = self._peek(), self._tokens[-1][2]
            level = _BINDS.get("%" if mark.startswith("%") else mark, 0)
            if mark in ("(", "[", "[["):
                self._take()
                left = listed(left.line, *([left] if mark == "(" else [mark, left]), *self._arguments(mark))
            elif mark in ("$", "@", "::", ":::"):
                self._take()
                left = listed(line, mark, left, self._operand())
            elif level > least:
                self._take()
                left = listed(line, mark, left, self._expression(level - (mark in _RIGHTWARD)))
            else:
                return left

    def _arguments(self, opener: str) -> list[Node]:
        outer, self._inside = self._inside, opener
        closer, found = ")" if opener == "(" else "]", []
        while (mark := self._peek()) != closer:
            blank = Node("literal", "", self._tokens[-1][2])
            argument = blank if mark == "," else self._expression(_VALUE)
            if self._peek() == "=":
                self._take()
                value = blank if self._peek() in (",", closer) else self._expression(_VALUE)
                argument = listed(argument.line, NAMED, argument._replace(kind="name"), value)
            found.append(argument)
            if self._peek() != closer:
                self._take(",")
                found += [blank] if closer == "]" == self._peek() else []
        for _ in opener:
            self._take(closer)
        self._inside = outer
        return found

    def _enclosed(self) -> Node:
        outer, self._inside = self._inside, "("
        inner = self._expression()
        self._take(")")
        self._inside = outer
        return inner

    def _body(self) -> Node:
        """With or without braces, it is the same program."""
        body = self._expression(_BINDS["?"] if self._inside in ("", "{") else _VALUE)
        return body if body.head == "{" else listed(body.line, "{", body)

    def _else_follows(self) -> bool:
        coming = (text for _, text, _ in reversed(self._tokens) if text != "\n" or not self._inside)
        return next(coming) == "else"

    def _operand(self) -> Node:
        kind, text, line = self._take()
        if kind in ("string", "quoted", "raw"):
            inner = text[1:-1] if kind != "raw" else text[2:-1].strip("-")[1:-1]
            return Node("name" if kind == "quoted" else "string", inner, line)
        if text in _PREFIXES:
            return listed(line, text, self._expression(_PREFIXES[text]))
        if text == "(":
            return self._enclosed()
        if text == "{":
            outer, self._inside = self._inside, "{"
            block = listed(line, "{", *self._statements("}"))
            self._take("}")
            self._inside = outer
            return block
        if text == "repeat":
            return listed(line, text, self._body())
        if text in ("function", "\\", "if", "while", "for"):
            self._take("(")
            return self._construct(text, line)
        if kind == "mark" or text in ("else", "in"):
            raise unreadable(f"unexpected {text}", line)
        return Node("name" if kind == "name" else "literal", text, line)

    def _construct(self, word: str, line: int) -> Node:
        if word in ("function", "\\"):
            return listed(line, "function", listed(line, *self._arguments("(")), self._body())
        parts = []
        if word == "for":
            parts.append(self._operand())
            self._take("in")
        parts += [self._enclosed(), self._body()]
        if word == "if" and self._else_follows():
            self._take("else")
            parts.append(self._body())
        return listed(line, word, *parts)
