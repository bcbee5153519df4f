"""What grading found. Every `hint` is its `message` without anything of the checks or the solution."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Status = Literal[
    "correct", "partial", "wrong", "unanswered", "error", "timeout", "memory", "crashed", "manual",
    "check_error",
]  # fmt: skip
Scalar = bool | int | float | str | None


class Output(Struct, frozen=True):
    """One thing that a cell showed. Images are base64. All of it is the student's, so none is trusted."""

    kind: Literal["stdout", "stderr", "error", "text", "html", "markdown", "latex", "png", "jpeg", "svg"]
    data: str


class Cell(Struct, frozen=True, omit_defaults=True):
    """A cell as it ran. `part` is the id of the exam's part that it belongs to or follows."""

    part: str
    role: Literal["given", "setup", "answer", "added"]
    source: str
    outputs: tuple[Output, ...] = ()


class CheckResult(Struct, frozen=True, omit_defaults=True):
    """One check. Messages are plain text with code in backticks.

    `name` is the check's own text. `lines` are the first and last lines at fault, counted from 1 through
    the exercise's answer cells.
    """

    passed: bool
    message: str = ""
    hint: str = ""
    name: str = ""
    weight: float = 1
    lines: tuple[int, int] | None = None


class ExerciseResult(Struct, frozen=True, omit_defaults=True):
    """`points` is None for `manual` and `check_error`. `records` are the scalars that the checks noted."""

    label: str
    status: Status
    points: float | None
    max_points: float
    message: str = ""
    hint: str = ""
    checks: tuple[CheckResult, ...] = ()
    records: dict[str, Scalar] = {}
    flags: tuple[str, ...] = ()


class Lateness(Struct, frozen=True):
    """`penalty` is the fraction of the student's marks to take off, shown apart from them."""

    due: datetime
    submitted: datetime | None
    penalty: float
    note: str


class Result(Struct, frozen=True, omit_defaults=True):
    """One student's automatic marks. `flags` includes those of the exercises."""

    student: str
    status: Literal["graded", "unreadable", "missing"]
    exercises: tuple[ExerciseResult, ...] = ()
    cells: tuple[Cell, ...] = ()
    flags: tuple[str, ...] = ()
    identity: dict[str, str] = {}
    late: Lateness | None = None
    seconds: float = 0
    peak_memory: int = 0
