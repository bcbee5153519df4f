"""Answers that were typed under another exercise, or at the top or foot of the notebook."""

import re

from msgspec.structs import replace

from examc.intake import code
from examc.intake.answers import Answers
from examc.intake.dividing import Script
from examc.intake.locked import quote


def search_elsewhere(answers: Answers) -> None:
    layout = answers.layout
    lacking = [label for label in layout.exercises if _lacks_its_names(answers, label)]
    as_typed = dict(answers.found)
    for label in lacking:
        names = layout.names[label]
        places = [(cells, cells) for cells in answers.added.values()]
        for other, theirs in as_typed.items():
            if other != label and not names & layout.names[other] and not _uses(answers, other, label):
                # A later answer may have its own use for the name, unless the two were swapped or merged.
                earlier = layout.answer[other] < layout.answer[label]
                lends = earlier or other in lacking or not as_typed[label].cells
                if not lends and _beside_the_answer(answers, other, names):
                    answers.flags.append(
                        f"The answer to `{other}` may hold one to `{label}`, which got no credit."
                    )
                spare = [*theirs.before, *theirs.cells[1:], *theirs.after]
                places.append(([*theirs.before, *theirs.cells[not lends :], *theirs.after], spare))
        for cells, spare in places:
            defined = any(code.defines(cell, layout.language) & names for cell in cells)
            if not defined and not any(code.changes(cell, layout.language) & names for cell in spare):
                continue
            if piece := Script(layout, [label], cells if defined else spare).piece(label):
                if not defined:  # Run in both places, `n += 1` would add up.
                    _remove(answers, piece)
                answer = answers.found[label]
                answers.found[label] = replace(answer, before=answer.before + answer.cells, cells=piece)
                answers.flags.append(f"The answer to `{label}` was found elsewhere: {quote(piece[-1])}.")
                break


def _beside_the_answer(answers: Answers, other: str, names: frozenset[str]) -> bool:
    """Whether the names are made in another answer's cell, but play no part in that answer."""
    layout, cells = answers.layout, answers.found[other].cells
    if not any(code.defines(cell, layout.language) & names for cell in cells):
        return False
    own = Script(layout, [other], cells).piece(other)
    return bool(own) and not any(code.words(cell, layout.language) & names for cell in own)


def _uses(answers: Answers, other: str, label: str) -> bool:
    """Whether another exercise has its own claim to this one's names, as when both ask for an `f`."""
    exercise, names = answers.layout.exercises[other], answers.layout.names[label]
    models = (chunk.source for chunk in (exercise.starter, exercise.solution) if chunk)
    if any(names & code.defines(source, answers.language) for source in models):
        return True
    check = exercise.check
    mentions = bool(check and names & code.words(check.source, check.language, quoted=True))
    return mentions and bool(answers.found[label].cells)


def _lacks_its_names(answers: Answers, label: str) -> bool:
    """Trying a name out, as in `print(total)`, doesn't count as having it."""
    names, answer, language = answers.layout.names[label], answers.found[label], answers.language
    written = (s for s in (*answer.cells, *answer.before, *answer.after) if not answers.is_blank(label, s))
    trials = (re.sub(r"(?m)^\w+\(.*\)$", "", source) for source in written)
    return bool(names) and not any(names & code.words(source, language) for source in trials)


def _remove(answers: Answers, piece: tuple[str, ...]) -> None:
    def without(cells: tuple[str, ...] | list[str]) -> tuple[str, ...]:
        return tuple(cell for cell in cells if cell.strip("\n") not in piece)

    for cells in answers.added.values():
        cells[:] = without(cells)
    for label, answer in answers.found.items():
        kept = answer.cells[:1] + without(answer.cells[1:])
        answers.found[label] = replace(
            answer, cells=kept, before=without(answer.before), after=without(answer.after)
        )
