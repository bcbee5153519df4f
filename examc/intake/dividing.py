"""Sharing code among exercises when nothing marks where one answer ends and the next begins."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from examc.intake import code
from examc.intake.layout import Layout
from examc.model.submission import Answer

_LOADS = re.compile(r"(?m)import \*|^%run |^(source|load)\(|^\((require|load|include) \"")


class Script:
    """Cells as a row of statements. `own` holds those that make each exercise's names."""

    def __init__(self, layout: Layout, labels: Sequence[str], cells: Sequence[str]) -> None:
        self.layout, self.labels, self.cells = layout, labels, cells
        self.language = language = layout.language
        pieces = [(at, text) for at, cell in enumerate(cells) for text in code.statements(cell, language)]
        self.homes, self.texts = [at for at, _ in pieces], [text for _, text in pieces]
        self.given = [code.essence(text, language) in layout.locked_statements for text in self.texts]
        self.defined = [code.defines(text, language) for text in self.texts]
        self.altered = [code.alters(text, language) for text in self.texts]
        self.words = [code.words(text, language) for text in self.texts]
        self.first = {name: at for at in reversed(range(len(pieces))) for name in self.defined[at]}
        self.own = {label: self._making(label) for label in labels}
        self._share_reused_names()
        self.starts = sorted({own[0] for own in self.own.values() if own})

    def answers(self) -> dict[str, Answer]:
        if self._cell_each():
            return {label: Answer((cell,)) for label, cell in zip(self.labels, self.cells, strict=True)}
        labels = [label for label in self.labels if self._may_be_answered(label)]
        if all(self.own[x] and not self.layout.exercises[x].options.isolated for x in labels) and all(
            self._end(first) <= self.own[second][0] for first, second in pairwise(labels)
        ):
            return self._in_turn(labels)
        return {label: self._from_the_top(label) for label in labels}

    def piece(self, label: str) -> tuple[str, ...]:
        """The statements that make one exercise's names, with those that they draw on."""
        if not (own := set(self.own[label])):
            return ()
        last = max(own)
        chosen, needed = [], set(self.layout.names[label])
        for at in reversed(range(self._end(label))):
            drawn_on = at > last or (self.defined[at] | self.altered[at]) & needed
            if not self.given[at] and (
                at in own or drawn_on or code.is_import(self.texts[at], self.language)
            ):
                chosen.append(at)
                needed |= self.words[at] & self.first.keys()
        return self._joined(reversed(chosen))

    def _making(self, label: str) -> list[int]:
        names = self.layout.names[label]
        made, altered = (
            [at for at, found in enumerate(kind) if found & names and not self.given[at]]
            for kind in (self.defined, self.altered)
        )
        return made or altered

    def _share_reused_names(self) -> None:
        """Two exercises that both ask for `total`, and two statements that define it, pair off."""
        for own in {tuple(own) for own in self.own.values() if len(own) > 1}:
            sharers = [label for label in self.labels if tuple(self.own[label]) == own]
            # `total = total + 1` goes on with an answer, and doesn't begin one.
            read = {
                at: code.words(re.split("<-|=", self.texts[at], maxsplit=1)[-1], self.language) for at in own
            }
            begins = [n for n, at in enumerate(own) if not n or not self.defined[at] & read[at]]
            for cuts in (begins, list(range(len(own)))):
                if len(sharers) == len(cuts) > 1:
                    spans = (list(own[a:b]) for a, b in pairwise([*cuts, len(own)]))
                    self.own.update(zip(sharers, spans, strict=True))

    def _may_be_answered(self, label: str) -> bool:
        if not (names := self.layout.names[label]) or any(names & words for words in self.words):
            return True
        quoted = re.compile(rf"""["']({"|".join(map(re.escape, names))})["']""")
        theirs = (text for text, given in zip(self.texts, self.given, strict=True) if not given)
        return any(_LOADS.search(text) or quoted.search(text) for text in theirs)

    def _cell_each(self) -> bool:
        return len(self.cells) == len(self.labels) and all(
            {self.homes[at] for at in self.own[label]} == {cell} or not self.layout.names[label]
            for cell, label in enumerate(self.labels)
        )

    def _following(self, label: str) -> int:
        """Where the next answer in the script begins."""
        at = bisect_right(self.starts, self.own[label][-1])
        return self.starts[at] if at < len(self.starts) else len(self.texts)

    def _end(self, label: str) -> int:
        """Just past what goes on changing the answer, and past the helpers below that its functions use."""
        names, own = self.layout.names[label], self.own[label]
        end = 1 + max(
            [own[-1], *(at for at in range(own[-1], self._following(label)) if self.altered[at] & names)]
        )
        seen, waiting = set(own), list(own)
        while waiting:
            at = waiting.pop()
            used = {self.first[name] for name in self.words[at] if name in self.first}
            is_function = self.words[at] & {"def", "class", "function", "define", "lambda"}
            # A function's parameters and locals aren't the globals of the same names.
            local = code.locals_of(self.texts[at], self.language) if is_function else set()
            for other in used - seen:
                if other < at or (is_function and self.defined[other] & self.words[at] - local):
                    seen.add(other)
                    waiting.append(other)
        return max(end, max(seen) + 1)

    def _trials(self, label: str, start: int) -> range:
        """The statements below an answer that print it or try it out. They count only if they help."""
        below = range(start, self._following(label))
        using = [at for at in below if self.words[at] & self.layout.names[label] and not self.defined[at]]
        return range(start, max(using, default=start - 1) + 1)

    def _in_turn(self, labels: list[str]) -> dict[str, Answer]:
        """Each statement runs once. Copies of locked code are left out, as the bundle's run instead."""
        answers, start = {}, 0
        for label in labels:
            end = self._end(label)
            below = range(end, len(self.texts)) if label == labels[-1] else self._trials(label, end)
            cells, after = (
                self._joined(at for at in part if not self.given[at]) for part in (range(start, end), below)
            )
            answers[label], start = Answer(cells, after=after), below.stop
        return answers

    def _from_the_top(self, label: str) -> Answer:
        """The script starts afresh for each exercise, so no order of definitions can cost a mark."""
        if not (own := self.own[label]):
            # A main block often asks for input, so it counts only if it helps.
            end = next((at for at, w in enumerate(self.words) if at and "__name__" in w), len(self.texts))
            main = self._joined(range(end, len(self.texts)))
            return Answer(self._joined(range(end)), self._afresh(label), main)
        end = self._end(label)
        below = self._trials(label, end)
        if self.layout.exercises[label].options.isolated:
            return Answer(self._joined(range(below.stop)))
        ends = (self._end(other) for other, ats in self.own.items() if ats and ats[0] < own[0])
        start = max((min(at, own[0]) for at in ends), default=0)
        before = self._afresh(label) + self._joined(range(start))
        return Answer(self._joined(range(start, end)), before, self._joined(below))

    def _afresh(self, label: str) -> tuple[str, ...]:
        """The locked code that makes whatever the script changes, or `n += 1` would add up."""
        names = set().union(*self.altered, self.first)
        slots = self.layout.slots[: self.layout.answer[label]]
        locked = (cell.source for cell in slots if cell.role in ("given", "setup"))
        return tuple(source for source in locked if code.defines(source, self.language) & names)

    def _joined(self, chosen: Iterable[int]) -> tuple[str, ...]:
        """Cells again. Each answer starts a new one, so that an error above it doesn't stop it running."""
        cells = groupby(chosen, key=lambda at: (self.homes[at], bisect_right(self.starts, at)))
        joined = ("".join(self.texts[at] for at in group).strip("\n") for _, group in cells)
        return tuple(cell for cell in joined if cell.strip())
