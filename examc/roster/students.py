"""Who is in the class: a `student` column, or the export of Canvas, Moodle, Blackboard or Brightspace."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct

from examc.model.problems import InputError, Place, Problem
from examc.roster.table import Row, Table, read_table
from examc.roster.times import day_comes_first, parse_duration, parse_time

_COLUMNS = {
    "username": ("username", "sis login id", "login"),
    "email": ("email", "email address"),
    "number": ("student id", "id number", "orgdefinedid", "sis user id", "student number"),
    "lms_id": ("lms id", "canvas id", "canvas user id", "identifier"),
    "name": ("name", "full name", "student name"),
}
_BLANK = {"", "-", "–", "—", "none", "no", "n/a", "na", "null", "nan"}


class Entry(Struct, frozen=True):
    """`identity` may hold `name`, `lms_id`, `username`, `email` and `number`. `line` is their row's."""

    student: str
    identity: dict[str, str] = {}
    extension: datetime | timedelta | None = None
    submitted: datetime | None = None
    line: int = 0


class Roster:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = tuple(entries)
        self._index: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            known = {"student": entry.student, **entry.identity}
            if "email" in known:
                known["mailbox"] = known["email"].partition("@")[0]
            keys = [f"name:{spelling}" for spelling in _spellings(known.pop("name", ""))]
            keys += [f"student as name:{spelling}" for spelling in _spellings(entry.student)]
            for key in keys + [f"{field}:{_fold(value)}" for field, value in known.items()]:
                self._index[key].append(entry)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def find(self, student: str, identity: Mapping[str, str] | None = None) -> Entry | None:
        """The one entry for a student, by an id or failing that by name. Namesakes are never guessed at."""
        identity = identity or {}
        keys = [
            (field, _fold(identity[field])) for field in _COLUMNS if field in identity and field != "name"
        ]
        for word in filter(None, [student, identity.get("username")]):
            fields = ("student", "username", "email", "number", "lms_id", "mailbox")
            keys += [(field, _fold(word)) for field in fields]
        keys.append(("name", "".join(_words(identity.get("name", student)))))
        if "name" in identity:
            keys.append(("student as name", keys[-1][1]))
        lms_id = identity.get("lms_id", "")
        for field, value in keys:
            found = self._index.get(f"{field}:{value}", [])
            if "lms_id" in identity:
                found = [e for e in found if e.identity.get("lms_id") in (None, identity["lms_id"])]
            if len(found) > 1 and lms_id:
                found = [e for e in found if lms_id in (e.student, e.identity.get("number"))]
            if len(found) == 1:
                return found[0]
        # A bare list of the LMS's own numbers. A short one could be Moodle's count of participants.
        listed = self._index.get(f"student:{lms_id}", []) if len(lms_id) > 3 else []
        return next((entry for entry in listed if not entry.identity), None)


def read_roster(path: Path | str) -> Roster:
    table = read_table(path)
    columns = {field: table.column(*names) for field, names in _COLUMNS.items()}
    own = table.column("student")
    canvas = None not in (own, table.column("id"), table.column("section", "sis login id", "sis user id"))
    if canvas:
        columns.update(name=own, lms_id=table.column("id"))
        own = None
    if own is None and all(at is None for field, at in columns.items() if field != "name"):
        fix = "Add a `student` column, or use your LMS's gradebook export as it comes, in English."
        raise InputError([Problem(Place(table.file, table.line), "No column identifies the students.", fix)])
    names = table.column("first name", "given name"), table.column("last name", "surname", "family name")
    times = _Times(table)
    entries: dict[str, Entry] = {}
    problems = []
    for row in table.rows:
        identity = _identity(row, columns, names)
        if canvas and ("lms_id" not in identity or identity.get("name") == "Student, Test"):
            continue  # Canvas's rows for points possible, posting policy and its test student.
        ids = [identity.get(field) for field in ("username", "email", "number", "lms_id")]
        student = _clean(row.text(own)) if own is not None else next(filter(None, ids), "")
        try:
            _check(student, entries.get(_fold(student)))
            entries[_fold(student)] = Entry(student, identity, *times.read(row), row.line)
        except ValueError as error:
            problems.append(Problem(Place(table.file, row.line), str(error)))
    if not entries and not problems:
        problems.append(Problem(Place(table.file, table.line), "No student is listed below the header."))
    if problems:
        raise InputError(problems)
    return Roster(entries.values())


class _Times:
    """The `extension` and `submitted` columns."""

    def __init__(self, table: Table) -> None:
        units = (u for u in ("days", "hours", "minutes") if table.column(f"extension {u}") is not None)
        self.unit = next(units, "")
        self.extension = table.column(f"extension {self.unit}", "extensions", "extended to", "extra time")
        self.submitted = table.column("submitted", "submitted at", "last modified (submission)")
        texts = (row.text(at) for row in table.rows for at in (self.extension, self.submitted))
        self.day_first = day_comes_first(texts)

    def read(self, row: Row) -> tuple[datetime | timedelta | None, datetime | None]:
        text = row.text(self.submitted)
        submitted = None if text.lower() in _BLANK else parse_time(text, day_first=self.day_first)
        return self._extension(row.text(self.extension)), submitted

    def _extension(self, text: str) -> datetime | timedelta | None:
        if text.lower() in _BLANK or text == "0":
            return None
        if re.fullmatch(r"\+?\d+([.,]\d+)?", text) and (self.unit or len(text) != 8):
            return parse_duration(f"{text} {self.unit}")
        try:
            return parse_duration(text)
        except ValueError:
            return parse_time(text, end_of_day=True, day_first=self.day_first)


def _identity(row: Row, columns: dict[str, int | None], names: Iterable[int | None]) -> dict[str, str]:
    # Brightspace puts # before its ids, and Moodle a word before the participant's number.
    identity = {field: _clean(row.text(at)).removeprefix("#") for field, at in columns.items()}
    identity["lms_id"] = re.sub(r"^Participant ?(?=\d+$)", "", identity["lms_id"], flags=re.I)
    identity["name"] = identity["name"] or _clean(" ".join(map(row.text, names)))
    return {field: value for field, value in identity.items() if value}


def _check(student: str, earlier: Entry | None) -> None:
    if not student:
        raise ValueError("This row has no student id. Fill it in, or remove the row.")
    if earlier:
        raise ValueError(f"{student!r} is also on line {earlier.line}. Give each student one row and one id.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", student):
        raise ValueError(f"A spreadsheet has rounded this id to {student}. Format the column as text.")
    if not re.search(r"\w", student):
        raise ValueError(f"{student[:60]!r} is not a student id. Remove the row.")
    if re.search(r"^\.|[/\\\x00-\x1f]", student) or len(student.encode()) > 200:
        fix = "An id has no slash or leading dot, and at most 200 bytes."
        raise ValueError(f"{student[:60]!r} can't name a student's folder. {fix}")


def _clean(text: str) -> str:
    # pandas writes a column of whole numbers with a gap in it as 71234.0.
    text = re.sub(r"[\u200b\ufeff]", "", re.sub(r"^(\d+)[.,]0+$", r"\1", text))
    return re.sub(r"[ \xa0]+", " ", unicodedata.normalize("NFC", text)).strip()


def _fold(text: str) -> str:
    return _clean(text).casefold()


def _words(name: str) -> list[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", plain)


def _spellings(name: str) -> set[str]:
    """A name run together, starting from each of its words: `Doe, Jane` is `doejane` and `janedoe`."""
    words = _words(name)[:12]
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}
