"""What the marking page saves."""

from typing import Any, Literal, TypeVar

import msgspec
from flask import Blueprint, g, request
from msgspec import Struct

from examc.gradebook import Conflict, Item, Mark
from examc.gradebook.grades import number, read_points
from examc.model.problems import ExamcError
from examc.review.names import key

edits = Blueprint("edits", __name__)
_Body = TypeVar("_Body")


class _Decision(Struct):
    """`revisions` holds, by paper, everyone who is to get the mark. `paper` is the one on show."""

    exercise: str
    paper: str
    revisions: dict[str, str]
    points: str = ""
    items: tuple[int, ...] = ()
    comment: str = ""


class _RubricEdit(Struct):
    exercise: str
    action: Literal["add", "save", "remove", "start"]
    text: str = ""
    points: str = ""
    id: int = 0
    version: int = 0
    from_full: bool = False


def _body(kind: type[_Body]) -> _Body:
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ExamcError(f"The request can't be read: {error}.") from error


@edits.post("/mark")
def mark() -> dict[str, Any]:
    sent = _body(_Decision)
    with g.book.db.transaction():
        answers = {key(answer.student): answer for answer in g.marking.answers(sent.exercise)}
        if sent.paper not in sent.revisions or not answers.keys() >= sent.revisions.keys():
            raise Conflict("This answer has left the results since you opened it.")
        shown = answers[sent.paper]
        decision = Mark(read_points(sent.points, shown.basis.max_points), sent.items, sent.comment.strip())
        revisions = {answers[paper].student: revision for paper, revision in sent.revisions.items()}
        g.marking.decide(sent.exercise, revisions, decision)
        after = {key(answer.student): answer for answer in g.marking.answers(sent.exercise)}
    return {
        "revisions": {paper: after[paper].revision for paper in sent.revisions},
        "points": number(after[sent.paper].grade.points),
        "waiting": sum(answer.waiting for answer in after.values()),
        "history": g.marking.history(sent.exercise, shown.student),
    }


@edits.post("/rubric")
def rubric() -> dict[str, Any]:
    sent = _body(_RubricEdit)
    if sent.exercise not in (exercise.label for exercise in g.book.bundle.exam.exercises):
        raise Conflict("This exercise has left the exam.")
    text, points = sent.text.strip(), read_points(sent.points) or 0
    if sent.action == "start":
        g.marking.set_start(sent.exercise, sent.from_full)
    elif sent.action == "add":
        g.marking.add_item(sent.exercise, text, points)
    else:
        g.marking.edit_item(sent.exercise, Item(sent.id, text, points, sent.version), sent.action == "remove")
    return {}
