"""Files in folders and archives, listed without being read, and read within limits."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

MAX_BYTES = 100 << 20
MAX_FILES = 1000
MAX_LISTED = 20_000
MAX_FOLDERS = 16
MAX_ARCHIVES = 2

SCRIPTS = (".py", ".md", ".rmd", ".qmd", ".r", ".rkt", ".scm", ".ss", ".sh", ".jl")
WORK = (".ipynb", *SCRIPTS)
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError, OSError)
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "node_modules", "site-packages", "venv"}


class File(Struct, frozen=True, gc=False):
    """`source` is a path on disk, or an entry of `archive`. `fault` says why it must not be read."""

    parts: tuple[str, ...]
    source: str | zipfile.ZipInfo
    size: int = 0
    fault: str = ""
    archive: zipfile.ZipFile | None = None
    folder: bool = False

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def at(self, *parts: str) -> "File":
        return replace(self, parts=parts)

    def read(self) -> bytes:
        # The size that was listed is all that is ever unpacked, whatever the data goes on to hold.
        if isinstance(self.source, str):
            with open(self.source, "rb") as file:
                return file.read(self.size)
        assert self.archive
        with self.archive.open(self.source) as entry:
            return entry.read(self.size)


def suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def in_folder(folder: Path | str, above: tuple[str, ...] = ()) -> Iterator[File]:
    """A folder's own entries. Links are never followed."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if not _clutter(entry.name):
                yield on_disk(entry.path, entry.stat(follow_symlinks=False), above)


def on_disk(path: str, status: os.stat_result, above: tuple[str, ...] = ()) -> File:
    parts = (*above, _printable(os.path.basename(path)))
    return File(parts, path, status.st_size, _odd(status.st_mode), folder=stat.S_ISDIR(status.st_mode))


def open_archive(file: Path | IO[bytes]) -> zipfile.ZipFile:
    # macOS writes UTF-8 names without saying so.
    try:
        return zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(file)


def in_archive(archive: zipfile.ZipFile) -> Iterator[File]:
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")
        steps = re.sub("^[A-Za-z]:/", "", name).split("/")
        parts = tuple(_printable(step) for step in steps if step not in ("", ".", ".."))
        if name.endswith("/") or not parts or any(map(_clutter, parts)):
            continue
        fault = _odd(info.external_attr >> 16)
        if ".." in steps or re.match("/|[A-Za-z]:/", name):
            fault = "its path leads out of the archive"
        elif info.flag_bits & 1:
            fault = "it needs a password"
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            fault = "it isn't compressed as an ordinary zip is"
        yield File(parts, info, info.file_size, fault, archive)


class Reading:
    """One student's files, with archives unpacked in place. `faults` names whatever was left out."""

    def __init__(self, files: Iterable[File]) -> None:
        self.files: dict[str, bytes] = {}
        self.faults: list[str] = []
        self._bytes, self._listed = MAX_BYTES, MAX_LISTED
        self._take(files, 0)

    def _take(self, files: Iterable[File], depth: int) -> None:
        # Work comes first, so that a huge data file can't crowd it out.
        for file in sorted(self._walk(files), key=_priority):
            if fault := file.fault or self._beyond_limits(file, depth) or self._read(file, depth):
                self.faults.append(f"`{file.name}` was not read: {fault}.")

    def _walk(self, files: Iterable[File]) -> Iterator[File]:
        for file in files:
            self._listed -= 1
            if self._listed < 0:
                yield replace(file, fault=f"there are over {MAX_LISTED} files")
                return
            if len(file.parts) > MAX_FOLDERS or any(len(part.encode()) > 255 for part in file.parts):
                yield replace(file, fault=f"its path is too long, or over {MAX_FOLDERS} folders deep")
            elif file.folder:
                try:
                    inside = sorted(in_folder(str(file.source), file.parts), key=lambda f: f.parts)
                except OSError as error:
                    inside = [replace(file, folder=False, fault=str(error.strerror).lower())]
                yield from self._walk(inside)
            else:
                yield file

    def _beyond_limits(self, file: File, depth: int) -> str:
        if file.size > self._bytes:
            return f"a submission may hold {MAX_BYTES >> 20} MB, unpacked"
        if len(self.files) >= MAX_FILES:
            return f"a submission may hold {MAX_FILES} files"
        if suffix(file.name) == ".zip" and depth >= MAX_ARCHIVES:
            return f"archives may be nested {MAX_ARCHIVES} deep"
        return ""

    def _read(self, file: File, depth: int) -> str:
        self._bytes -= file.size
        try:
            data = file.read()
            if suffix(file.name) != ".zip":
                return self._keep(file.name, data)
            if data.count(b"PK\1\2") > self._listed:
                return f"there are over {MAX_LISTED} files"
            with open_archive(io.BytesIO(data)) as archive:
                inside = [entry.at(*file.parts[:-1], *entry.parts) for entry in in_archive(archive)]
                self._take(inside, depth + 1)
            if depth or any(suffix(entry.name) in (*WORK, ".zip") for entry in inside):
                return ""
            return self._keep(file.name, data)  # Zipped data, which their code may open as it is.
        except DAMAGED as error:
            return f"it is damaged or can't be opened ({getattr(error, 'strerror', None) or error})"

    def _keep(self, name: str, data: bytes) -> str:
        if self.files.setdefault(name, data) == data:
            return ""
        return "another file has the same name"


def _priority(file: File) -> tuple[int, int]:
    kind = suffix(file.name)
    return (0, 0) if kind == ".ipynb" else (1, 0) if kind in (*SCRIPTS, ".zip") else (2, file.size)


def _clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith(("~", ".pyc")) or name.lower() in _CLUTTER


def _odd(mode: int) -> str:
    if stat.S_IFMT(mode) in (0, stat.S_IFREG, stat.S_IFDIR):
        return ""
    return "it is a link" if stat.S_ISLNK(mode) else "it is not an ordinary file"


def _printable(name: str) -> str:
    return unicodedata.normalize("NFC", re.sub("[\x00-\x1f\\\\\ud800-\udfff]", "_", name))
