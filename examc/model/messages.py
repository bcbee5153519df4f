"""Text that students see, in the exam's own words. The English wording is the key to its replacement."""

import re
from functools import lru_cache

from msgspec import Struct

HOLE = re.compile(r"\{([A-Za-z_][A-Za-z0-9_]*)\}")
_LONGEST_LINE = 1000


class Messages(Struct, frozen=True, omit_defaults=True):
    replacements: dict[str, str] = {}

    def say(self, english: str, /, **values: object) -> str:
        """`say("Exercise {number}", number=3)`. Pass a literal, so that the messages file can list it."""
        return _filled(self.replacements.get(english, english), values)

    def translate(self, text: str) -> str:
        """Replace the whole sentences of a finished English message, such as a check's."""
        lines = text.split("\n")
        # The most specific wording goes first, so that a general one can't take its sentences.
        for english in sorted(self.replacements, key=lambda key: -len(HOLE.sub("", key))):
            lines = [self._replaced(english, line) if len(line) < _LONGEST_LINE else line for line in lines]
        return "\n".join(lines)

    def _replaced(self, english: str, line: str) -> str:
        if not all(words in line for words in HOLE.split(english)[::2]):
            return line

        def reworded(match: re.Match[str]) -> str:
            # A hole may hold a phrase with a replacement of its own. Code, and the very same text, have none.
            holes = {
                name: self.translate(text)
                if " " in text and text != line and f"`{{{name}}}`" not in english
                else text
                for name, text in match.groupdict().items()
            }
            return _filled(self.replacements[english], holes)

        return _sentence(english).sub(reworded, line)


def _filled(wording: str, values: dict[str, object]) -> str:
    return HOLE.sub(lambda hole: str(values.get(hole[1], hole[0])), wording)


@lru_cache(maxsize=2048)
def _sentence(english: str) -> re.Pattern[str]:
    pieces = HOLE.split(english)
    pattern = re.escape(pieces[0])
    ticks = pieces[0].count("`")
    for name, words in zip(pieces[1::2], pieces[2::2], strict=True):
        # A hole holds code in backticks, or words up to the end of a sentence.
        hole = "[^`]*" if ticks % 2 else "(?:`[^`]*`|(?![.!?] )[^`])*?"
        pattern += (f"(?P={name})" if f"<{name}>" in pattern else f"(?P<{name}>{hole})") + re.escape(words)
        ticks += words.count("`")
    return re.compile(rf"(?:^|(?<=[.!?] )){pattern}" + ("(?= |$)" if english[-1:] in ".!?:" else "$"))
