"""A student's cells, sorted into answers and the cells of their own that follow each released cell."""

from collections import defaultdict

from msgspec.structs import replace

from examc.intake import code
from examc.intake.cells import Cell
from examc.intake.layout import LOCKED_CODE, Layout
from examc.intake.locked import additions, quote
from examc.intake.matching import Placed

TOP = -1


class Regions:
    """`claims` are the cells marked as each exercise's answer. `loose` is by the slot that they follow."""

    def __init__(self, layout: Layout, placed: list[Placed], flags: list[str]) -> None:
        self.layout, self.flags = layout, flags
        self.claims: dict[str, list[Cell]] = defaultdict(list)
        self.loose: dict[int, list[Cell]] = defaultdict(list)
        self.fixed = {slot for slot, _ in placed if slot is not None and layout.slots[slot].role != "answer"}
        strays: list[tuple[int, str, Cell]] = []
        here, seen = TOP, set()
        for slot, cell in placed:
            if slot is None:
                self._add(here, cell)
            elif slot in self.fixed:
                above, here = here, here if slot in seen else slot
                seen.add(slot)
                if added := additions(layout, slot, cell, flags):
                    # An answer that was merged with the cell below it comes first in that cell.
                    leads = cell.source.startswith(added.source) and layout.slots[slot - 1].role == "answer"
                    self.loose[above if leads and slot - 1 not in seen else here].append(added)
            elif slot in self.reach(here):
                label, here = layout.slots[slot].label, slot
                seen.add(slot)
                if label in self.claims:  # What lies between two pieces of an answer is a piece too.
                    between = self.loose.pop(slot, [])
                    self.claims[label] += [c for c in between if c.code == cell.code and c.role != "answer"]
                    self.loose[slot] = [c for c in between if c.code != cell.code or c.role == "answer"]
                self.claims[label].append(cell)
            else:
                cell = replace(cell, role="answer")
                strays.append((here, layout.slots[slot].label, cell))
                self.loose[here].append(cell)
        self._place(strays)

    def reach(self, slot: int) -> range:
        """The slots that a cell below `slot` could stand for: its exercise's, and any deleted after it."""
        slots, end = self.layout.slots, slot + 1
        while end < len(slots) and end not in self.fixed:
            end += 1
        answer = self.layout.answer.get(slots[slot].label, slot) if slot != TOP else 0
        return range(min(answer, slot + 1), max(end, answer + 1 if slot != TOP else 0))

    def take(self, label: str, above: bool) -> list[Cell]:
        """Remove the student's cells between an exercise's title and answer, or those below the answer."""
        answer, slots = self.layout.answer[label], self.layout.slots
        own = [at for at in self.loose if at != TOP and slots[at].label == label and (at < answer) == above]
        return [cell for at in sorted(own) for cell in self.loose.pop(at)]

    def _add(self, here: int, cell: Cell) -> None:
        language = self.layout.language
        if cell.role == "test":
            # nbgrader's test cells: only what a student would put there to mend an answer is theirs.
            checks = "\n".join(e.check.source for e in self.layout.exercises.values() if e.check)
            imports = (s for s in code.statements(cell.source, language) if code.is_import(s, language))
            new = [s for s in imports if s.strip().rpartition("\n")[2] not in checks]
            cell = Cell("".join(new))
        elif cell.role == "answer":
            self.flags.append(f"The answer to `{cell.label}` belongs to no exercise on this student's paper.")
        elif cell.intact:
            return  # Released once, and since removed by the author.
        elif cell.role in LOCKED_CODE:
            self.flags.append(
                f"A locked cell that isn't on this paper was run as theirs: {quote(cell.source)}."
            )
        if not cell.source.strip():
            return
        text = tuple(line for _, line in self.layout.lines(cell, cell.code))
        if text not in self.layout.texts:
            self.loose[here].append(cell)

    def _place(self, strays: list[tuple[int, str, Cell]]) -> None:
        """An answer cell away from its exercise was moved there, or is a copy that the student reused."""
        at_home = set(self.claims)
        for here, label, cell in strays:
            known = [self.layout.starter(label), *(claim.source for claim in self.claims.get(label, ()))]
            language = self.layout.language
            if label not in at_home:
                self.claims[label].append(cell)
                self.flags.append(f"The answer cell of `{label}` was moved. It was graded in its own place.")
            elif code.essence(cell.source, language) in {code.essence(text, language) for text in known}:
                self.flags.append(f"A copy of the answer cell of `{label}` was left out.")
            else:
                self.flags.append(
                    f"A changed copy of `{label}`'s answer cell lies elsewhere: {quote(cell.source)}."
                )
                continue
            self.loose[here].remove(cell)
