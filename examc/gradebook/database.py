"""The SQLite file: its tables, its transactions, and its failures in a person's words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from examc.model.problems import ExamcError, MachineError

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"exmc")

# Grading writes the first five tables and people write the rest, so neither can erase the other's work.
_TABLES = (
    "settings (name TEXT PRIMARY KEY, value)",
    "bundle (data BLOB)",
    """students (student TEXT PRIMARY KEY, fingerprint TEXT, exam TEXT, run INTEGER, status TEXT,
        stem TEXT, folded TEXT UNIQUE, result BLOB)""",
    """answers (student TEXT, label TEXT, position INTEGER, status TEXT, points REAL, max_points REAL,
        digest TEXT, alike TEXT, PRIMARY KEY (student, label)) WITHOUT ROWID""",
    "work (student TEXT PRIMARY KEY, digest TEXT, recorded INTEGER, exercises BLOB, cells BLOB)",
    "marks (student TEXT, label TEXT, mark BLOB, PRIMARY KEY (student, label)) WITHOUT ROWID",
    """rubric (id INTEGER PRIMARY KEY, label TEXT, text TEXT, points REAL, version INTEGER DEFAULT 1,
        removed INTEGER DEFAULT 0, exam_text TEXT, exam_points REAL)""",
    "rubric_starts (label TEXT PRIMARY KEY, from_full INTEGER)",
    "history (id INTEGER PRIMARY KEY, student TEXT, label TEXT, at TEXT, marker TEXT, change TEXT)",
)
_INDEXES = ("answers_by_label ON answers (label, alike)", "history_by_answer ON history (label, student)")


class Database:
    def __init__(self, path: Path, create: bool) -> None:
        self.path = path
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        elif not path.is_file():
            raise ExamcError(
                f"{path.parent}: there is no gradebook here. Name the folder that `examc grade` wrote."
            )
        with self._explained():
            self._connection = sqlite3.connect(path, timeout=30, isolation_level=None)
        try:
            self._prepare(create)
        except ExamcError:
            self.close()
            raise

    def _prepare(self, create: bool) -> None:
        if create and not self.one("SELECT count(*) FROM sqlite_master"):
            self.run("PRAGMA journal_mode = WAL")
            with self.transaction():
                for table in _TABLES:
                    self.run(f"CREATE TABLE IF NOT EXISTS {table}")
                for index in _INDEXES:
                    self.run(f"CREATE INDEX IF NOT EXISTS {index}")
                self.run(f"PRAGMA application_id = {_APPLICATION}")
                self.run(f"PRAGMA user_version = {FORMAT_VERSION}")
        if self.one("PRAGMA application_id") != _APPLICATION:
            raise ExamcError(f"{self.path}: this is not an examc gradebook. Use another folder.")
        if (version := self.one("PRAGMA user_version")) != FORMAT_VERSION:
            raise ExamcError(
                f"{self.path}: the gradebook has format {version}, and this examc reads format "
                f"{FORMAT_VERSION}. Use the examc that wrote it, or a later one."
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                raise ExamcError(
                    f"{self.path}: the gradebook is damaged ({error}). "
                    "Restore a copy, or grade into a new folder."
                ) from error
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise MachineError(
                    f"{self.path}: the disk is full or failing ({error}). What was saved is safe. "
                    "Free some space and run the same command again."
                ) from error
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
                raise MachineError(
                    f"{self.path}: {error}. Check that you can write to its folder, and that no other "
                    "program is editing it."
                ) from error
            raise

    def run(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._connection.execute(query, values).fetchall()

    def one(self, query: str, *values: object) -> Any:
        rows = self.run(query, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self, flush: bool = True) -> Iterator[None]:
        """All or nothing. Without `flush`, a commit survives a killed process but maybe not a power cut."""
        if self._connection.in_transaction:
            yield
            return
        self.run(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}")
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        finally:
            if self._connection.in_transaction:
                self._connection.rollback()

    def close(self) -> None:
        self._connection.close()
