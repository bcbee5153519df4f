"""What a rehearsal found."""

from typing import Literal, NamedTuple

from examc.model.problems import Place

Kind = Literal["solution", "starter", "sample", "unstable", "limit", "leak", "error", "untried"]


class Finding(NamedTuple):
    """A `fatal` finding means that some student would get a wrong mark. The others are warnings."""

    kind: Kind
    label: str
    place: Place
    text: str
    fatal: bool = False

    def __str__(self) -> str:
        return f"{self.place}: {'' if self.fatal else 'warning: '}{self.text}"


class Rehearsal(NamedTuple):
    findings: tuple[Finding, ...]
    exercises: int
    papers: int

    @property
    def ok(self) -> bool:
        return not any(finding.fatal for finding in self.findings)
