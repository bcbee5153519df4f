"""What a student meant by what they typed in a question's cell."""

import re
import unicodedata

from examc.model.question import LETTERS, Choice

_NAMED = re.compile(
    r"(?:answer\w*|ans)\**\s*(?:=|<-|:)\**\s*(.*)|\(define\s+answer\w*\s+(.*)\)", re.IGNORECASE
)
_QUOTED = re.compile(r"""[rf]?(["'`“”‘’„«»]+)(.*?)(?<!\\)["'`“”‘’«»]+\s*;?\s*(?:(?:#|;).*)?""")
_COMMENT = re.compile(r"(?:#|;+)(?:\s|$)")


class Unreadable(ValueError):
    """Only a person can say what this answer is."""


def typed_lines(text: str) -> list[str]:
    """The answers in the cell, without the starter's assignment, quotes and comments."""
    lines = [line.strip() for line in unicodedata.normalize("NFC", text).splitlines()]
    remarks = [line for line in lines if _COMMENT.match(line) and line.strip("#; ")]
    answers = [_bare(line) for line in lines if not _COMMENT.match(line)]
    answers = list(dict.fromkeys(filter(None, answers)))
    if not answers and (remarks or any(re.search(r"[\"']\s*[#;]\s*\w", line) for line in lines)):
        raise Unreadable
    return answers


def _bare(line: str) -> str:
    if named := _NAMED.fullmatch(line):
        line = (named[1] or named[2] or "").strip()
        # Typed after or before the starter's quotes, not between them.
        line = re.sub(r'^""(?!")\s*(?=[^#;\s])|(?<=[^"\s])\s*""$', "", line)
    if quoted := _QUOTED.fullmatch(line):
        return re.sub(r"\\([\"'\\])", r"\1", quoted[2]).strip()
    return "" if line == "..." else re.sub(r"\s+#\s.*", "", line)


def plain(text: str, match_case: bool = False) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())
    return text if match_case else text.casefold()


def chosen(lines: list[str], choice: Choice) -> set[int]:
    picks = set().union(*(_picks(plain(unicodedata.normalize("NFKC", line)), choice) for line in lines))
    if not picks or (len(picks) > 1 and not choice.multiple):
        raise Unreadable
    return picks


def _picks(line: str, choice: Choice) -> set[int]:
    letters = LETTERS[: len(choice.items)].lower()
    texts = [plain(unicodedata.normalize("NFKC", item.text)).strip("`$*. ") for item in choice.items]
    listed = re.sub(r"^c\((?=.*\)$)|\b(?:and|options?|letters?)\b", " ", line)
    words = re.findall(r"[^\s,;&+.:()\[\]{}\"'“”‘’`*]+", listed)
    if words and all(len(word) == 1 and word in letters for word in words):
        return {letters.index(word) for word in words}
    headed = re.fullmatch(r"[(*]*([a-z])[).:*\s-]+(.+)", line)
    if headed and headed[1] in letters and texts[letters.index(headed[1])] == headed[2].strip("`$*. "):
        return {letters.index(headed[1])}
    line = line.strip("`$*. ")
    if texts.count(line) == 1:
        # A 2 could be the option that says 2, or the second one.
        if line.isdecimal() and 0 < int(line) <= len(texts) and int(line) != texts.index(line) + 1:
            raise Unreadable
        return {texts.index(line)}
    # Letters run together count only in order, as "ac" is and the word "bad" isn't.
    if choice.multiple and set(line) <= set(letters) and list(line) == sorted(set(line)):
        return {letters.index(letter) for letter in line}
    raise Unreadable
