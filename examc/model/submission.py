"""What a student handed in: first as files, then as answers."""

from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct


class Upload(Struct, frozen=True, omit_defaults=True):
    """One student's files, unread, by safe relative path.

    `refused` says why they couldn't be collected. With neither files nor that, the student is missing.
    `identity` holds what the LMS or the roster calls them: `name`, `lms_id`, `username`, `email`.
    `submitted` and `marked_late` are the LMS's record, never a file's own timestamp.
    `extension` is this student's own due time, or their extra time. A time with no zone is in the deadline's.
    """

    student: str
    files: dict[str, bytes] = {}
    refused: str = ""
    flags: tuple[str, ...] = ()
    identity: dict[str, str] = {}
    submitted: datetime | None = None
    marked_late: bool = False
    extension: datetime | timedelta | None = None


class Answer(Struct, frozen=True, omit_defaults=True):
    """The cells that answer an exercise, and the student's own code cells on either side.

    `before` lay between the exercise's title and its answer; `after`, between it and the next part.
    """

    cells: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


class Submission(Struct, frozen=True, omit_defaults=True):
    """A student's work, matched to their paper.

    `added` holds their other code cells by the id of the part that they follow, with "" for the top.
    `files` are their own modules and data, for the working directory.
    """

    student: str
    status: Literal["readable", "unreadable", "missing"] = "readable"
    answers: dict[str, Answer] = {}
    added: dict[str, tuple[str, ...]] = {}
    files: dict[str, bytes] = {}
    flags: tuple[str, ...] = ()


class Job(Struct, frozen=True):
    """`thorough` runs the checks even on an untouched starter. `fatal` names checks that killed a worker."""

    work: Upload | Submission
    thorough: bool = False
    fatal: frozenset[str] = frozenset()
