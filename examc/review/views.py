"""The pages: the class, one paper, and one exercise across the class."""

from collections import Counter
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, g, redirect, request, url_for
from werkzeug import Response

from examc.gradebook import Grade
from examc.gradebook.answers import answer_cells, prompt
from examc.model.exam import Given
from examc.model.messages import Messages
from examc.reports.feedback import feedback_page
from examc.reports.pages import environment
from examc.reports.summary import concerns
from examc.review.names import key
from examc.review.queue import groups, next_waiting

ROWS = 200
views = Blueprint("views", __name__)
_templates = environment(Path(__file__).parent / "templates")


def _render(name: str, **values: Any) -> str:
    shared = {
        "url_for": url_for,
        "key": key,
        "names": g.names,
        "exam": g.book.bundle.exam,
        "words": Messages(),
    }
    return _templates.get_template(name).render(**shared, **values)


def _grade(paper: str) -> Grade:
    student = next((student for student in g.book.fingerprints() if key(student) == paper), None)
    grade: Grade = (student is not None and g.book.grade(student)) or abort(404)
    return grade


def _sort_key(grade: Grade, column: str) -> tuple[Any, ...]:
    if column == "student":
        return (g.names.order(grade.student),)
    if column == "flags":
        return (not concerns(grade), grade.status == "missing", grade.points is not None)
    points = grade.points_so_far if column == "total" else None
    points = next((e.points for e in grade.exercises if column == f"exercise:{e.label}"), points)
    return (points is not None, points or 0)


@views.get("/")
def overview() -> str:
    grades = sorted(g.book.grades(details=False), key=lambda grade: g.names.order(grade.student))
    waiting = Counter(
        e.label
        for grade in grades
        for e in grade.exercises
        if e.stale or (e.points is None and grade.status == "graded")
    )
    column, descending = request.args.get("sort", "flags"), "descending" in request.args
    search = request.args.get("search", "").strip()
    found = [grade for grade in grades if search.casefold() in g.names.full(grade).casefold()]
    found.sort(key=lambda grade: _sort_key(grade, column), reverse=descending)
    pages = max(-(-len(found) // ROWS), 1)
    page = min(max(request.args.get("page", 1, type=int), 1), pages)
    return _render(
        "overview.html",
        rows=[(x, {e.label: e for e in x.exercises}, concerns(x)) for x in found[(page - 1) * ROWS :][:ROWS]],
        students=len(grades),
        flagged=sum(bool(concerns(grade)) for grade in grades),
        waiting=waiting,
        column=column,
        descending=descending,
        search=search,
        page=page,
        pages=pages,
    )


@views.get("/paper/<paper>")
def paper(paper: str) -> str:
    grade = _grade(paper)
    own, cells = g.book.paper(grade.student), g.book.cells(grade.student)
    work = {exercise.label: (exercise, answer_cells(exercise, cells)) for exercise in own.exercises}
    exercises = {exercise.id for exercise in own.exercises}
    added = [cell for cell in cells if cell.role == "added" and cell.part not in exercises]
    return _render("paper.html", grade=grade, paper=own, work=work, added=added, concerns=concerns(grade))


@views.get("/paper/<paper>/feedback")
def feedback(paper: str) -> str:
    grade = _grade(paper)
    own, cells = g.book.paper(grade.student), g.book.cells(grade.student)
    return "<!doctype html>" + feedback_page(own, grade, cells, full=g.book.setting("feedback") == "full")


@views.get("/mark")
def mark() -> str | Response:
    label, wanted = request.args.get("exercise", ""), request.args.get("paper")
    answers = [
        a for a in g.marking.answers(label) if a.readable or a.mark.version or key(a.student) == wanted
    ]
    queue = groups(answers)
    if not queue:
        abort(404, "Nobody has answered this exercise.")
    if not wanted:
        first = queue[next_waiting(queue, -1) or 0][0]
        return redirect(url_for(".mark", exercise=label, paper=key(first.student)))
    found = ((place, a) for place, group in enumerate(queue) for a in group if key(a.student) == wanted)
    place, answer = next(found, None) or abort(404)
    grade, own = g.book.grade(answer.student), g.book.paper(answer.student)
    exercise = next((exercise for exercise in own.exercises if exercise.label == label), None)
    if not exercise:
        abort(404, "This exercise has left the exam.")
    parts, cells = prompt(own, exercise), g.book.cells(answer.student)
    # A variant's own values stand at the top of the paper, however far down the exercise is.
    values = [part for part in own.parts[:1] if own.variant and isinstance(part, Given) and part not in parts]

    def link(to: int | None) -> str | None:
        if to is None or not 0 <= to < len(queue):
            return None
        return url_for(".mark", exercise=label, paper=key(queue[to][0].student))

    return _render(
        "mark.html",
        grade=grade,
        result=next(e for e in grade.exercises if e.label == label),
        paper=own,
        exercise=exercise,
        parts=[(isinstance(part, Given), part) for part in [*values, *parts]],
        cells=answer_cells(exercise, cells),
        answer=answer,
        group=queue[place],
        revisions={key(member.student): member.revision for member in queue[place]},
        together="alone" not in request.args,
        place=place + 1,
        places=len(queue),
        waiting=sum(a.waiting for a in answers),
        links={
            "previous": link(place - 1),
            "next": link(place + 1),
            "waiting": link(next_waiting(queue, place)),
        },
        rubric=g.marking.rubric(label),
        history=g.marking.history(label, answer.student),
    )
