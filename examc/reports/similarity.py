"""Pairs of answers that share unusual passages, whatever their names, comments and spacing.

An answer becomes the set of its short runs of tokens. A run that the starter or many students have is no
evidence, and is dropped. That also bounds the pairs that a run can make, so the cost is linear.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations

from msgspec import Struct

from examc.markup import tokens

CODE_RUN, PROSE_RUN = 8, 6
LEAST_SHARED = 10
LEAST_OVERLAP = 0.4
LEAST_WEIGHT = 5
LONGEST = 50_000
_NEAR = 3


class Match(Struct, frozen=True):
    """`overlap` is the share of the two answers' unusual runs that is in both. `weight` ranks matches."""

    students: tuple[str, str]
    overlap: float
    weight: float


def most_sharing(students: int) -> int:
    """A passage that more students have than this is an idiom."""
    return min(max(students // 25, 4), 10)


def _words(code: str, language: str) -> list[tuple[str, str, int]]:
    words, line, first = [], 1, True
    for kind, text in tokens(code[:LONGEST], language):
        is_docstring = kind == "string" and first and language == "python"
        if kind not in ("space", "comment") and not is_docstring and text not in "{};":
            words.append((kind, '"' if kind == "string" else text, line))
        line += text.count("\n")
        first = "\n" in text or first if kind == "space" else False
    if language == "r":
        # `<-` and `=` both assign.
        arrows = {at for at in range(1, len(words)) if words[at - 1][1] + words[at][1] == "<-"}
        words = [
            ("sign", "=", w[2]) if at in arrows else w for at, w in enumerate(words) if at + 1 not in arrows
        ]
    elif language in ("racket", "scheme"):
        words = [
            (kind, {"[": "(", "]": ")", "λ": "lambda"}.get(text, text), line) for kind, text, line in words
        ]
    return words


def _own_names(words: list[tuple[str, str, int]], language: str) -> set[str]:
    """Names that the student chose. The rest are only ever called, so they are a library's."""
    texts = ["", "", *(text for _, text, _ in words), ""]
    own = set()
    for at, (kind, text, _) in enumerate(words):
        if kind == "name":
            earlier, before, after = texts[at], texts[at + 1], texts[at + 3]
            if language in ("racket", "scheme"):
                called = before == "(" and earlier not in ("define", "lambda")
            else:
                called = before == "." or (after == "(" and before not in ("def", "class"))
            if not called:
                own.add(text)
    return own


def runs(text: str, language: str) -> dict[int, range]:
    """Each run of tokens, hashed, with the lines that it lies on. `text` is the language of an essay."""
    shapes: list[str | int] = []
    if language == "text":
        lines = enumerate(text[:LONGEST].casefold().split("\n"), 1)
        words = [("word", word, line) for line, content in lines for word in re.findall(r"\w+", content)]
        shapes, length = [word for _, word, _ in words], PROSE_RUN
    else:
        words, length = _words(text, language), CODE_RUN
        own, recent = _own_names(words, language), list[str]()
        for _, word, _ in words:
            if word in own:
                # A name stands for how lately it was used, which renaming doesn't change.
                shapes.append(recent.index(word) + 1 if word in recent else 0)
                recent = [word, *recent[: _NEAR - 1]]
            else:
                shapes.append(word)
    return {
        hash(tuple(shapes[at : at + length])): range(words[at][2], words[at + length - 1][2] + 1)
        for at in range(len(words) - length + 1)
    }


def similar(answers: Mapping[str, str], language: str, given: Iterable[str] = ()) -> list[Match]:
    """The matches among one exercise's answers. `given` is text that everyone was handed."""
    handed = {run for text in given for run in runs(text, language)}
    most = most_sharing(len(answers))
    holders: dict[int, list[str]] = defaultdict(list)
    for student, text in sorted(answers.items()):
        for run in runs(text, language).keys() - handed:
            if len(holders[run]) <= most:
                holders[run].append(student)
    unusual: Counter[str] = Counter()
    groups: Counter[tuple[str, ...]] = Counter()
    for students in holders.values():
        if len(students) <= most:
            unusual.update(students)
            groups[tuple(students)] += 1
    shared: Counter[tuple[str, str]] = Counter()
    weight: dict[tuple[str, str], float] = defaultdict(float)
    for group, count in groups.items():
        for pair in combinations(group, 2):
            shared[pair] += count
            weight[pair] += count / (len(group) - 1)
    matches = []
    for pair, count in shared.items():
        overlap = count / math.sqrt(unusual[pair[0]] * unusual[pair[1]])
        if count >= LEAST_SHARED and overlap >= LEAST_OVERLAP:
            matches.append(Match(pair, overlap, weight[pair] * overlap))
    return matches


def leads(matches: Mapping[str, Iterable[Match]]) -> list[dict[str, Match]]:
    """From each exercise's matches to each pair's, by label. The pair with the most evidence is first."""
    pairs: dict[tuple[str, str], dict[str, Match]] = defaultdict(dict)
    for label, found in matches.items():
        for match in found:
            pairs[match.students][label] = match
    weights = {pair: round(sum(match.weight for match in own.values()), 6) for pair, own in pairs.items()}
    ranked = sorted(pairs, key=lambda pair: (-weights[pair], pair))
    return [pairs[pair] for pair in ranked if weights[pair] >= LEAST_WEIGHT]


def shared_lines(text: str, other: str, language: str, given: Iterable[str] = ()) -> set[int]:
    """The lines of `text` that have a run in common with `other`."""
    own = runs(text, language)
    common = (own.keys() & runs(other, language).keys()) - {r for code in given for r in runs(code, language)}
    return {line for run in common for line in own[run]}
