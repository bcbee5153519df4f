"""An answer as its short runs of tokens, in a form that the easy disguises don't change."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from examc.markup import tokens

CODE_RUN, PROSE_RUN = 8, 6
LONGEST = 50_000
_NEAR = 3
_LISPS = ("racket", "scheme")
_SAME = {">": "<", "λ": "lambda"}
_BRACKETS = {"[": "(", "]": ")"}


class Word(NamedTuple):
    kind: str
    text: str
    line: int


def _words(code: str, language: str) -> list[Word]:
    words: list[Word] = []
    line, same = 1, _SAME | _BRACKETS if language in _LISPS else _SAME
    for kind, text in tokens(code, language):
        if language == "r" and text == "-" and words and words[-1].text == "<":
            words[-1] = Word("sign", "=", line)
        elif kind not in ("space", "comment") and text not in "{};":
            words.append(Word(kind, '"' if kind == "string" else same.get(text, text), line))
        line += text.count("\n")
    return words if language in _LISPS else list(_statements(words))


def _statements(words: list[Word]) -> Iterator[Word]:
    """Without docstrings and idle lines, and with `x = x + 1` as `x += 1`."""
    uses = Counter(word.text for word in words)
    for _, group in groupby(words, lambda word: word.line):
        line = list(group)
        texts = [word.text for word in line]
        is_unused = len(line) <= 4 and texts[1:2] == ["="] and uses[texts[0]] == 1
        if is_unused or texts in (['"'], ["pass"]):
            continue
        if len(line) > 4 and texts[1:3] == ["=", texts[0]] and texts[3] in "+-*/":
            line[1:4] = line[3], line[1]
        yield from line


def _own_names(words: list[Word], language: str) -> set[str]:
    """Names that the student chose. The rest are only ever called, so they are a library's."""
    texts = ["", "", *(word.text for word in words), ""]
    own = set()
    for at, word in enumerate(words):
        if word.kind == "name":
            earlier, before, after = texts[at], texts[at + 1], texts[at + 3]
            if language in _LISPS:
                called = before == "(" and earlier not in ("define", "lambda")
            else:
                called = before == "." or (after == "(" and before not in ("def", "class"))
            if not called:
                own.add(word.text)
    return own


def _shapes(words: list[Word], language: str) -> Iterator[str | int]:
    """A student's name stands for how lately it was used in its function, which renaming doesn't change."""
    own, recent = _own_names(words, language), list[str]()
    for word in words:
        if word.text in own:
            yield recent.index(word.text) + 1 if word.text in recent else 0
            recent = [word.text, *recent[: _NEAR - 1]]
        else:
            yield word.text
            if word.text in ("def", "function", "define"):
                recent = []


def runs(text: str, language: str) -> dict[int, range]:
    """Each run, hashed, with the lines that it lies on. An essay's language is "text"."""
    shapes: list[str | int]
    if language == "text":
        lines = enumerate(text[:LONGEST].casefold().split("\n"), 1)
        words = [Word("word", word, line) for line, content in lines for word in re.findall(r"\w+", content)]
        shapes, length = [word.text for word in words], PROSE_RUN
    else:
        words = _words(text[:LONGEST], language)
        shapes, length = list(_shapes(words, language)), CODE_RUN
    return {
        hash(tuple(shapes[at : at + length])): range(words[at].line, words[at + length - 1].line + 1)
        for at in range(len(words) - length + 1)
    }
