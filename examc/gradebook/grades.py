"""Final marks: what grading found, with a marker's decisions applied."""

from collections.abc import Iterable

from msgspec import Struct

from examc.model.numbers import readings
from examc.model.problems import ExamcError
from examc.model.result import CheckResult, Lateness, Scalar, Status


class Item(Struct, frozen=True):
    """A line of an exercise's rubric."""

    id: int
    text: str
    points: float
    version: int = 1


class Rubric(Struct, frozen=True):
    """Items add to the automatic points or, where there are none, to zero or to full marks."""

    items: tuple[Item, ...] = ()
    from_full: bool = False


class Basis(Struct, frozen=True, array_like=True):
    """An answer as a marker saw it."""

    digest: str = ""
    points: float | None = None
    max_points: float = 0


class Mark(Struct, frozen=True, omit_defaults=True):
    """A marker's decision. `points` overrides both the checks and the rubric's `items`."""

    points: float | None = None
    items: tuple[int, ...] = ()
    comment: str = ""
    version: int = 0
    basis: Basis = Basis()


class ExerciseGrade(Struct, frozen=True):
    """`stale` says what has changed since a person marked the answer."""

    label: str
    status: Status
    points: float | None
    max_points: float
    auto_points: float | None
    marked: bool = False
    comment: str = ""
    rubric: tuple[Item, ...] = ()
    stale: str = ""
    message: str = ""
    hint: str = ""
    checks: tuple[CheckResult, ...] = ()
    records: dict[str, Scalar] = {}
    flags: tuple[str, ...] = ()


class Grade(Struct, frozen=True):
    """`points` is None until every exercise has some. `final_points` is after the late penalty."""

    student: str
    status: str
    points: float | None
    max_points: float
    points_so_far: float | None
    final_points: float | None
    late: Lateness | None
    flags: tuple[str, ...]
    identity: dict[str, str]
    seconds: float
    peak_memory: int
    exercises: tuple[ExerciseGrade, ...]


def total(points: Iterable[float]) -> float:
    """Rounded, so that 0.1 + 0.2 is 0.3."""
    return round(sum(points, 0.0), 9)


def number(points: float | None) -> str:
    """Points as people write them, and nothing for None."""
    return "" if points is None else f"{round(points, 4) + 0.0:.4f}".rstrip("0").rstrip(".")


def read_points(text: str, most: float | None = None) -> float | None:
    """Points as a marker types them: 1.5, 1,5 or, out of 2, 1.5/2. None for a blank."""
    if not text.strip():
        return None
    typed, slash, out_of = text.partition("/")
    values = [] if "%" in text or len(text) > 40 else [float(v) for v in readings(typed) if abs(v) < 1e9]
    if not values or (
        slash and [number(float(v)) for v in readings(out_of[:9]) if v < 1e9] != [number(most)]
    ):
        raise ExamcError(f"{text.strip()[:40]!r} is not a number of points. Write one like 1.5.")
    if most is not None:
        # Full marks of 1/3 are shown as 0.3333.
        values = [most if number(value) == number(most) else value for value in values]
        if not (values := [value for value in values if 0 <= value <= most]):
            raise ExamcError(f"Points must be from 0 to {number(most)}, not {text.strip()}.")
    if len(values) > 1:
        raise ExamcError(f"{text.strip()!r} could be {' or '.join(map(number, values))}. Write one of those.")
    return values[0]


def _change(then: Basis, now: Basis) -> str:
    if then.digest != now.digest:
        return "The answer has changed since it was marked."
    if then.max_points != now.max_points:
        return f"It was marked out of {number(then.max_points)}, and is now out of {number(now.max_points)}."
    if then.points != now.points:
        before, after = number(then.points) or "none", number(now.points) or "none"
        return f"Its automatic points have gone from {before} to {after} since it was marked."
    return ""


def apply_mark(label: str, status: Status, now: Basis, mark: Mark, rubric: Rubric) -> ExerciseGrade:
    items = tuple(item for item in rubric.items if item.id in mark.items)
    points = mark.points
    if points is None and items:
        start = now.max_points * rubric.from_full if now.points is None else now.points
        points = total([start, *(item.points for item in items)])
    stale = _change(mark.basis, now) if points is not None or mark.comment else ""
    if points is None:
        return ExerciseGrade(
            label, status, now.points, now.max_points, now.points, False, mark.comment, (), stale
        )
    points = min(max(points, 0.0), now.max_points)
    if points != now.points:
        status = "correct" if points == now.max_points else "partial" if points else "wrong"
    return ExerciseGrade(label, status, points, now.max_points, now.points, True, mark.comment, items, stale)
