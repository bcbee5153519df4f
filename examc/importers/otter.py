"""otter-assign's source notebooks: blocks of cells, or the older questions set out in a Markdown fence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from msgspec.structs import replace

from examc.importers.checks import Test
from examc.importers.draft import Draft
from examc.importers.otter_cells import read_test, settings, split
from examc.importers.source import Cell, Source
from examc.intake import code

_MARKERS = [
    f"{word} {block}" for word in ("BEGIN", "END") for block in ("QUESTION", "PROMPT", "SOLUTION", "TESTS")
]
_OLD = re.compile(r"(?ms)^[ \t]*```[^\n]*\n\s*BEGIN (QUESTION|ASSIGNMENT)[ \t]*$(.*?)^[ \t]*```")
_OLD_TEST = re.compile(r"(?i)\s*(#+\s*(hid+en\s*)?tests?\s*#*\s*(\n|$)|.{0,8}# ?BEGIN TEST CONFIG)")
_OLD_SOLUTION = re.compile(r"(?i)\s*(\*\*|__|<strong>|<b>) *solution:? *(\*\*|__|</strong>|</b>):?")
_OWN_CALLS = re.compile(r"(?m)^(import otter\b|from otter\b|\w+ *= *otter\.Notebook\(|grader\.\w+\()")


@dataclass
class _Question:
    """Each cell with the block that it lies in."""

    opening: Cell
    config: dict[str, Any]
    cells: list[tuple[str, Cell]] = field(default_factory=list)


def wrote(source: Source) -> bool:
    return any(_marker(cell)[0] == "BEGIN QUESTION" or _OLD.search(cell.text) for cell in source.cells)


def convert(source: Source) -> Draft:
    draft = Draft("otter", source.language, source.kernel)
    cells = [cell for cell in source.cells if not _ignored(cell, draft)]
    question, block = None, ""
    for cell in _modernised(cells):
        marker, rest = _marker(cell)
        if marker == "ASSIGNMENT CONFIG":
            _configure(settings(rest, cell, draft), cell, source, draft)
        elif marker == "BEGIN QUESTION" and not question:
            question = _Question(cell, settings(rest, cell, draft))
        elif marker == "END QUESTION" and question and not block:
            _question(question, draft)
            question = None
        elif marker in _MARKERS[1:4] and question and not block:
            block = marker.removeprefix("BEGIN ")
        elif marker == f"END {block}":
            block = ""
        elif marker:
            expected = f"`# END {block or 'QUESTION'}`" if question else "`# BEGIN QUESTION`"
            fix = f"Check its spelling, that it is a raw cell, and that no {expected} is missing above it."
            draft.problems.add(cell.place, "This marker is damaged or out of turn.", fix)
            return draft
        elif question:
            question.cells.append((block, cell))
        else:
            _outside(cell, "", draft)
    if question:
        draft.problems.add(question.opening.place, "This question is never ended.", "Add `# END QUESTION`.")
    return draft


def _marker(cell: Cell) -> tuple[str, str]:
    """The marker that a cell is, and the settings below it. `?` is a near miss."""
    fenced = re.fullmatch(r"(?s)\s*```otter\s*\n(.*?)```\s*", cell.text) if cell.kind == "markdown" else None
    first, _, rest = (fenced[1] if fenced else cell.text).strip().partition("\n")
    words, known = " ".join(first.upper().strip("# ").split()), [*_MARKERS, "ASSIGNMENT CONFIG"]
    if cell.kind == "raw" or fenced:
        return words if words in known else "?" * bool(get_close_matches(words, known, cutoff=0.75)), rest
    # A marker whose cell was retyped. In a code cell with more lines, it marks lines and not cells.
    return words * (
        words in known and first.isupper() and (not rest or cell.kind != "code" or "QUESTION" in words)
    ), rest


def _ignored(cell: Cell, draft: Draft) -> bool:
    ignored = bool(re.match(r"(?i)#+\s*ignore\s*#*\s*(\n|$)", cell.text))
    if ignored:
        draft.note(cell.place, "This cell is marked IGNORE, and was left out.")
    return ignored


def _modernised(cells: list[Cell]) -> Iterator[Cell]:
    """The old format as blocks: a question's cell, its answer, perhaps a written solution, then its tests."""
    rest = cells[::-1]
    while rest:
        cell = rest.pop()
        old = _OLD.search(cell.text) if cell.kind == "markdown" else None
        if not old:
            yield cell
            continue

        def block(name: str, inner: list[Cell], cell: Cell = cell) -> list[Cell]:
            return [
                Cell("raw", f"# BEGIN {name}", cell.place),
                *inner,
                Cell("raw", f"# END {name}", cell.place),
            ]

        opening = "ASSIGNMENT CONFIG" if old[1] == "ASSIGNMENT" else "BEGIN QUESTION"
        yield Cell("raw", f"# {opening}\n{old[2]}", cell.place)
        yield replace(cell, text=(cell.text[: old.start()] + cell.text[old.end() :]).strip())
        if old[1] == "ASSIGNMENT":
            continue
        answer, tests = [], []
        if rest and not _OLD_TEST.match(rest[-1].text) and not _OLD.search(rest[-1].text):
            answer.append(rest.pop())
        if rest and rest[-1].kind == "markdown" and _OLD_SOLUTION.match(rest[-1].text):
            if answer and answer[0].kind == "markdown":
                yield from block("PROMPT", [answer.pop()])
            answer.append(rest.pop())
        while rest and rest[-1].kind == "code" and _OLD_TEST.match(rest[-1].text):
            tests.append(rest.pop())
        yield from [
            *block("SOLUTION", answer),
            *block("TESTS", tests),
            Cell("raw", "# END QUESTION", cell.place),
        ]


def _configure(config: dict[str, Any], cell: Cell, source: Source, draft: Draft) -> None:
    if name := config.pop("config_file", None):
        try:
            shared = (source.path.parent / str(name)).read_text(encoding="utf-8-sig")
            config = settings(shared, cell, draft) | config
        except (OSError, ValueError):
            draft.note(cell.place, f"The config file `{name}` can't be read, so its settings were left out.")
    files = config.pop("files", None) or []
    draft.files.update({str(name): cell.place for name in (files if isinstance(files, list) else [files])})
    generate = config.get("generate")
    if isinstance(generate, dict) and (total := generate.get("points_possible")):
        draft.note(cell.place, f"Marks are no longer scaled to a total of {total}.")
    if config.get("seed") or (isinstance(generate, dict) and generate.get("seed") is not None):
        draft.note(
            cell.place, "examc sets its own seeds.", "Tests that expect otter's random numbers will fail."
        )
    if config:
        draft.note(cell.place, f"These settings were left out: {', '.join(map(str, config))}.")


def _outside(cell: Cell, question: str, draft: Draft) -> None:
    """A cell that isn't a question's answer. It may hide something all the same."""
    if cell.kind != "code":
        if _OLD_SOLUTION.match(cell.text):
            draft.note(cell.place, "This written solution belongs to no question, and was left out.")
        elif re.search(r"(?m)^\W*BEGIN +QUEST", cell.text):
            draft.problems.add(
                cell.place, "This question's marker is damaged.", "Write it as otter's guide does."
            )
        else:
            draft.shown(cell)
        return
    if re.match(r"(?i)\s*(#+\s*hid+en\b[ test#]*\n|.{0,8}# ?BEGIN TEST CONFIG)", cell.text):
        draft.note(cell.place, "This hidden cell or test belongs to no question, and was left out.")
        return
    starter, solution = _versions(cell, draft)
    if "..." in starter and starter != solution:
        draft.exercise(draft.label(f"{question or 'cell'}-{cell.place.cell}"), starter, 0, solution)
        draft.note(
            cell.place, "This cell hides a solution outside a solution block. It is now worth no points."
        )
        return
    if starter != solution:
        draft.note(cell.place, "Lines that otter hides from students were left out of this cell.")
    draft.shown(cell, starter)


def _versions(cell: Cell, draft: Draft) -> tuple[str, str]:
    statements = code.statements(cell.text, draft.language)
    kept = "".join(statement for statement in statements if not _OWN_CALLS.search(statement))
    if kept != cell.text:
        draft.note(cell.place, "Calls to otter were left out.")
    return split(replace(cell, text=kept.strip("\n")), draft)


def _question(question: _Question, draft: Draft) -> None:
    config, place = question.config, question.opening.place
    label = draft.label(str(config.get("name") or f"cell-{place.cell}"))
    tests, points = _tests(question, draft)
    answers = [cell for block, cell in question.cells if block == "SOLUTION" and cell.kind == "code"]
    written = [c for block, c in question.cells if block == "SOLUTION" and c.kind != "code"]
    if not answers and not written:
        blanks = [
            c
            for block, c in question.cells
            if not block and c.kind == "code" and not _OWN_CALLS.match(c.text)
        ]
        answers = [c for c in blanks if re.search(r"\.\.\.|SOLUTION", c.text)] or blanks[-1:] * bool(tests)
    model = "\n\n".join(_OLD_SOLUTION.sub("", cell.text, count=1).strip() for cell in written)
    if config.get("manual") and tests:
        draft.note(
            place, "This question is marked by hand, so its tests were left out, but for the public ones."
        )
    last = (answers or written or [question.opening])[-1]
    for block, cell in question.cells:
        if cell is last and answers:
            _coded(label, answers, model, points, tests, bool(config.get("manual")), draft)
        elif cell is last and not tests:
            draft.essay(label, model, points)
        elif block in ("", "PROMPT") and not any(cell is answer for answer in answers):
            _outside(cell, label, draft)
    if not answers and tests:
        draft.exercise(label, "", points, draft.commented(model) * bool(model), tests)
        draft.note(place, "This question has tests but no code cell, so it was given an empty one.")
    elif not answers and not written:
        draft.essay(label, "", points)


def _coded(
    label: str, cells: list[Cell], model: str, points: float, tests: list[Test], manual: bool, draft: Draft
) -> None:
    starters, solutions = zip(*(_versions(cell, draft) for cell in cells), strict=True)
    starter, solution = "\n\n".join(starters), "\n\n".join(solutions)
    if starter == solution and ("..." in starter or not code.essence(starter, draft.language)):
        solution = ""
        draft.note(cells[0].place, "This question has no solution.")
    elif starter == solution:
        starter = ""
        draft.note(cells[0].place, "Nothing marks the solution in this cell, so students get none of it.")
    if len(cells) > 1:
        draft.note(cells[0].place, f"This question's {len(cells)} answer cells are now one.")
    solution += f"\n\n{draft.commented(model)}" * bool(model)
    options = draft.exercise(label, starter, points, solution, [] if manual else tests)
    if manual:
        draft.link(options, label, "examples", "\n\n".join(test.shown for test in tests))


def _tests(question: _Question, draft: Draft) -> tuple[list[Test], float]:
    """Otter's rule: tests that state no points share what the question has left, which by default is 1."""
    cells = [cell for block, cell in question.cells if block == "TESTS" and cell.text]
    for cell in cells:
        if cell.kind != "code":
            draft.note(cell.place, "This text among the tests was left out.")
    read = [read_test(cell, draft) for cell in cells if cell.kind == "code"]
    tests, stated = [test for test, _ in read], [points for _, points in read]
    total: Any = question.config.get("points")
    if isinstance(total, dict) and "each" in total:
        total = [total["each"]] * len(tests)
    if isinstance(total, list) and len(total) == len(tests):
        stated, total = total, None
    if not all(n is None or (type(n) in (int, float) and 0 <= n < 1e6) for n in [total, *stated]):
        fix = "Give a number, or a list with one for each test."
        draft.problems.add(question.opening.place, "This question's points can't be read.", fix)
        return [], 0
    fixed = sum(points for points in stated if points is not None)
    if total is None:
        total = fixed or 1
    if fixed > total:
        draft.problems.add(
            question.opening.place, "The tests' points exceed the question's.", "Raise `points`."
        )
    for test, points in zip(tests, stated, strict=True):
        test.points = (total - fixed) / stated.count(None) if points is None else points
    if question.config.get("manual") or not tests:
        return tests, total
    return tests, round(sum(test.points for test in tests), 6)
