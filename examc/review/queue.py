"""The order in which one exercise's answers are marked."""

from examc.gradebook.marking import Answer
from examc.review.names import key


def groups(answers: list[Answer]) -> list[list[Answer]]:
    """Answers that are alike and have the same mark so far, in an order that marking doesn't disturb.

    Someone who is given a mark of their own leaves the group, so marking the group can't overwrite it.
    """
    alike: dict[str, dict[object, list[Answer]]] = {}
    for answer in sorted(answers, key=lambda answer: key(answer.student)):
        mark = answer.mark.points, answer.mark.items, answer.mark.comment, answer.grade.stale
        alike.setdefault(answer.alike, {}).setdefault(mark, []).append(answer)
    commonest = sorted(alike.values(), key=lambda marks: -sum(map(len, marks.values())))
    return [group for marks in commonest for group in marks.values()]


def next_waiting(queue: list[list[Answer]], after: int) -> int | None:
    """The place of the next group that needs a marker, going round to the start."""
    places = [*range(after + 1, len(queue)), *range(max(after, 0))]
    return next((place for place in places if queue[place][0].waiting), None)
