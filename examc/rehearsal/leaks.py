"""Finds a solution's own lines in what students are handed."""

import re
from collections.abc import Iterator, Mapping

from examc.build import student_notebook
from examc.model.exam import Exam, Exercise
from examc.rehearsal.findings import Finding

_ROUTINE = re.compile(r"\s*(?:(?:import|from|def|class)\s|library\(|\(require\s|[#;%@])")
_TELLING_LINE, _TELLING_WHOLE = 25, 8
_LARGEST_FILE = 1 << 20


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace('"', "'")


def leaks(paper: Exam, files: Mapping[str, bytes]) -> Iterator[Finding]:
    """One long line is enough. Short ones count only when all of the solution's are there."""
    shown = {name: data.decode(errors="ignore") for name, data in files.items() if len(data) <= _LARGEST_FILE}
    shown = {f"the file {name}": _squeezed(text) for name, text in shown.items()}
    for number, cell in enumerate(student_notebook(paper)["cells"], 1):
        shown[f"cell {number} of their notebook"] = _squeezed(cell["source"])
    for exercise in paper.exercises:
        if exercise.question or not exercise.solution:
            continue
        lines = _own_lines(exercise)
        for where, text in shown.items():
            seen = [number for number, line in lines.items() if line in text]
            whole = len(seen) == len(lines) and sum(map(len, lines.values())) >= _TELLING_WHOLE
            if telling := seen if whole else [n for n in seen if len(lines[n]) >= _TELLING_LINE]:
                what = "the whole solution" if whole else "this line of the solution"
                said = f"Students can see {what} of `{exercise.label}`, in {where}."
                yield Finding("leak", exercise.label, exercise.solution.place.below(telling[0]), said)
                break


def _own_lines(exercise: Exercise) -> dict[int, str]:
    """The lines that the solution adds to the starter, less those that any answer would have."""
    assert exercise.solution
    starter = set(map(_squeezed, exercise.starter.source.splitlines()))
    lines = {
        number: _squeezed(re.sub(r"\s#.*", "", line))
        for number, line in enumerate(exercise.solution.source.splitlines())
        if not _ROUTINE.match(line) and _squeezed(line) not in starter
    }
    return {number: line for number, line in lines.items() if line}
