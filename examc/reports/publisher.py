"""Keeps grades.csv and the feedback pages in step with the gradebook."""

import time
from contextlib import suppress
from pathlib import Path

from examc import __version__
from examc.gradebook import Grade, Gradebook
from examc.gradebook.answers import digest
from examc.gradebook.names import file_stem
from examc.model.result import Result
from examc.reports.feedback import feedback_page
from examc.reports.files import PARTIAL, replacing
from examc.reports.summary import summary
from examc.reports.tables import wide_table, write_rows

_START = b"<!doctype html><!-- examc "
_ABANDONED_SECONDS = 60


class Publisher:
    """A page opens with a stamp of all that went into it, which tells whether it is still current."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._folder = book.folder / "feedback"
        self._ignores_case = (book.folder / book.db.path.name.upper()).exists()

    def path(self, student: str) -> Path:
        stem = self._book.stem(student) if self._ignores_case else file_stem(student)
        return self._folder / f"{stem}.html"

    def page(self, result: Result) -> None:
        """Write the page for a result that has just been saved."""
        if grade := self._book.grade(result.student.encode(errors="replace").decode(), details=False):
            self._update(grade)

    def _update(self, grade: Grade) -> Path:
        book, path = self._book, self.path(grade.student)
        exam, mode = book.setting("exam"), book.setting("feedback")
        stamp = (
            _START + digest(__version__, exam, mode, grade, book.saved(grade.student)).encode() + b" -->\n"
        )
        if _opening(path, len(stamp)) != stamp and (detailed := book.grade(grade.student)):
            paper = book.paper(grade.student)
            page = feedback_page(paper, detailed, book.cells(grade.student), full=mode == "full")
            with replacing(path) as file:
                file.write(stamp + page.encode())
        return path

    def refresh(self) -> None:
        """Write grades.csv and every page that is missing or stale, and remove those of dropped students."""
        current = {self._update(grade).name for grade in self._book.grades(details=False)}
        for path in self._folder.glob("*.html"):
            if path.name not in current and _opening(path, len(_START)) == _START:
                path.unlink(missing_ok=True)
        for folder in (self._folder, self._book.folder):
            for path in folder.glob(f".*{PARTIAL}"):
                with suppress(FileNotFoundError):
                    if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                        path.unlink()
        with replacing(self._book.folder / "grades.csv") as file:
            write_rows(file, wide_table(self._book))

    def finish(self) -> str:
        """Bring everything up to date, and say who needs a look."""
        self.refresh()
        return summary(self._book)


def _opening(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except FileNotFoundError:
        return b""
