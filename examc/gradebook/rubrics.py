"""Each exercise's rubric: the exam's items, and those added while marking."""

from examc.gradebook.database import Database
from examc.gradebook.grades import Item, Rubric
from examc.model.exam import Exam, Exercise


def read_rubrics(db: Database) -> dict[str, Rubric]:
    items: dict[str, list[Item]] = {}
    for label, *item in db.run(
        "SELECT label, id, text, points, version FROM rubric WHERE NOT removed ORDER BY id"
    ):
        items.setdefault(label, []).append(Item(*item))
    starts = db.run("SELECT label, from_full FROM rubric_starts")
    return {label: Rubric(tuple(items.get(label, ())), bool(from_full)) for label, from_full in starts}


def choose_start(db: Database, label: str, points: list[float]) -> None:
    """The first items decide whether the rubric deducts. Later ones must not shift everyone's marks."""
    db.run("INSERT OR IGNORE INTO rubric_starts VALUES (?, ?)", label, max(points) <= 0 and min(points) < 0)


def adopt_rubrics(db: Database, exam: Exam) -> None:
    for exercise in exam.exercises:
        _adopt(db, exercise)


def _adopt(db: Database, exercise: Exercise) -> None:
    """Follow the author's edits. A marker's edit of an item stands until the author changes that item."""
    label, written = exercise.label, {item.text: item.points for item in exercise.rubric}
    rows = db.run(
        "SELECT exam_text, id, exam_points FROM rubric WHERE label = ? AND exam_text NOT NULL", label
    )
    known = {text: (item, points) for text, item, points in rows}
    if written:
        choose_start(db, label, list(written.values()))
    for text, points in written.items():
        if text not in known:
            query = "INSERT INTO rubric (label, text, points, exam_text, exam_points) VALUES (?, ?, ?, ?, ?)"
            db.run(query, label, text, points, text, points)
        elif known[text][1] != points:
            query = "UPDATE rubric SET points = ?, exam_points = ?, version = version + 1 WHERE id = ?"
            db.run(query, points, points, known[text][0])
    # An item that has left the exam stays for as long as someone's mark rests on it.
    for text in known.keys() - written.keys():
        db.run(
            "UPDATE rubric SET removed = 1, exam_text = NULL WHERE id = ? AND NOT EXISTS "
            "(SELECT 1 FROM marks, json_each(CAST(mark AS TEXT), '$.items') "
            "WHERE marks.label = rubric.label AND value = rubric.id)",
            known[text][0],
        )
