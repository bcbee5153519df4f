"""Mistakes as data, and the errors that carry them to a person."""

from collections.abc import Iterable

from msgspec import Struct


class Place(Struct, frozen=True, omit_defaults=True):
    """Where something stands. Lines and cells count from 1; in a notebook, lines count within the cell."""

    file: str
    line: int = 0
    cell: int = 0

    def below(self, lines: int) -> "Place":
        return Place(self.file, self.line + lines, self.cell)

    def __str__(self) -> str:
        if self.cell:
            return f"{self.file}:cell {self.cell}" + (f", line {self.line}" if self.line else "")
        return f"{self.file}:{self.line}" if self.line else self.file


class Problem(Struct, frozen=True):
    place: Place
    cause: str
    fix: str = ""

    def __str__(self) -> str:
        return f"{self.place}: {self.cause} {self.fix}".rstrip()


class ExamcError(Exception):
    """Something that the person running examc can put right. Its text is the whole report."""


class InputError(ExamcError):
    """Every mistake found in a file that the author supplied."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class MachineError(ExamcError):
    """The machine can't do the job: no sandbox, no kernel, no room. It never costs a student marks."""
