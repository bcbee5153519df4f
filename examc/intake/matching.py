"""Which released cell each of a student's cells is: by id, by metadata, then by content and position."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from examc.intake import code
from examc.intake.cells import Cell
from examc.intake.layout import LOCKED_CODE, Layout, letters

Placed = tuple[int | None, Cell]

# Fewer letters than this could be an answer that happens to be a line of the prose.
_TELLING = 12
_HEADING = re.compile(
    r"(?i)[#;' *-]*[#*;][#;' *-]*"
    r"(?:(?:exercise|question|problem|task|ex|q)\.? ?([\w.-]*\w)(?:\s*[:.(*—–-].*)?"
    r"|([\w.-]*\w)[ :#*-]*)"
)


def match(layout: Layout, cells: list[Cell]) -> list[Placed]:
    """The cells in their order, with the slot of each that has one. A merged cell comes back in pieces."""
    placed = [(layout.claimed(cell), cell) for cell in cells]
    if len({slot for slot, _ in placed} - {None}) == len(layout.slots):
        return placed
    placed = list(_same_text(layout, placed))
    placed = [
        piece for item, free in _with_free_slots(layout, placed) for piece in _carve(layout, item, free)
    ]
    return list(_edited(layout, placed))


def is_copy(layout: Layout, slot: int, cell: Cell) -> bool:
    released = layout.slots[slot]
    if cell.source == released.source:
        return True
    return tuple(line for _, line in layout.lines(cell, released.code)) == layout.texts[slot] != ()


def alike(first: str, second: str) -> bool:
    return SequenceMatcher(None, first[:1000], second[:1000], autojunk=False).ratio() >= 0.6


def _same_text(layout: Layout, placed: list[Placed]) -> Iterator[Placed]:
    taken = {slot for slot, _ in placed}
    free: dict[tuple[str, ...], list[int]] = {}
    for at, text in enumerate(layout.texts):
        if text and at not in taken:
            free.setdefault(text, []).append(at)
    here = -1
    for slot, cell in placed:
        if slot is None and (slots := free.get(tuple(line for _, line in layout.lines(cell, cell.code)))):
            slot = slots.pop(bisect_right(slots, here) % len(slots))
        elif slot is None and not cell.code and (slot := _prose_holding(layout, cell, here)) is not None:
            cell = layout.slots[slot]
        here = here if slot is None else slot
        yield slot, cell


def _prose_holding(layout: Layout, cell: Cell, here: int) -> int | None:
    """The prose that a text cell is a piece of, as when a run of cells was imported as one passage."""
    lines = [line for _, line in layout.lines(cell, False)]
    counts = Counter(slot for line in lines for slot in layout.prose_lines.get(line, ()))
    # Importing drops comments and moves images, so a line or two may differ.
    slots = sorted(slot for slot, count in counts.items() if count >= 0.7 * len(lines))
    if sum(map(len, lines)) < _TELLING:
        slots = [slot for slot in slots if slot == here]
    return next((slot for slot in slots if slot >= here), slots[0] if slots else None)


def _with_free_slots(layout: Layout, placed: list[Placed]) -> Iterator[tuple[Placed, list[int]]]:
    """Each cell with the locked slots beside it that nothing has claimed. Whoever takes one removes it."""
    taken = {slot for slot, _ in placed}

    def run(start: int, step: int) -> list[int]:
        slots = []
        while 0 <= (start := start + step) < len(layout.slots) and start not in taken:
            slots.append(start)
        return [slot for slot in slots if layout.texts[slot]]

    free = run(-1, 1)
    for slot, cell in placed:
        if slot is not None:
            free = sorted([*(s for s in run(slot, -1) if s in free), *run(slot, 1)])
        yield (slot, cell), free


def _carve(layout: Layout, item: Placed, free: list[int]) -> list[Placed]:
    """Cut the locked cells out of a cell that they were merged into, or out of a script."""
    slot, cell = item
    if not free or (slot is not None and is_copy(layout, slot, cell)):
        return [item]
    own = [slot] if slot is not None and layout.texts[slot] else []
    found = _find(layout, cell, sorted(free + own), headings=slot is None)
    if all(held in own for _, _, held in found):
        return [item]
    lines, start = cell.source.split("\n"), 0
    is_code = cell.code or any(layout.slots[held].code for _, _, held in found)
    pieces: list[Placed] = []
    for first, last, held in found:
        pieces += [
            (None, Cell("\n".join(lines[start:first]).strip("\n"), is_code)),
            (held, layout.slots[held]),
        ]
        start = last + 1
    pieces.append((None, Cell("\n".join(lines[start:]).strip("\n"), is_code)))
    free[:] = [held for held in free if held > found[-1][2]]
    return [(held, piece) for held, piece in pieces if held is not None or letters(piece.source)]


def _find(layout: Layout, cell: Cell, slots: list[int], headings: bool) -> list[tuple[int, int, int]]:
    """The first and last line of each slot that stands in the cell, in the paper's order."""
    raw = cell.source.split("\n")
    spelt = {as_code: layout.lines(cell, as_code) for as_code in (True, False)}
    starts: dict[str, list[int]] = {}
    for as_code, lines in spelt.items():
        for at, (_, line) in enumerate(lines):
            starts.setdefault(f"{as_code}{line}", []).append(at)
    titles = _headings(layout, raw) if headings else {}
    found, end = [], -1
    for slot in slots:
        as_code, text = layout.slots[slot].code, layout.texts[slot]
        lines, spans = spelt[as_code], []
        for at in starts.get(f"{as_code}{text[0]}", ()):
            stretch = lines[at : at + len(text)]
            # `total = 0` has the letters of a heading "Total 0", so prose must be a comment or word for word.
            fits = as_code or not cell.code or raw[lines[at][0]].lstrip()[:1] in "#;"
            if (fits or raw[lines[at][0]] in layout.slots[slot].source) and tuple(
                t for _, t in stretch
            ) == text:
                spans.append((stretch[0][0], stretch[-1][0]))
        if layout.slots[slot].role == "title":
            spans += [(line, line) for line in titles.get(layout.slots[slot].label, ())]
        if span := next((span for span in spans if span[0] > end), None):
            found.append((*span, slot))
            end = span[1]
    return found


def _headings(layout: Layout, lines: list[str]) -> dict[str, list[int]]:
    """Lines such as `# Exercise 2` or `## mileage`, by the exercise that they name."""
    labels = {letters(label): label for label in layout.exercises}
    numbers = {str(number): label for number, label in enumerate(layout.exercises, 1)}
    found: dict[str, list[int]] = {}
    for at, line in enumerate(lines):
        if len(line) < 200 and line[:1] in "#;*" and (heading := _HEADING.fullmatch(line.rstrip())):
            word = letters(heading[1] or heading[2])
            label = labels.get(letters(line)) or labels.get(word)
            if heading[1]:
                label = label or labels.get(f"q{word}") or numbers.get(word)
            if label:
                found.setdefault(label, []).append(at)
    return found


def _edited(layout: Layout, placed: list[Placed]) -> Iterator[Placed]:
    """Recognise locked code that lost its markers and was changed too, by its place and its likeness."""
    for (slot, cell), free in _with_free_slots(layout, placed):
        if slot is None and cell.code and free and layout.slots[free[0]].role in LOCKED_CODE:
            released = layout.slots[free[0]].source
            names = code.defines(released, layout.language)
            related = not names or names & code.defines(cell.source, layout.language)
            if related and alike(released, cell.source):
                slot = free.pop(0)
        yield slot, cell
