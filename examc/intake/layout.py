"""The cells that a student was handed, indexed once for each paper."""

import builtins
import keyword
import re
from functools import cached_property

from examc.build import student_notebook
from examc.intake import code
from examc.intake.cells import Cell, work_in
from examc.model.exam import Exam, Exercise

# An essay named like this carries a marker's points for the code of the exercise before it.
BY_HAND = "-by-hand"
LOCKED_CODE = ("given", "setup", "examples")
_NOT_ANSWERS = {*dir(builtins), *keyword.kwlist, "student", "solution", "pytest", "Ex", "_"}
_CACHED = 8


class Layout:
    """A slot is a position in the notebook as released."""

    def __init__(self, paper: Exam) -> None:
        released = work_in(student_notebook(paper))
        self.paper, self.language = paper, paper.language
        self.slots, self.title = released.cells, released.title
        self.exercises = {exercise.label: exercise for exercise in paper.exercises}
        self.answer = {cell.label: at for at, cell in enumerate(self.slots) if cell.role == "answer"}
        self._by_id = {cell.id: at for at, cell in enumerate(self.slots)}
        self._by_marker = {(c.part, c.role): at for at, c in reversed(list(enumerate(self.slots)))}
        self._parts = {part.id for part in paper.parts}

    def claimed(self, cell: Cell) -> int | None:
        """The slot that a cell's id or metadata names."""
        if cell.id in self._by_id:
            return self._by_id[cell.id]
        if cell.role in ("answer", "chunk"):
            return self.answer.get(cell.label)
        return self._by_marker.get((cell.part, cell.role))

    def part_above(self, slot: int) -> str:
        return next((c.part for c in reversed(self.slots[: slot + 1]) if c.part in self._parts), "")

    def starter(self, label: str) -> str:
        return self.slots[self.answer[label]].source

    def lines(self, cell: Cell, as_code: bool) -> list[tuple[int, str]]:
        """A cell's lines by number, spelt so that saving as a script or as Markdown doesn't change them."""
        spelt = (line.rstrip() if as_code else letters(line) for line in cell.source.split("\n"))
        return [(at, line) for at, line in enumerate(spelt) if line]

    @cached_property
    def texts(self) -> list[tuple[str, ...]]:
        """Each locked slot's lines. An answer's are left empty, since they are the student's to change."""
        return [
            () if cell.role == "answer" else tuple(line for _, line in self.lines(cell, cell.code))
            for cell in self.slots
        ]

    @cached_property
    def prose_lines(self) -> dict[str, set[int]]:
        slots: dict[str, set[int]] = {}
        for at, text in enumerate(self.texts):
            for line in text if self.slots[at].role == "prose" else ():
                slots.setdefault(line, set()).add(at)
        return slots

    @cached_property
    def locked_statements(self) -> set[str]:
        locked = (cell.source for cell in self.slots if cell.role in LOCKED_CODE)
        return {
            code.essence(s, self.language) for text in locked for s in code.statements(text, self.language)
        }

    @cached_property
    def names(self) -> dict[str, frozenset[str]]:
        """The names that each exercise's answer is expected to define. Empty if there is no telling."""
        given = {
            n for c in self.slots if c.role in LOCKED_CODE for n in code.defines(c.source, self.language)
        }
        names: dict[str, frozenset[str]] = {}
        for label, exercise in self.exercises.items():
            names[label] = frozenset() if exercise.question else self._expected(exercise, given)
            given |= names[label]
        return names

    def _expected(self, exercise: Exercise, known: set[str]) -> frozenset[str]:
        models = [chunk.source for chunk in (exercise.starter, exercise.solution) if chunk]
        modelled = {name for source in models for name in code.defines(source, self.language)}
        if not modelled and exercise.solution:
            modelled = code.changes(exercise.solution.source, self.language)
        if not (check := exercise.check):
            return frozenset(modelled)
        if mentioned := modelled & code.words(check.source, check.language, quoted=True):
            return frozenset(mentioned)
        if exercise.solution:
            return frozenset()
        read = code.words(re.sub(r"(?<!student)\.\s*[^\W\d]\w*|\b\w+=(?!=)", "", check.source), "python")
        if check.language != "python":
            read = code.words(check.source, check.language)
        own = re.findall(
            r"(?m)^\s*(?:import|from|def) .*|\b(?:for|lambda|as) [\w, ()]+?(?: in |:)", check.source
        )
        read |= set(
            re.findall(
                r"""(?:check_object|check_function_def|_solution|_complexity)\(["'](\w+)""", check.source
            )
        )
        read -= (
            _NOT_ANSWERS | code.defines(check.source, check.language) | code.words(" ".join(own), "python")
        )
        return frozenset(read - known or read)


_layouts: dict[int, Layout] = {}


def layout_of(paper: Exam) -> Layout:
    # Papers hold dicts, so they can't be keys. A layout keeps its paper alive, so the id stays its own.
    if id(paper) not in _layouts:
        if len(_layouts) >= _CACHED:
            _layouts.clear()
        _layouts[id(paper)] = Layout(paper)
    return _layouts[id(paper)]


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()
