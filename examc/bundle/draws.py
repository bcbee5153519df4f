"""Chance that depends on nothing but the exam, the student and the item."""

from hashlib import sha256

from msgspec.structs import replace

from examc.model.exam import Exam, Exercise, Part
from examc.model.question import Choice


def seed_for(exam: Exam, student: str, *item: str) -> int:
    return int.from_bytes(sha256("\0".join([exam.seed, student, *item]).encode()).digest()[:8])


def drawn_parts(exam: Exam, student: str) -> list[Part]:
    parts = {part.id: part for part in exam.parts}
    order = list(parts)
    for pool in exam.pools:
        owner = {part: number for number, section in enumerate(pool.sections) for part in section}
        held: dict[int, list[str]] = {}
        for part in order:
            if part in owner:
                held.setdefault(owner[part], []).append(part)
        # Each section has a lot of its own, so moving or adding one leaves the others' luck alone.
        names = [
            min(p.label for i in section if isinstance(p := parts[i], Exercise)) for section in pool.sections
        ]
        chosen = sorted(
            held, key=lambda n: seed_for(exam, student, "section", names[n], str(pool.draw < len(names)))
        )[: pool.draw]
        places = sorted(chosen)
        filling = dict(zip(places, chosen if pool.shuffle else places, strict=True))
        before, order = order, []
        for part in before:
            if part not in owner:
                order.append(part)
            elif owner[part] in filling:
                order += held[filling.pop(owner[part])]
    return [parts[part] for part in order]


def drawn_options(exam: Exam, student: str, label: str, choice: Choice) -> Choice:
    """The options that the student sees: a right one always, and for a single choice only one."""
    items = choice.items
    shown = list(range(len(items)))
    if choice.show:
        lots = sorted(
            shown, key=lambda n: (not items[n].fixed, seed_for(exam, student, "show", label, str(n)))
        )
        right = [n for n in lots if items[n].correct][:1]
        rest = [n for n in lots if n not in right and (choice.multiple or not items[n].correct)]
        shown = sorted([*right, *rest][: choice.show])
    if choice.shuffle:
        moved = sorted(
            (n for n in shown if not items[n].fixed),
            key=lambda n: seed_for(exam, student, "order", label, str(n)),
        )
        shown = [n if items[n].fixed else moved.pop() for n in shown]
    return replace(choice, items=tuple(items[n] for n in shown), shuffle=False, show=0)
