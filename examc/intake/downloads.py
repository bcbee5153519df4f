"""Whose file it is, by the names in the bulk downloads of Canvas, Moodle, Blackboard and Brightspace."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from examc.intake.files import WORK, File, suffix
from examc.roster import parse_time

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(r"(?P<who>.+_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)?")
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>(?:(?! - ).)*\d{4}.*?)(?: - (?P<file>.+))?"
)
_CANVAS = re.compile(
    r"(?:(?P<name>[^\sA-Z]+?)_(?P<late>LATE_|late_)?(?P<id>\d+)|(?P<late_anon>LATE_)?anon_(?P<anon>\w{5}))"
    r"_(?:(?:question_\d+_)?(?P<upload>\d+)_(?P<file>.+)|(?P<text>text\.html|link\.html))"
)


class Origin(Struct, frozen=True):
    """What a top-level name says. `file` is the student's own name for it; `upload` counts Canvas's files."""

    student: str
    file: str
    identity: dict[str, str] = {}
    submitted: datetime | None = None
    late: bool = False
    attempt: str = ""
    upload: int = 0


Handed = tuple[Origin, File]


def origins(files: Sequence[File]) -> Iterator[Handed]:
    """Each file with its student, under the name that they gave it."""
    names = {file.parts[0] for file in files}
    assignment = _assignment(names)
    # Canvas numbers every upload, so `quiz_2025_1_ann` beside `quiz_2025_1_bo` is not its naming.
    uploads = Counter(m.group("id", "anon", "upload") for m in map(_CANVAS.fullmatch, names) if m)
    for file in files:
        top, below = file.parts[0], file.parts[1:]
        folder = file.folder or bool(below)
        origin = _moodle(top) or _blackboard(top, assignment) or _brightspace(top) or _canvas(top, uploads)
        if origin is None:
            origin = Origin(top, "") if folder else Origin(_stem(top), top)
        yield origin, file.at(*below) if folder else file.at(origin.file.lstrip(".") or top)


def is_download(name: str) -> bool:
    return any(pattern.fullmatch(name) for pattern in (_MOODLE, _BLACKBOARD, _BRIGHTSPACE, _CANVAS))


def attempts(handed: Sequence[Handed]) -> list[list[Handed]]:
    """One student's files by attempt, the latest first."""
    if all(origin.identity and not origin.attempt for origin, _ in handed):
        return _canvas_attempts(handed)
    groups: dict[str, list[Handed]] = {}
    for item in sorted(handed, key=lambda i: (i[0].submitted or datetime.min, i[0].attempt), reverse=True):
        groups.setdefault(item[0].attempt, []).append(item)
    return list(groups.values())


def _canvas_attempts(handed: Sequence[Handed]) -> list[list[Handed]]:
    """Canvas names no attempts, but calls a file that is handed in again `exam-1.ipynb`."""
    groups: list[list[Handed]] = [[]]
    seen: set[str] = set()
    for origin, file in sorted(handed, key=lambda item: -item[0].upload):
        if origin.upload and suffix(file.name) in (*WORK, ".zip"):
            first_name = re.sub(r"(-\d+| ?\(\d+\))+(?=\.\w+$)", "", file.name)
            if first_name in seen:
                groups.append([])
                seen.clear()
            seen.add(first_name)
            file = file.at(first_name)
        groups[-1].append((origin, file))
    return groups


def _stem(name: str) -> str:
    # Browsers and mail programs add endings: `ann.ipynb.txt`.
    return re.sub(r"(?i)(?<=.)(\.ipynb|\.tar)+$", "", os.path.splitext(name)[0]).strip() or name


def _moodle(name: str) -> Origin | None:
    if not (found := _MOODLE.fullmatch(name)):
        return None
    identity = {"name": found["name"], "lms_id": found["id"]}
    return Origin(f"{found['name']}_{found['id']}", found["file"] or "", identity)


def _assignment(names: set[str]) -> str:
    """Blackboard's prefix. It and the usernames may both hold `_`, so the shortest username has none."""
    found = [match["who"].rpartition("_")[0] + "_" for match in map(_BLACKBOARD.fullmatch, names) if match]
    shared = os.path.commonprefix(found)  # noqa: RUF071 (these are not paths)
    return shared[: shared.rfind("_") + 1]


def _blackboard(name: str, assignment: str) -> Origin | None:
    if not (found := _BLACKBOARD.fullmatch(name)):
        return None
    username = found["who"].removeprefix(assignment) if assignment else found["who"].rpartition("_")[2]
    try:
        time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        time = None
    student = username.lstrip(".") or found["who"]
    return Origin(student, found["file"] or "", {"username": username}, time, attempt=found["time"])


def _brightspace(name: str) -> Origin | None:
    if not (found := _BRIGHTSPACE.fullmatch(name)):
        return None
    try:
        time = parse_time(re.sub(r" (\d{1,2})[_.]?(\d\d)( ?[AP]M)?$", r" \1:\2\3", found["time"]))
    except ValueError:
        time = None  # Written in another language. The attempts are then flagged as unordered.
    identity = {"name": found["name"], "lms_id": found["id"]}
    student = f"{found['name']}_{found['id']}".lstrip(".")
    return Origin(student, found["file"] or "", identity, time, attempt=found["time"])


def _canvas(name: str, uploads: Counter[tuple[str, ...]]) -> Origin | None:
    found = _CANVAS.fullmatch(name)
    if not found or (found["upload"] and uploads[found.group("id", "anon", "upload")] > 1):
        return None
    if found["anon"]:
        student, identity = f"anon_{found['anon']}", {"lms_id": found["anon"]}
    else:
        student, identity = f"{found['name']}_{found['id']}", {"name": found["name"], "lms_id": found["id"]}
    late = bool(found["late"] or found["late_anon"])
    return Origin(
        student, found["file"] or found["text"], identity, late=late, upload=int(found["upload"] or 0)
    )
