"""The few lines printed after grading."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from examc.gradebook import Grade, Gradebook, Marking
from examc.gradebook.grades import number

MOST_LISTED = 12


def printable(text: str, width: int = 110) -> str:
    """One short line. A student's file name must not send commands to a terminal."""
    line = "".join(c if c.isprintable() else " " for c in text[: width + 1])
    return line if len(line) <= width else line[: width - 1] + "…"


def listed(names: Sequence[str], most: int = MOST_LISTED) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(printable(name, 60) for name in names[:most]) + more


def concerns(grade: Grade) -> list[str]:
    """Why a marker should look at this paper."""
    reasons = [f"{e.label}: the check itself failed." for e in grade.exercises if e.status == "check_error"]
    if grade.status != "graded" and grade.points is None:
        reasons.append(f"{grade.status.capitalize()}.")
    if grade.late and not grade.late.submitted and not grade.late.penalty:
        reasons.append(grade.late.note)
    return [*reasons, *grade.flags]


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def summary(book: Gradebook) -> str:
    papers: Counter[str] = Counter()
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    earned: dict[str, float] = defaultdict(float)
    worth: dict[str, float] = {}
    looks, missing = [], []
    for grade in book.grades(details=False):
        papers[grade.status] += 1
        if grade.status == "missing" and grade.points is None:
            missing.append(grade.student)
        elif reasons := concerns(grade):
            more = f" (+{len(reasons) - 2} more)" if len(reasons) > 2 else ""
            looks.append([printable(grade.student, 40), printable(" ".join(reasons[:2]), 150) + more])
        for e in grade.exercises if grade.status == "graded" else ():
            worth[e.label] = e.max_points
            earned[e.label] += e.points or 0
            tallies[e.label]["waiting" if e.points is None else "scored"] += 1
            tallies[e.label]["full"] += e.status == "correct"
    counts = ", ".join(
        f"{papers[status]} {status}" for status in ("graded", "unreadable", "missing") if papers[status]
    )
    lines = [f"{papers.total()} student{'s' * (papers.total() != 1)}: {counts or 'nothing to grade'}."]
    rows = [["exercise", "mean", "full marks", "to mark"]]
    for label, tally in tallies.items():
        mean = number(round(earned[label] / tally["scored"], 2)) if tally["scored"] else "-"
        rows.append(
            [label, f"{mean} / {number(worth[label])}", str(tally["full"]), str(tally["waiting"] or "")]
        )
    if tallies:
        lines += ["", *_table(rows)]
    if looks:
        lines += ["", f"Needs a look ({len(looks)}):", *_table(looks[:MOST_LISTED])]
        lines += [f"  and {len(looks) - MOST_LISTED} more, in grades.csv"] * (len(looks) > MOST_LISTED)
    notes = [f"Missing: {listed(missing)}."] if missing else []
    if left := book.left_over():
        notes.append(
            f"Not among these submissions, so kept from an earlier run: {listed(left)}. "
            f"To remove someone: examc marks {book.folder} --drop STUDENT"
        )
    for label, count in Marking(book).orphans().items():
        notes.append(
            f"{label} has left the exam. Its manual marks ({count}) are kept, and count if it returns."
        )
    notes.append(f"Grades: {book.folder / 'grades.csv'}   Feedback: {book.folder / 'feedback'}")
    if looks or any(tally["waiting"] for tally in tallies.values()):
        notes.append(f"To mark and review: examc review {book.folder}")
    return "\n".join([*lines, "", *notes])
