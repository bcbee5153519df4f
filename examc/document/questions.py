"""A question's chunk: its options or accepted answers, one to a list item."""

import re
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from examc.document import settings
from examc.document.blocks import Block, Problems, Setting
from examc.model.inline import expressions
from examc.model.numbers import readings
from examc.model.problems import Place
from examc.model.question import LETTERS, Choice, Essay, Item, Number, Question, Text, pattern_of

_Amount = Annotated[float, Meta(ge=0, le=1e300, description="a number, 0 or more")]
Signed = Annotated[float, Meta(ge=-1e6, le=1e6, description="a number")]
_Count = Annotated[int, Meta(ge=1, le=len(LETTERS), description=f"a whole number from 1 to {len(LETTERS)}")]
_Places = Annotated[int, Meta(ge=-20, le=20, description="a whole number of decimal places")]
_CHOICE: dict[str, Any] = {"shuffle": bool, "show": _Count, "floor": Signed}
_TYPES: dict[str, dict[str, Any]] = {
    "choice": _CHOICE,
    "multiple": _CHOICE,
    "number": {"tolerance": _Amount, "relative": _Amount, "digits": _Places, "figures": _Count},
    "text": {"match_case": bool},
    "essay": {},
}
_ITEM = re.compile(r"[-*+][ \t]+(.*)")
_BOX = re.compile(r"\[([ xX]?|`[^`]+`)\][ \t]+(.+)")
_TRAITS = re.compile(r"(.*\S)[ \t]+\{\s*(fixed\b[^{}]*|[A-Za-z]{3,}\s*[=:][^{}]*)\}")


def read_question(block: Block, points: float, language: str, problems: Problems) -> Question:
    setting = block.options.get("question") or block.options.get("type") or Setting("", block.place)
    kind = str(setting.value).lower()
    if kind not in _TYPES:
        problems.add(
            setting.place, "This question has no known type.", f"Set `type` to one of: {', '.join(_TYPES)}."
        )
        return Essay()
    values = {}
    for name in block.options.keys() & settings.QUESTION_OPTIONS:
        if name not in _TYPES[kind]:
            problems.add(
                block.options[name].place, f"`{name}` means nothing to a {kind} question.", "Remove it."
            )
        elif (value := settings.read(block.options, name, _TYPES[kind][name], None, problems)) is not None:
            values[name] = value
    if kind == "essay":
        return Essay()
    placed = _items(block, kind in ("choice", "multiple"), points, problems)
    items = tuple(item for item, _ in placed)
    for item, place in placed:
        if (item.weight or 0) > 1 and kind != "multiple":
            problems.add(
                place, "This answer would earn more than the question's points.", "Lower its weight."
            )
    if kind in ("choice", "multiple"):
        choice = Choice(items, kind == "multiple", **values)
        if fault := choice_fault(choice, points):
            problems.add(block.place, *fault)
        return choice
    if not any(item.weight is None or item.weight == 1 for item in items):
        problems.add(block.place, "No answer earns this question's full points.", "Write one in the chunk.")
    for item, place in placed:
        if not any(expressions(item.text, language)):
            _check_key(item, kind, place, problems)
    return Number(items, **values) if kind == "number" else Text(items, **values)


def choice_fault(choice: Choice, points: float) -> tuple[str, str] | None:
    right = sum(item.correct for item in choice.items)
    if len(choice.items) < 2 or (choice.show or len(choice.items)) > min(len(LETTERS), len(choice.items)):
        return (
            "This question has too few or too many options.",
            f"Give at least 2, and show at most {len(LETTERS)} of them.",
        )
    if not right and not any(item.correct_if for item in choice.items):
        return "No option is marked as right.", "Write `- [x]` before the right one."
    if right > 1 and not choice.multiple and not choice.show:
        return (
            "Several options are marked as right.",
            'Use `type="multiple"`, or `{weight=1}` to accept another.',
        )
    if choice.show and choice.show <= max(1, sum(item.fixed and not item.correct for item in choice.items)):
        return "`show` leaves no room to choose.", "Show more options, or fix fewer."
    if choice.floor > points:
        return "`floor` is above the question's points.", "Lower it."
    return None


def _items(block: Block, boxed: bool, points: float, problems: Problems) -> list[tuple[Item, Place]]:
    items: list[tuple[Item, Place]] = []
    for number, line in enumerate(block.body.rstrip().split("\n")):
        place, listed = block.start.below(number), _ITEM.fullmatch(line.rstrip())
        if items and line.lstrip().startswith(">"):
            item, place = items[-1]
            items[-1] = replace(item, feedback=f"{item.feedback} {line.lstrip()[1:].strip()}".strip()), place
        elif not line.strip():
            continue
        elif not boxed:
            items.append((_item(listed[1] if listed else line.strip(), place, points, problems), place))
        elif box := _BOX.fullmatch(re.sub(r"^\s*[-*+]\s+", "", line.rstrip())):
            item = _item(box[2], place, points, problems)
            items.append(
                (replace(item, correct=box[1].lower() == "x", correct_if=box[1] * (len(box[1]) > 1)), place)
            )
        else:
            fix = "Write `- [x] right`, `- [ ] wrong` or `> feedback`. The prompt goes above the chunk."
            problems.add(place, "This line isn't an option.", fix)
    return items


def _item(text: str, place: Place, points: float, problems: Problems) -> Item:
    match = _TRAITS.fullmatch(text)
    if not match:
        return Item(text)
    traits = settings.traits(match[2], place, ("weight", "points", "fixed"), problems)
    weight = settings.read(traits, "weight", Signed, None, problems)
    if "points" in traits:
        weight = settings.read(traits, "points", Signed, 0, problems) / (points or 1)
    return Item(match[1], weight=weight, fixed=settings.read(traits, "fixed", bool, False, problems))


def _check_key(item: Item, kind: str, place: Place, problems: Problems) -> None:
    if kind == "number" and len(readings(item.text)) != 1:
        problems.add(place, f"`{item.text}` isn't plainly one number.", "Write it like 0.25, 1/4 or 1e-3.")
    if kind == "text" and (pattern := pattern_of(item)):
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            problems.add(place, f"This regular expression can't be read: {error}.", "Correct it.")
