"""The class on one page."""

import os
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from examc.gradebook import Gradebook, Marking
from examc.gradebook.answers import answer_cells, digest, prompt
from examc.markup import highlight
from examc.model.exam import Exercise, Prose
from examc.model.question import Essay
from examc.model.result import Cell
from examc.reports.files import replacing
from examc.reports.pages import IMAGES, clip, environment, image_url, show_cells
from examc.reports.publisher import Publisher
from examc.reports.similarity import Match, leads, shared_lines, similar
from examc.reports.statistics import Tally, histogram

MOST_PAIRS = 50
COMMONEST = 5


def write_report(folder: Path | str, output: Path | str | None = None, *, anonymous: bool = False) -> Path:
    """An `anonymous` report names nobody, so it has no links to papers and no similar pairs."""
    path = Path(output or Path(folder) / "report.html")
    with Gradebook(folder) as book:
        Publisher(book).refresh()
        report = _Report(book, path, anonymous)
        with replacing(path) as file:
            # Written as it is made, since the plots of a large class would not fit in memory.
            for piece in environment().get_template("report.html").generate(report=report):
                file.write(piece.encode())
    return path


class _Report:
    def __init__(self, book: Gradebook, path: Path, anonymous: bool) -> None:
        self._book, self._path, self.anonymous = book, path, anonymous
        self._pages = Publisher(book)
        self.exam = book.bundle.exam
        self._exercises = {exercise.label: exercise for exercise in self.exam.exercises}
        self.tallies = {label: Tally(label) for label in self._exercises}
        self.papers: Counter[str] = Counter()
        self.points: list[float] = []
        self.worth, self.unfinished = 0.0, 0
        self._plots: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for grade in book.grades():
            self.papers[grade.status] += 1
            if grade.status != "graded":
                continue
            self.points.append(grade.points_so_far or 0)
            self.worth = max(self.worth, grade.max_points)
            self.unfinished += grade.points is None
            cells = book.cells(grade.student)
            for e in (e for e in grade.exercises if e.label in self._exercises):
                outputs = [o for cell in answer_cells(self._exercises[e.label], cells) for o in cell.outputs]
                self.tallies[e.label].add(grade, e, [o.data for o in outputs if o.kind == "error"])
                for plot in {digest(o) for o in outputs if o.kind in IMAGES}:
                    self._plots[e.label][plot].append(grade.student)
        self.histogram = histogram([points / (self.worth or 1) for points in self.points])
        self.spread = {
            "Mean": statistics.fmean,
            "Median": statistics.median,
            "Standard deviation": statistics.pstdev,
            "Lowest": min,
            "Highest": max,
        }

    def link(self, student: str, label: str) -> Markup:
        page = Path(os.path.relpath(self._pages.path(student), self._path.parent)).as_posix()
        return Markup('<a href="{}#{}"><bdi>{}</bdi></a>').format(quote(page), quote(label), student)

    def _cells(self, student: str, label: str) -> list[Cell]:
        return answer_cells(self._exercises[label], self._book.cells(student))

    def _text(self, student: str, label: str) -> str:
        return "\n".join(cell.source.strip("\r\n") for cell in self._cells(student, label))

    def wrong_answers(self, label: str) -> Iterator[tuple[int, Markup, str]]:
        """How many gave each of the commonest, one of them, and what the checks said of it."""
        groups: dict[str, list[str]] = defaultdict(list)
        exercise = self._exercises[label]
        for answer in Marking(self._book).answers(label):
            grade = answer.grade
            if grade.points is not None and grade.points < grade.max_points and grade.status != "unanswered":
                groups[answer.alike].append(answer.student)
        for students in sorted(groups.values(), key=len, reverse=True)[:COMMONEST]:
            if len(students) > 1 and (example := self._book.grade(students[0])):
                cells = show_cells(self._cells(students[0], label), self.exam, exercise)
                message = next(e.message for e in example.exercises if e.label == label)
                yield len(students), Markup().join(source for _, source in cells), clip(message, 600)

    def has_plots(self, label: str) -> bool:
        return label in self._plots

    def plots(self, label: str) -> Iterator[tuple[str, list[str]]]:
        """Each different plot with who drew it, the commonest first and otherwise in no telling order."""
        for plot, students in sorted(self._plots[label].items(), key=lambda item: (-len(item[1]), item[0])):
            outputs = (output for cell in self._cells(students[0], label) for output in cell.outputs)
            if found := next((output for output in outputs if digest(output) == plot), None):
                yield image_url(found), students

    def _language(self, exercise: Exercise) -> str:
        return "text" if exercise.question else self.exam.language

    def _given(self, exercise: Exercise) -> list[str]:
        handed = [p.markdown if isinstance(p, Prose) else p.chunk.source for p in prompt(self.exam, exercise)]
        return handed + [
            chunk.source for chunk in (exercise.starter, exercise.setup, exercise.examples) if chunk
        ]

    def leads(self) -> list[dict[str, Match]]:
        matches = {}
        for label, exercise in self._exercises.items():
            if not exercise.question or isinstance(exercise.question, Essay):
                students = [a.student for a in Marking(self._book).answers(label) if a.readable]
                answers = {student: self._text(student, label) for student in students}
                matches[label] = similar(answers, self._language(exercise), self._given(exercise))
        return leads(matches)[:MOST_PAIRS]

    def side_by_side(self, label: str, match: Match) -> Iterator[tuple[str, Markup]]:
        exercise = self._exercises[label]
        language = self._language(exercise)
        texts = [clip(self._text(student, label)) for student in match.students]
        for student, text, other in zip(match.students, texts, reversed(texts), strict=True):
            yield (
                student,
                highlight(text, language, shared_lines(text, other, language, self._given(exercise))),
            )
