"""Each exercise's answer, from the cells marked as it and the student's cells around them."""

import re
import textwrap

from msgspec.structs import replace

from examc.intake import code
from examc.intake.cells import Cell
from examc.intake.dividing import Script
from examc.intake.layout import BY_HAND, Layout
from examc.intake.locked import quote
from examc.intake.matching import alike
from examc.intake.regions import Regions
from examc.model.question import Essay
from examc.model.submission import Answer

_MOST_PIECES = 40
# What nbgrader leaves in a gap, and what examc does.
_STUB = re.compile(r"(?m)^[ \t]*+(raise NotImplementedError\(\)|\.\.\.)[ \t]*$")


class Answers:
    """`found` has every exercise. `added` is the student's other code, by the part that it follows."""

    def __init__(self, layout: Layout, regions: Regions, flags: list[str]) -> None:
        self.layout, self.regions, self.flags, self.language = layout, regions, flags, layout.language
        self.found: dict[str, Answer] = {}
        self._fill_gaps()
        for label in layout.exercises:
            if label not in self.found:
                self.found[label] = self._marked(label)
        for label, answer in self.found.items():
            coded = label.removesuffix(BY_HAND)
            if coded != label and coded in self.found and all(self.is_blank(label, s) for s in answer.cells):
                written = [s for s in self.found[coded].cells if not self.is_blank(coded, s)]
                self.found[label] = replace(answer, cells=tuple(f"````\n{s}\n````" for s in written))
        self.added: dict[str, list[str]] = {}
        for slot in sorted(regions.loose):
            if sources := [cell.source for cell in regions.loose[slot] if cell.code]:
                self.added.setdefault(layout.part_above(slot), []).extend(sources)

    def is_blank(self, label: str, source: str) -> bool:
        starter = self.layout.starter(label)
        if source.strip() in ("", starter.strip(), "YOUR ANSWER HERE"):
            return True
        if self.layout.exercises[label].question:
            return False
        if "NotImplementedError" in source:
            source, starter = _STUB.sub("", source), _STUB.sub("", starter)
        return code.essence(source, self.language) in ("", code.essence(starter, self.language))

    def _fill_gaps(self) -> None:
        """Give the unmarked cells that lie where answer cells are missing to those exercises."""
        unclaimed = (item for item in self.layout.answer.items() if item[0] not in self.regions.claims)
        missing = {at: label for label, at in unclaimed if not label.endswith(BY_HAND)}
        gaps: list[tuple[list[str], list[int]]] = []
        for slot in sorted(self.regions.loose) if missing else ():
            labels = [missing[at] for at in self.regions.reach(slot) if at in missing]
            if labels and gaps and labels[0] in gaps[-1][0]:
                gaps[-1] = list(dict.fromkeys(gaps[-1][0] + labels)), [*gaps[-1][1], slot]
            elif labels:
                gaps.append((labels, [slot]))
        for labels, slots in gaps:
            cells = self._as_code(labels, [cell for slot in slots for cell in self.regions.loose[slot]])
            if answers := self._share(labels, cells, slots):
                for slot in slots:
                    del self.regions.loose[slot]
                self.found.update(answers)
                named = ", ".join(f"`{label}`" for label in answers)
                self.flags.append(
                    f"No cell is marked as the answer to {named}, so it was found by place and content."
                )

    def _share(self, labels: list[str], cells: list[Cell], slots: list[int]) -> dict[str, Answer]:
        titled = [x for x in labels if any(at >= 0 and self.layout.slots[at].label == x for at in slots)]
        coded = [label for label in labels if not self.layout.exercises[label].question]
        sources = [cell.source for cell in cells if cell.code]
        shared = Script(self.layout, coded, sources).answers() if sources and titled != labels else {}
        if len(labels) == 1 and (titled or shared or not coded):
            return {labels[0]: self._unmarked(labels[0], cells)}
        if titled and titled[0] not in shared and not (shared and titled[0] in coded):
            shared[titled[0]] = self._unmarked(titled[0], [c for c in cells if not (shared and c.code)])
        return shared

    def _marked(self, label: str) -> Answer:
        above, below = self.regions.take(label, True), self.regions.take(label, False)
        claims = self.regions.claims.get(label, [])
        if not claims and not label.endswith(BY_HAND):
            self.flags.append(f"The answer cell of `{label}` is missing.")
        written = [cell for cell in claims if not (cell.intact or self.is_blank(label, cell.source))]
        if len(claims) > 1:
            self.flags.append(f"The answer to `{label}` was copied or split into {len(claims)} cells.")
        if not written:
            starter = [self.layout.slots[self.layout.answer[label]] for _ in claims[:1]]
            answer = self._unmarked(label, [*starter, *above, *below])
            if any(not self.is_blank(label, source) for source in answer.cells):
                self.flags.append(
                    f"The answer cell of `{label}` is untouched, so the cells beside it were graded."
                )
            return answer
        exercise = self.layout.exercises[label]
        if exercise.question:
            more = [cell for cell in below if not cell.code]
            if more and isinstance(exercise.question, Essay):
                self.flags.append(f"The text below the answer to `{label}` was taken as part of it.")
                written += more
            else:
                self._note(label, more)
            texts = tuple(dict.fromkeys(cell.source for cell in written))
            return Answer(texts, _code(above), _code(below))
        if not all(cell.code for cell in written):
            self.flags.append(f"The answer to `{label}` is not in a code cell. It was run as code.")
        if not exercise.check:
            self._note(label, above + below)
        sources = [cell.source if cell.code else _unfenced(cell.source) for cell in written]
        return self._arranged(label, _code(above), sources, _code(below))

    def _unmarked(self, label: str, cells: list[Cell]) -> Answer:
        """The answer among cells that all lie under the exercise, perhaps with its starter."""
        blank = [cell.source for cell in cells if self.is_blank(label, cell.source)]
        cells = [cell for cell in cells if not self.is_blank(label, cell.source)]
        if self.layout.exercises[label].question:
            texts = [cell for cell in cells if not cell.code]
            return Answer(
                tuple(c.source for c in texts or cells) or tuple(blank[:1]), after=_code(cells) * bool(texts)
            )
        names = self.layout.names[label]
        cells = self._as_code([label], cells)
        sources = list(_code(cells))
        if not sources or not self.layout.exercises[label].check:
            self._note(label, cells)
        if not sources:
            return Answer(tuple(blank[:1]))
        # The starter may hold something that the answer needs, but must not overwrite it.
        starter = tuple(source for source in blank[:1] if code.essence(source, self.language))
        end = len(sources)
        if defining := [
            at for at, source in enumerate(sources) if code.defines(source, self.language) & names
        ]:
            end = defining[-1] + 1
        return self._arranged(label, starter, sources[:end], tuple(sources[end:]))

    def _as_code(self, labels: list[str], cells: list[Cell]) -> list[Cell]:
        """A text cell is code if it makes a name that is asked for, and no code cell does."""
        names = {name for label in labels for name in self.layout.names[label]}
        for source in _code(cells):
            names -= code.changes(source, self.language)
        texts = [None if cell.code or not names else Cell(_unfenced(cell.source)) for cell in cells]
        return [
            text if text and code.changes(text.source, self.language) & names else cell
            for text, cell in zip(texts, cells, strict=True)
        ]

    def _arranged(
        self, label: str, above: tuple[str, ...], cells: list[str], below: tuple[str, ...]
    ) -> Answer:
        """Mend split pieces and run a copy only once. A second version is tried if the first falls short."""
        if not 1 < len(above) + len(cells) + len(below) <= _MOST_PIECES:
            return Answer(tuple(dict.fromkeys(cells)), above, below)
        kept: list[str] = []
        versions: list[str] = []
        for source in cells:
            if kept and self._completes(kept[-1], source) and not self._rivals(label, kept[-1], source):
                kept[-1] = kept[-1].rstrip("\n") + "\n" + source
                continue
            if any(self._holds(earlier, source) for earlier in kept + versions):
                continue
            if kept and self._holds(source, kept[-1]):
                kept[-1] = source
            elif versions or (kept and self._rivals(label, kept[-1], source)):
                versions.append(source)
            else:
                kept.append(source)
        rest = list(below)
        while rest and self._completes(kept[-1], rest[0]) and not self._rivals(label, kept[-1], rest[0]):
            kept[-1] = kept[-1].rstrip("\n") + "\n" + rest.pop(0)
        same = {code.essence(source, self.language) for source in [*kept, self.layout.starter(label)]}
        after = [source for source in rest if code.essence(source, self.language) not in same]
        before = [s for s in above if code.essence(s, self.language) not in same or self.is_blank(label, s)]
        if len(after) + len(before) < len(rest) + len(above):
            self.flags.append(f"A piece or a copy of the answer to `{label}` lay in a cell of its own.")
        return Answer(tuple(kept), tuple(before), (*versions, *after))

    def _completes(self, first: str, second: str) -> bool:
        if not code.is_whole(first, self.language):
            return True
        return bool(re.search(r"(?m)^[ \t]+\S", first)) and code.follows_on(second, self.language)

    def _holds(self, outer: str, inner: str) -> bool:
        whole, part = (
            [code.essence(s, self.language) for s in code.statements(x, self.language)]
            for x in (outer, inner)
        )
        return whole[: len(part)] == part

    def _rivals(self, label: str, first: str, second: str) -> bool:
        both = code.defines(first, self.language) & code.defines(second, self.language)
        return bool(both & self.layout.names[label]) and alike(first, second)

    def _note(self, label: str, cells: list[Cell]) -> None:
        if text := "\n".join(cell.source for cell in cells if not cell.code):
            self.flags.append(f"Text beside `{label}` was not graded: {quote(text)}.")


def _code(cells: list[Cell]) -> tuple[str, ...]:
    return tuple(cell.source for cell in cells if cell.code)


def _unfenced(text: str) -> str:
    fenced = re.findall(r"(?ms)^```[^\n]*\n(.*?)\n?(?:^```|\Z)", text)
    return textwrap.dedent("\n".join(fenced) or text)
