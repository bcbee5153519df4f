"""The files that go to students: what `files:` matches, less anything of the author's own."""

import glob
import json
import os
import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from examc.build.notebook import is_linked
from examc.model.exam import Exam, Prose
from examc.model.problems import InputError, Place, Problem

LARGEST = 1 << 30
NOTEBOOK, BUNDLE = "exam.ipynb", "exam.bundle"
_SOURCE_MARKS = re.compile(
    rb"exercise\.(?:solution|check)|BEGIN SOLUTION|BEGIN HIDDEN TESTS|```+ ?\{question\b|#\| question:"
)
_HIDDEN_NAME = re.compile(
    r"(?i)(?<![a-z])(?:solutions?|soln?|answers|answer.?key|submissions|exam.key)(?![a-z])"
)
_DATA = re.compile(r"(?i)\.(?:csv|tsv|parquet|feather|np[yz]|png|jpe?g|gif|xlsx?|gz|h5|rds|wav|mp[34])$")


def collect_files(exam: Exam, source: Path, private: Iterable[Path] = ()) -> dict[str, bytes]:
    """Wildcards pass over the author's own files and `private`. Naming one, or matching a copy, fails."""
    folder = source.parent
    hidden = [chunk for e in exam.exercises if not e.question for chunk in (e.solution, e.check) if chunk]
    own = {path.resolve() for path in (source, *private, *(folder / c.file for c in hidden if c.file))}
    shown = _squeezed(
        "".join(c.source for e in exam.exercises for c in (e.starter, e.setup, e.examples) if c)
    )
    secrets = {_squeezed(chunk.source) for chunk in (*hidden, *exam.providers)}
    secrets = {secret for secret in secrets if len(secret) >= 20 and secret not in shown}
    files: dict[str, bytes] = {}
    problems = []
    room = LARGEST

    def refuse(pattern: str, cause: str, fix: str) -> None:
        problems.append(Problem(_place(source, pattern), cause, fix))

    for pattern in exam.files:
        relative = Path(pattern.replace("\\", "/"))
        if relative.is_absolute() or ".." in relative.parts:
            refuse(
                pattern, f"`{pattern}` lies outside the exam's folder.", "Move or link it into the folder."
            )
            continue
        matches = list(_matches(folder, relative))
        if not matches:
            refuse(pattern, f"No file matches `{pattern}`.", "Give its path from the exam's folder.")
        for name in matches:
            path, named = folder / name, Path(name) == relative
            if _is_authors(path, own, named) or name.lower() == NOTEBOOK:
                if named:
                    refuse(pattern, f"`{name}` is the author's, not for students.", "Take it out of `files`.")
            elif (room := room - path.stat().st_size) < 0:
                refuse(
                    pattern,
                    f"The exam's files come to over {LARGEST >> 30} GiB.",
                    "Share a folder with `readable`.",
                )
                break
            elif _holds_secret(name, files.setdefault(name, path.read_bytes()), secrets):
                refuse(
                    pattern, f"`{name}` holds a solution or a check.", "Narrow the pattern, or move the file."
                )
            elif not named and _HIDDEN_NAME.search(name) and not _HIDDEN_NAME.search(pattern):
                fix = "Narrow the pattern, or name the file in full if students should have it."
                refuse(pattern, f"`{pattern}` matches `{name}`, which is named like an answer.", fix)
    if problems:
        raise InputError(problems)
    for prose in (part for part in exam.parts if isinstance(part, Prose)):
        for link, kinds in prose.attachments.items():
            if is_linked(prose, link):
                files[Path(unquote(re.split("[?#]", link)[0])).as_posix()] = b64decode(
                    next(iter(kinds.values()))
                )
    return dict(sorted(files.items()))


def _matches(folder: Path, pattern: Path) -> Iterator[str]:
    """Files that the pattern matches, and those in folders that it matches. Hidden ones must be named."""
    literal = os.path.lexists(folder / pattern)
    for match in (
        [str(pattern)] if literal else sorted(glob.glob(str(pattern), root_dir=folder, recursive=True))
    ):
        inner = (
            glob.glob("**", root_dir=folder / match, recursive=True) if (folder / match).is_dir() else [""]
        )
        for path in sorted(Path(match, each) for each in inner):
            if (folder / path).is_file() and "__pycache__" not in path.parts:
                yield path.as_posix()


def _is_authors(path: Path, own: set[Path], named: bool) -> bool:
    """The source and what was made from it: exam.html, exam.md~, an earlier build, results."""
    real = path.resolve()
    if own.intersection([real, *real.parents]) or real.suffix == ".bundle":
        return True
    # `lab.py` beside `lab.md` may be a module for students. If it is a copy, its content gives it away.
    for each in () if named and real.suffix.lower() in (".py", ".r", ".rkt", ".sh", ".sql") else own:
        is_twin = (
            real.parent == each.parent and real.name.lstrip("#").split(".")[0] == each.name.split(".")[0]
        )
        if is_twin and not _DATA.search(real.name) and real.suffix not in (".txt", ".json", ".db", ".dat"):
            return True
    made = (BUNDLE, "gradebook.sqlite")
    return any(
        (up / name).exists() for up in real.parents if all(up not in o.parents for o in own) for name in made
    )


def _holds_secret(name: str, data: bytes, secrets: set[bytes]) -> bool:
    if _DATA.search(name):
        return False
    if name.lower().endswith(".ipynb"):
        try:
            data = "".join("".join(cell["source"]) for cell in json.loads(data)["cells"]).encode() + data
        except (ValueError, LookupError, TypeError, RecursionError):
            return bool(_SOURCE_MARKS.search(data))
    text = b"".join(data.split())
    return bool(_SOURCE_MARKS.search(data)) or any(secret in text for secret in secrets)


def _squeezed(text: str) -> bytes:
    return b"".join(text.encode().split())


def _place(source: Path, pattern: str) -> Place:
    is_text = source.is_file() and source.suffix.lower() != ".ipynb"
    text = source.read_text(encoding="utf-8-sig") if is_text else ""
    found = text.find(pattern, text.find("files"))
    return Place(str(source), text.count("\n", 0, found) + 1 if found >= 0 else 0)
