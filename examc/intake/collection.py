"""From a folder, a zip or one file to each student's upload."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec import Struct

from examc.intake.cells import Unreadable, read_notebook
from examc.intake.downloads import Handed, Origin, attempts, is_download, origins
from examc.intake.files import (
    DAMAGED,
    SCRIPTS,
    File,
    Reading,
    in_archive,
    in_folder,
    on_disk,
    open_archive,
    suffix,
)
from examc.model.problems import InputError, Place, Problem
from examc.model.submission import Upload
from examc.roster import Entry, Roster

_NOT_A_STUDENT = re.compile(r"(?i)index\.html?|readme(\.\w+)?|.*\.(csv|tsv|xlsx?|ods|bundle|log|sqlite)")
_FAULTS_SHOWN = 5


class Handle(Struct, frozen=True):
    """A student whose files have been found but not read."""

    student: str
    handed: tuple[Handed, ...] = ()
    entry: Entry | None = None
    flags: tuple[str, ...] = ()

    def load(self) -> Upload:
        """Read their files. Call it in the process that collected them, which holds the archive open."""
        entry = self.entry or Entry(self.student)
        if not self.handed:
            return Upload(self.student, identity=entry.identity, extension=entry.extension)
        attempt, reading, flags = _last_whole(attempts(self.handed))
        faults = reading.faults[:_FAULTS_SHOWN]
        if more := reading.faults[_FAULTS_SHOWN:]:
            faults.append(f"{len(more)} more files were not read.")
        origin = attempt[0][0]
        return Upload(
            self.student,
            reading.files,
            refused="" if reading.files else " ".join(faults) or "Their folder or archive is empty.",
            flags=(*self.flags, *flags, *(faults if reading.files else ())),
            identity=origin.identity | entry.identity,
            submitted=origin.submitted or entry.submitted,
            marked_late=any(origin.late for origin, _ in attempt),
            extension=entry.extension,
        )


@contextmanager
def collect(submissions: Path | str, roster: Roster | None = None) -> Iterator[list[Handle]]:
    """Every student in `submissions` or on the roster, sorted by id."""
    path = Path(submissions)
    with ExitStack() as stack:
        students: dict[str, list[Handed]] = defaultdict(list)
        for origin, file in origins(_listing(path, stack)):
            if origin.identity or not (origin.file and _NOT_A_STUDENT.fullmatch(origin.file)):
                students[origin.student].append((origin, file))
        if not students:
            fix = "Give a folder or zip with a notebook or a folder for each student."
            raise InputError([Problem(Place(str(path)), "There are no submissions here.", fix)])
        if roster is None:
            handles = [Handle(student, tuple(handed)) for student, handed in students.items()]
        else:
            handles = list(_enrolled(students, roster))
        yield sorted(handles, key=lambda handle: handle.student)


def _listing(path: Path, stack: ExitStack) -> list[File]:
    if not path.exists():
        raise InputError([Problem(Place(str(path)), "There is no such folder or file.")])
    if path.is_dir():
        files = sorted(in_folder(path), key=lambda file: file.parts)
        if len(files) == 1 and files[0].folder and not is_download(files[0].name):
            inside = sorted(in_folder(str(files[0].source)), key=lambda file: file.parts)
            if any(is_download(file.name) for file in inside):
                return inside
        return files
    itself = on_disk(str(path.resolve()), path.stat()).at(path.name)
    if suffix(path.name) != ".zip":
        return [itself]
    try:
        files = list(in_archive(stack.enter_context(open_archive(path))))
    except DAMAGED as error:
        cause = f"This zip can't be opened ({error})."
        raise InputError([Problem(Place(str(path)), cause, "Download it again.")]) from error
    if _is_wrapped(files):
        files = [file.at(*file.parts[1:]) for file in files]
    notebooks = [file for file in files if suffix(file.name) == ".ipynb"]
    return [itself] if notebooks and all(_released_name(file.name) for file in notebooks) else files


def _released_name(name: str) -> bool:
    return bool(re.fullmatch(r"(?i)exam( ?\(\d+\)|-\w*\d+)?\.ipynb", name))


def _is_wrapped(files: list[File]) -> bool:
    """Whether a zip's one folder holds the class, rather than one student's work."""
    tops = {file.parts[0] for file in files}
    if len(tops) != 1 or any(len(file.parts) == 1 for file in files) or is_download(top := tops.pop()):
        return False
    inside = {file.parts[1] for file in files}
    if any(map(_released_name, inside)):
        return False
    holding = {file.parts[1] for file in files if suffix(file.name) in (".ipynb", ".zip")}
    holding = holding or {file.parts[1] for file in files if suffix(file.name) in SCRIPTS}
    return len(holding) > 1 or any(map(is_download, inside)) or "submi" in top.lower()


def _enrolled(students: dict[str, list[Handed]], roster: Roster) -> Iterable[Handle]:
    claims: dict[str, list[str]] = defaultdict(list)
    for student, handed in students.items():
        if entry := roster.find(student, handed[0][0].identity):
            claims[entry.student].append(student)
    unclaimed = dict(students)
    for entry in roster:
        names = claims[entry.student]
        # Two accounts that both fit one row are namesakes, and neither may be given the other's marks.
        if len({students[name][0][0].identity.get("lms_id") for name in names} - {None}) > 1:
            names = []
        if entry.student in unclaimed and entry.student not in names:
            names.append(entry.student)
        handed = [item for name in names for item in unclaimed.pop(name, ())]
        flags = (f"Handed in under several names: {', '.join(names)}.",) if len(names) > 1 else ()
        yield Handle(entry.student, tuple(handed), entry, flags)
    for student, handed in unclaimed.items():
        yield Handle(
            student, tuple(handed), flags=("Not on the roster, or not matched to just one row of it.",)
        )


def _last_whole(groups: list[list[Handed]]) -> tuple[list[Handed], Reading, list[str]]:
    best: tuple[int, int, Reading] | None = None
    for at, group in enumerate(groups):
        reading = Reading(file for _, file in group)
        if len(groups) == 1:
            return group, reading, []
        if (worth := _worth(reading.files)) > (best[0] if best else -1):
            best = worth, at, reading
        if worth == 2:
            break
    assert best
    _, at, reading = best
    return groups[at], reading, [_attempt_flag([group[0][0] for group in groups], at)]


def _worth(files: dict[str, bytes]) -> int:
    for name, data in files.items():
        try:
            if suffix(name) == ".ipynb" and read_notebook(data).cells:
                return 2
        except Unreadable:
            continue
    return any(suffix(name) in SCRIPTS for name in files)


def _attempt_flag(firsts: list[Origin], at: int) -> str:
    when = f" ({firsts[at].attempt})" if firsts[at].attempt else ""
    count = f"Handed in {len(firsts)} attempts"
    if any(origin.attempt and not origin.submitted for origin in firsts):
        return f"{count} whose dates can't be read. Check that the one graded{when} is the last."
    if at:
        return f"{count}. The last has no whole notebook, so attempt {len(firsts) - at}{when} was graded."
    return f"{count}. The last{when} was graded."
