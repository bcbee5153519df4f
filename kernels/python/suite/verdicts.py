"""What a check is, how it can end, and who keeps the score."""

from typing import Literal, NamedTuple, Protocol

Kind = Literal[
    "passed", "failed", "raised", "doubt", "odd", "author", "skipped", "timeout", "memory", "crashed", "error"
]  # fmt: skip
"""Of exceptions, `raised` came out of the student's code. The others arose in the check: `doubt` where it
handled the student's work, and `odd` where it seemed not to. Trying the solution settles those two."""


class Check(NamedTuple):
    """One timed piece of a chunk. A statement that only prepares isn't `counted`."""

    key: str
    name: str
    line: int
    counted: bool = True
    weight: float = 1


class Verdict(NamedTuple):
    """`hint` is `message` without anything of the check. `lines` are the student's, to highlight."""

    kind: Kind
    message: str = ""
    hint: str = ""
    lines: tuple[int, int] | None = None


PASSED = Verdict("passed")


class Failure(AssertionError):
    """The student's answer is wrong, for a reason already put into words."""

    def __init__(self, message: str, hint: str = "", lines: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.verdict = Verdict("failed", message, hint, lines)


class AuthorFault(BaseException):
    """The check or the solution is wrong. It isn't an Exception, so no check takes it for an answer."""


class Referee(Protocol):
    def begin(self, check: Check) -> Verdict | None:
        """Start the clock; or return a verdict, and the check isn't run."""

    def end(self, check: Check, verdict: Verdict) -> Verdict:
        """Stop the clock, and return the verdict that stands."""

    def is_students(self, name: str) -> bool:
        """Whether a name that the chunk doesn't define, or a module that it imports, is the student's."""

    def raised_by_student(self, error: BaseException) -> bool: ...
