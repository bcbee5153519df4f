"""The notebook that a student sits: plain nbformat 4.5, made only of what a student may see."""

import json
import re
import textwrap
import zlib
from collections.abc import Iterator
from typing import Any

import msgspec

from examc.model.exam import Exam, Exercise, Given, Prose
from examc.model.languages import facts_of
from examc.model.messages import Messages
from examc.model.question import Choice, Essay, Number

FORMAT = 1
Cell = dict[str, Any]


def student_notebook(paper: Exam) -> dict[str, Any]:
    cells = [_cell("markdown", "exam-heading", heading(paper), "prose", "exam-heading")]
    for part in paper.parts:
        if isinstance(part, Prose):
            cells.append(_cell("markdown", part.id, part.markdown, "prose", part.id))
            if pasted := {name: data for name, data in part.attachments.items() if not is_linked(part, name)}:
                cells[-1]["attachments"] = pasted
        elif isinstance(part, Given):
            cells.append(
                _cell("code", part.id, part.chunk.source, "given", part.id, collapsed=part.collapsed)
            )
        else:
            cells += _exercise_cells(paper, part)
    variant = {"student": paper.student, "variant": paper.variant}
    facts = facts_of(paper.language)
    shown = facts.title if paper.kernel == facts.kernel else paper.kernel
    return {
        "cells": cells,
        "metadata": {
            "examc": {"format": FORMAT, **{key: value for key, value in variant.items() if value}},
            "kernelspec": {"display_name": shown, "language": paper.language, "name": paper.kernel},
            "language_info": {"name": paper.language},
            "title": paper.title,
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def notebook_bytes(paper: Exam) -> bytes:
    return msgspec.json.format(msgspec.json.encode(student_notebook(paper), order="sorted"), indent=1) + b"\n"


def is_linked(prose: Prose, name: str) -> bool:
    """Whether the image is a file beside the notebook, not an attachment of its cell."""
    return f"attachment:{name}" not in prose.markdown and name in prose.markdown


def heading(paper: Exam) -> str:
    say = paper.messages.say
    total = sum(exercise.options.points for exercise in paper.exercises)
    facts = [say("Total: {points}", points=points_in_words(total, paper.messages))]
    if paper.student:
        facts.append(say("Paper for {student}", student=f"`{paper.student}`"))
    if deadline := paper.deadline:
        zone = deadline.zone or deadline.due.tzname()
        facts.append(say("Due {time}", time=f"{deadline.due:%Y-%m-%d %H:%M} {zone}"))
    return f"# {paper.title}\n\n" + " · ".join(facts)


def points_in_words(points: float, messages: Messages) -> str:
    return (
        messages.say("1 point")
        if points == 1
        else messages.say("{number} points", number=f"{round(points, 4):g}")
    )


def exercise_title(exercise: Exercise, messages: Messages) -> str:
    points = points_in_words(exercise.options.points, messages)
    title = f"**{exercise.options.title or exercise.label}** ({points})"
    return f"{title}\n\n{exercise.options.label}" if exercise.options.label else title


def instruction(exercise: Exercise, messages: Messages) -> str:
    """What kind of answer a question wants."""
    question, say = exercise.question, messages.say
    if isinstance(question, Choice):
        return (
            say("Give the letters of all the right options.")
            if question.multiple
            else say("Give one letter.")
        )
    if isinstance(question, Number):
        if question.digits is not None and question.digits > 0:
            return say("Give a number. Decimal places: {digits}.", digits=question.digits)
        if question.figures:
            return say("Give a number. Significant figures: {figures}.", figures=question.figures)
        return say("Give a number.")
    return "" if question is None or isinstance(question, Essay) else say("Give a short answer.")


def _exercise_cells(paper: Exam, exercise: Exercise) -> Iterator[Cell]:
    say = paper.messages.say

    def cell(kind: str, role: str, source: str, collapsed: bool = False) -> Cell:
        return _cell(
            kind, f"{exercise.id}-{role}", source, role, exercise.id, collapsed, label=exercise.label
        )

    in_words = exercise.starter.language == "markdown"
    if in_words:
        hint = say("Double-click the cell below to write your answer.")
    elif exercise.question:
        hint = say("Type between the quotes below.")
    else:
        button = say("Run code") if exercise.options.button == "Run code" else exercise.options.button
        hint = say("{button}: Shift+Enter", button=button) if button else ""
        if exercise.setup:
            hint = f"{say('Run the folded setup cell first.')} {hint}"
    hint = f"{instruction(exercise, paper.messages)} {hint}".strip()
    yield cell(
        "markdown", "title", exercise_title(exercise, paper.messages) + (f"\n\n*{hint}*" if hint else "")
    )
    if exercise.setup:
        yield cell("code", "setup", exercise.setup.source, collapsed=True)
    starter = exercise.starter.source
    padding = 0 if exercise.question and not isinstance(exercise.question, Essay) else exercise.options.lines
    yield cell(
        "markdown" if in_words else "code", "answer", starter + "\n" * (padding - 1 - starter.count("\n"))
    )
    if exercise.examples:
        examples = cell("code", "examples", _examples(exercise.examples.source, paper))
        # With this tag, Jupyter's Run All goes on past examples that raise.
        examples["metadata"]["tags"] = ["raises-exception"]
        yield examples


def _examples(source: str, paper: Exam) -> str:
    say = paper.messages.say
    note = say("Examples to try your answer on. They earn no points, and more checks follow.")
    note = f"{facts_of(paper.language).comment} {note}"
    # Indenting would change a cell magic or a string of several lines.
    if paper.language != "python" or re.search(r"^%%|\"{3}|'{3}|\\\n", source):
        return f"{source}\n{note}"
    # Other editors' Run All would stop at a failure, so it is printed and not raised.
    passed = json.dumps(say("The examples pass. More checks follow in grading."), ensure_ascii=False)
    body = textwrap.indent(f"{source}\nprint({passed})", "    ")
    return f'{note}\ntry:\n{body}\nexcept Exception:\n    __import__("traceback").print_exc()'


def _cell(
    kind: str, name: str, source: str, role: str, part: str, collapsed: bool = False, **marks: str
) -> Cell:
    metadata: dict[str, Any] = {"deletable": False, "examc": {"role": role, "part": part, **marks}}
    # By this, grading tells a cell that the student edited from one that the author has since corrected.
    metadata["examc"]["crc"] = zlib.crc32(source.encode())
    if role != "answer":
        metadata["editable"] = False
    if collapsed:
        metadata["jupyter"] = {"source_hidden": True}
    cell = {"cell_type": kind, "id": name, "metadata": metadata, "source": source}
    return {**cell, "execution_count": None, "outputs": []} if kind == "code" else cell
