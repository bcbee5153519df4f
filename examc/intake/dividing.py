"""Sharing code among exercises when nothing marks where one answer ends and the next begins."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from examc.intake import code
from examc.intake.layout import Layout
from examc.model.submission import Answer


class Script:
    """Cells as a row of statements, with the exercises that each statement defines a name for."""

    def __init__(self, layout: Layout, labels: Sequence[str], cells: Sequence[str]) -> None:
        self.layout, self.labels, self.cells, self.language = layout, labels, cells, layout.language
        pieces = [
            (at, text) for at, cell in enumerate(cells) for text in code.statements(cell, self.language)
        ]
        self.homes, self.texts = [at for at, _ in pieces], [text for _, text in pieces]
        self.given = [code.essence(text, self.language) in layout.locked_statements for text in self.texts]
        self.defined = [code.defines(text, self.language) for text in self.texts]
        self.altered = [code.alters(text, self.language) for text in self.texts]
        self.words = [code.words(text, self.language) for text in self.texts]
        self.read = [code.words(re.split("<-|=", text, maxsplit=1)[-1], self.language) for text in self.texts]
        self.own = {label: self._defining(label) for label in labels}
        self._share_reused_names()
        self.starts = {own[0] for own in self.own.values() if own}

    def answers(self) -> dict[str, Answer]:
        mentioned = set().union(*self.words)
        # An exercise whose names appear nowhere can't have been answered.
        labels = [x for x in self.labels if not self.layout.names[x] or self.layout.names[x] & mentioned]
        if self._cell_each():
            return {label: Answer((cell,)) for label, cell in zip(self.labels, self.cells, strict=True)}
        spans = [self.own[label] for label in labels]
        in_order = all(spans) and all(a[-1] < b[0] for a, b in pairwise(spans))
        if in_order and not any(self.layout.exercises[label].options.isolated for label in labels):
            return self._in_turn(labels)
        return {label: self._from_the_top(label) for label in labels}

    def piece(self, label: str) -> tuple[str, ...]:
        """The statements that make one exercise's names, with those above them that they draw on."""
        if not (own := self.own[label]):
            return ()
        chosen, needed, made = [], set(self.layout.names[label]), set().union(*self.defined)
        for at in range(self._end(label, len(self.texts)) - 1, -1, -1):
            changes = self.defined[at] & needed or (not self.defined[at] and self.words[at] & needed)
            if not self.given[at] and (at in own or changes or code.is_import(self.texts[at], self.language)):
                chosen.append(at)
                needed |= self.words[at] & made
        return self._joined(chosen[::-1])

    def _defining(self, label: str) -> list[int]:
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
            if len(sharers) == len(own):
                self.own.update({label: [at] for label, at in zip(sharers, own, strict=True)})

    def _cell_each(self) -> bool:
        return len(self.cells) == len(self.labels) and all(
            {self.homes[at] for at in self.own[label]} == {cell} or not self.layout.names[label]
            for cell, label in enumerate(self.labels)
        )

    def _end(self, label: str, limit: int) -> int:
        """Just past the last statement that goes on working on the answer, such as `totals.sort()`."""
        names, end = self.layout.names[label], self.own[label][-1] + 1
        for at in range(end, limit):
            if self.defined[at] & names and not self.given[at]:
                break
            looping = self.texts[at].count("\n ") > 0 and "def" not in self.words[at]
            if self.words[at] & names and at not in self.starts and (looping or not self.defined[at]):
                end = at + 1
        return end

    def _in_turn(self, labels: list[str]) -> dict[str, Answer]:
        """Each statement runs once. Copies of locked code are left out, as the bundle's run instead."""
        answers, start = {}, 0
        for label, following in zip(labels, [*labels[1:], ""], strict=False):
            end = self._end(label, self.own[following][0] if following else len(self.texts))
            mine = [at for at in range(start, end) if not self.given[at]]
            rest = [at for at in range(end, len(self.texts)) if not self.given[at] and not following]
            answers[label], start = Answer(self._joined(mine), after=self._joined(rest)), end
        return answers

    def _from_the_top(self, label: str) -> Answer:
        """The script starts afresh for each exercise, so no order of definitions can cost a mark."""
        everything = range(len(self.texts))
        if not (own := self.own[label]):
            return Answer(self._joined(everything), before=self._afresh(label))
        end = self._end(label, len(self.texts))
        others = [at for x, ats in self.own.items() for at in ats if at < own[0] and x != label]
        start = 0 if self.layout.exercises[label].options.isolated else max(others, default=-1) + 1
        # What lies below matters only if the answer draws on it, as a function may on a later one.
        used = set().union(*self.words[start:end]) - self.layout.names[label]
        end = max(
            [end, *(at + 1 for at in everything[end:] if self.defined[at] & used and self._is_function(at))]
        )
        return Answer(
            self._joined(everything[start:end]), before=self._afresh(label) + self._joined(everything[:start])
        )

    def _afresh(self, label: str) -> tuple[str, ...]:
        """The locked code that makes whatever the script alters in place, or `n += 1` would add up."""
        names = set().union(*self.altered, *(d & w for d, w in zip(self.defined, self.read, strict=True)))
        slots = self.layout.slots[: self.layout.answer[label]]
        locked = (cell.source for cell in slots if cell.role in ("given", "setup"))
        return tuple(source for source in locked if code.defines(source, self.language) & names)

    def _is_function(self, at: int) -> bool:
        return bool(self.words[at] & {"def", "class", "function", "define", "lambda"})

    def _joined(self, chosen: Sequence[int]) -> tuple[str, ...]:
        """Cells again. Each answer starts a new one, so that an error above it doesn't stop it running."""
        ordered = sorted(self.starts)
        cells = groupby(chosen, key=lambda at: (self.homes[at], sum(start <= at for start in ordered)))
        joined = ("".join(self.texts[at] for at in group).strip("\n") for _, group in cells)
        return tuple(cell for cell in joined if cell.strip())
