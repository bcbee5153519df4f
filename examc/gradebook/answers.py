"""An exercise's prompt and answer, and when two answers count as one."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b

import msgspec

from examc.markup import tokens
from examc.model.exam import Exam, Exercise, Given, Prose
from examc.model.result import Cell, ExerciseResult


def digest(*values: object) -> str:
    return blake2b(msgspec.msgpack.encode(values), digest_size=12).hexdigest()


def answer_cells(exercise: Exercise, cells: Iterable[Cell]) -> list[Cell]:
    """The student's own cells for an exercise: the answer, and those they added beside it."""
    return [cell for cell in cells if cell.part == exercise.id and cell.role in ("answer", "added")]


def prompt(paper: Exam, exercise: Exercise) -> list[Prose | Given]:
    """What stands between the exercise and the one before it."""
    parts: list[Prose | Given] = []
    for part in paper.parts:
        if not isinstance(part, Exercise):
            parts.append(part)
        elif part.id == exercise.id:
            break
        else:
            parts = []
    return parts


def bare(code: str, language: str) -> list[str]:
    """Tokens without comments and spacing. Line ends count, and in Python so does the depth of indenting."""
    words: list[str] = []
    indents, gap, depth = [0], "", 0
    for kind, text in tokens(code.rstrip(), language):
        if kind == "space":
            gap += text
        elif kind != "comment":
            if "\n" in gap and words and not depth:
                width = len(gap.rpartition("\n")[2].expandtabs()) if language == "python" else 0
                indents = [*(indent for indent in indents if indent < width), width]
                words.append("\n" * len(indents))
            elif gap and words and language == "r" and words[-1] + text == "<-":
                words.append(" ")
            if kind == "sign":
                depth = max(0, depth + (text in "([") - (text in ")]"))
            words.append(text)
            gap = ""
    return words


def likeness(paper: Exam, exercise: Exercise, result: ExerciseResult, cells: Sequence[Cell]) -> str:
    """Equal for answers that can share a mark: the same task, words, output and automatic result."""
    text = "\n".join(cell.source for cell in cells)
    if exercise.question:
        words = text.split()
    else:
        words = bare(text, paper.language)
        # With no code of the student's own, the comments are the answer.
        if not words or words == bare(exercise.starter.source, paper.language):
            words = text.split()
    task = [part.markdown for part in prompt(paper, exercise) if isinstance(part, Prose)]
    if result.points is None or exercise.question:
        task += [paper.private, *(part.chunk.source for part in paper.parts if isinstance(part, Given))]
    shown = [output for cell in cells for output in cell.outputs if output.kind not in ("error", "stderr")]
    # Tracebacks quote lines and their numbers, so only the fact of an error can be compared.
    raised = any(output.kind == "error" for cell in cells for output in cell.outputs)
    passed = [check.passed for check in result.checks]
    return digest(task, exercise.question, words, shown, raised, result.status, result.points, passed)
