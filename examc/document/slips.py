"""Slips of the pen that would turn a hidden chunk into something that students see."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from markdown_it.token import Token

from examc.document.blocks import OPTION_MARK, Problems
from examc.model.problems import Place

OPENER = re.compile(r"^[ \t>]*+(?:[-*+] +|\d+[.)] +)?(`{3,}|~{3,})[ \t]*+\{[ \t]*+[A-Za-z]", re.MULTILINE)
# An opener with too few backticks, other marks in their place, or text before it.
_BROKEN_OPENER = re.compile(
    r"(?:^[ \t]*+(?:[`'´‘’~]+|(?=.*(?:=|sol|check|test)))|`{3,})[ \t]*+\{"
    r"(?:(?:python3?|r|racket|scheme|bash|question)[ ,][^`\n]*|python|code-cell\}.*)\}?[ \t]*+$"
    r"(?<=[^`])|^[ \t]*+:::.*\b(?:solution|code-cell|content-hidden)",
    re.MULTILINE | re.IGNORECASE,
)
_OPTION = r"(?:label|exercise[\w.-]*|include|provider|inside|question|sample)"
_STRAY_OPTION = re.compile(
    rf"^(?:{OPTION_MARK}[ \t]*+{_OPTION}[ \t]*+[:=]|[ \t]*+:{_OPTION}:\s)", re.MULTILINE | re.IGNORECASE
)
_MARKER = re.compile(
    r"^[ \t>\"']*+(?:[#;=%]++|//|<!--)[ \t]*+"
    r"(?:BEGIN|END)[ _-]*(?:SOLUTION|HIDDEN[ _-]*TESTS?|MARK[ _-]*SCHEME)\b"
    r"|(?-i:\S[ \t]+# ?SOLUTION(?: NO PROMPT)?[ \t]*+$)",
    re.MULTILINE | re.IGNORECASE,
)
_SOLUTION_WORDS = {"solution", "solutions", "sol", "sols", "soln", "answer", "answers", "key", "hint"}
_CHECK_WORDS = {"check", "checks", "test", "tests"}


def in_chunk(token: Token, place: Place, problems: Problems) -> None:
    """A fence that wasn't closed takes in the chunks that follow it."""
    assert token.map
    inner = (m for m in OPENER.finditer(token.content) if m[1].startswith(token.markup))
    is_chunk = token.info.lstrip().startswith("{")
    runs_on = (
        token.map[1] - token.map[0]
        < len(token.content.removesuffix("\n").split("\n")) + bool(token.content) + 1
    )
    if next(inner, None) or (
        runs_on and (is_chunk or OPENER.search(token.content) or not (place.cell or token.level))
    ):
        fix = f"End it with {token.markup} on a line of its own, or make it longer if it quotes a chunk."
        problems.add(place, "This fence is never closed.", fix)


def in_prose(token: Token, place: Place, problems: Problems) -> None:
    text = token.content
    if token.type == "fence":
        in_chunk(token, place, problems)
        if OPENER.search(text):
            return
        named = re.sub(r"^\W*\w+|\b(?:title|filename)=\S+", "", token.info)
        unbalanced = token.info.count("{") != token.info.count("}")
        hidden = any(hidden_role(word) for word in re.findall(r"[\w-]+", named))
        if (
            unbalanced
            or hidden
            or re.search(rf"\b{_OPTION}\s*=|\{{(python|r)\b", token.info)
            or _STRAY_OPTION.search(text)
        ):
            fix = "Open it as ```{python label, option=value}, or quote it inside a longer fence."
            problems.add(place, "This looks like a chunk, but students would see it as text.", fix)
        else:
            markers(text, place.below(1), problems)
        return
    if token.type == "html_block":
        text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text)
    if found := OPENER.search(text) or _BROKEN_OPENER.search(text) or _STRAY_OPTION.search(text):
        fix = "Open it with three backticks at the start of a line, after a blank one; or use a code cell."
        line = text.count("\n", 0, found.start())
        problems.add(place.below(line), "This looks like a chunk, but students would see it as text.", fix)


def in_shown_code(source: str, place: Place, problems: Problems) -> None:
    markers(source, place, problems)
    if found := _STRAY_OPTION.search(source):
        cause = "This option has no effect here, so students would see it and the code around it."
        problems.add(
            place.below(source.count("\n", 0, found.start())),
            cause,
            "Put it on the chunk's first lines, after `#|`.",
        )
    if found := re.search(r"\b(?:mc|text)_question\(|\banswer\(.*\bcorrect *= *T", source):
        cause = "Students would see this question's key, because it is written as code."
        problems.add(
            place.below(source.count("\n", 0, found.start())), cause, "Write it as a ```{question} chunk."
        )


def markers(text: str, place: Place, problems: Problems) -> None:
    if found := _MARKER.search(text):
        cause = "This marks something to hide, but students would see it here."
        fix = "Use BEGIN SOLUTION only in an exercise's own chunk, and put hidden tests in its check."
        problems.add(place.below(text.count("\n", 0, found.start())), cause, fix)


def hidden_role(label: str, exercises: Collection[str] = ()) -> str:
    """ "solution" or "check" if the label is named like one. `exercises` are labels as `plain` gives them."""
    words = re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label[-200:]).lower())
    letters = [word for word in words if word.isalpha()]
    if any(
        word in ("sol", "soln") or (word.endswith(("solution", "solutions")) and "resol" not in word)
        for word in letters
    ):
        return "solution"
    if any(word[0] == "s" and get_close_matches(word, ["solution"], cutoff=0.85) for word in letters):
        return "solution"
    for index, word in enumerate(words):
        is_last = not any(later.isalpha() for later in words[index + 1 :]) and index > 0
        of_exercise = "".join(words[:index]) in exercises or "".join(words[index + 1 :]) in exercises
        if word in _CHECK_WORDS and (is_last or of_exercise or word == label.lower()):
            return "check"
        if word in _SOLUTION_WORDS and (of_exercise or (is_last and word != "key")):
            return "solution"
    return ""


def plain(label: str) -> str:
    return "".join(re.findall(r"[a-z\d]+", label.lower()))
