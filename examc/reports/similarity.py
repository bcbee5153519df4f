"""Pairs of answers that share unusual passages, whatever their names, comments and spacing.

An answer becomes the set of its short runs of tokens. A run that the starter or many students have is no
evidence, and is dropped. That also bounds the pairs that a run can make, so the cost is linear.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations

from msgspec import Struct

from examc.reports.passages import runs

LEAST_SHARED = 6
LEAST_OVERLAP = 0.3
LEAST_WEIGHT = 8


class Match(Struct, frozen=True):
    """`overlap` is the share of the two answers' unusual runs that is in both. `weight` ranks matches."""

    students: tuple[str, str]
    overlap: float
    weight: float


def most_sharing(students: int) -> int:
    """A passage that more students have than this is an idiom."""
    return min(max(students // 25, 4), 10)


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
    # Matching in two exercises says more than matching twice as much in one.
    weights = {
        pair: round(sum(match.weight**0.5 for match in own.values()) ** 2, 6) for pair, own in pairs.items()
    }
    ranked = sorted(pairs, key=lambda pair: (-weights[pair], pair))
    return [pairs[pair] for pair in ranked if weights[pair] >= LEAST_WEIGHT]


def shared_lines(text: str, other: str, language: str, given: Iterable[str] = ()) -> set[int]:
    """The lines of `text` that have a run in common with `other`."""
    own = runs(text, language)
    common = (own.keys() & runs(other, language).keys()) - {r for code in given for r in runs(code, language)}
    return {line for run in common for line in own[run]}
