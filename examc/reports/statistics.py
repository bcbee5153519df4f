"""What a class's results say about each exercise."""

import re
import statistics
from collections import Counter
from dataclasses import dataclass, field

from examc.gradebook import ExerciseGrade, Grade

NEARLY_ALL = 0.8
FEWEST = 5
_ERROR = re.compile(r"\b[A-Z]\w*(?:Error|Exception)\b[^\n`]{0,120}")


@dataclass
class Tally:
    """One exercise across the class. `shares` and `rests` pair its score with that of the other exercises."""

    label: str
    statuses: Counter[str] = field(default_factory=Counter)
    waiting: int = 0
    shares: list[float] = field(default_factory=list)
    rests: list[float] = field(default_factory=list)
    tried: Counter[tuple[int, str]] = field(default_factory=Counter)
    failed: Counter[tuple[int, str]] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)

    def add(self, grade: Grade, exercise: ExerciseGrade, raised: list[str]) -> None:
        self.statuses[exercise.status] += 1
        self.waiting += exercise.points is None
        if exercise.points is not None and exercise.max_points:
            others = [e for e in grade.exercises if e is not exercise and e.points is not None]
            worth = sum(e.max_points for e in others)
            self.shares.append(exercise.points / exercise.max_points)
            self.rests.append(sum(e.points or 0 for e in others) / worth if worth else 0)
        if exercise.status not in ("unanswered", "check_error"):
            for position, check in enumerate(exercise.checks, 1):
                self.tried[position, check.name] += 1
                self.failed[position, check.name] += not check.passed
        if exercise.status in ("partial", "wrong") and exercise.message:
            self.failures[exercise.message[:600]] += 1
        said = [exercise.message, *(check.message for check in exercise.checks if not check.passed)]
        found = {match[0].rstrip(". ") for text in said if (match := _ERROR.search(text))}
        self.errors.update(
            sorted(found | {text.strip().split("\n")[-1][:130].rstrip(". ") for text in raised})
        )

    @property
    def facility(self) -> float | None:
        """The mean share of the points."""
        return statistics.fmean(self.shares) if self.shares else None

    @property
    def discrimination(self) -> float | None:
        """The correlation with the rest of the paper, where there are enough students and both vary."""
        varies = all(len({round(value, 9) for value in values}) > 1 for values in (self.shares, self.rests))
        return (
            statistics.correlation(self.shares, self.rests) if varies and len(self.shares) >= FEWEST else None
        )

    @property
    def suspect_checks(self) -> list[tuple[int, str, int, int]]:
        """Position, name, failures and tries of each check that nearly everyone who answered fails."""
        return [
            (*check, self.failed[check], tried)
            for check, tried in sorted(self.tried.items())
            if tried >= FEWEST and self.failed[check] >= NEARLY_ALL * tried
        ]


def histogram(shares: list[float]) -> list[int]:
    """How many fall in each tenth. Full marks go in the last."""
    counts = Counter(min(max(int(round(share * 10, 6)), 0), 9) for share in shares)
    return [counts[tenth] for tenth in range(10)]
