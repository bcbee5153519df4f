"""nbgrader's source notebooks. An answer keeps its `grade_id`, by which released notebooks are matched."""

import ast
import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from examc.document import slips
from examc.document.inplace import split_solution
from examc.importers.checks import Test, parsed, same_as_solution
from examc.importers.draft import Draft
from examc.importers.source import Cell, Source
from examc.intake import code
from examc.intake.layout import BY_HAND
from examc.model.languages import facts_of

_SOLUTION, _HIDDEN, _SCHEME = "SOLUTION", "HIDDEN TESTS", "MARK SCHEME"


@dataclass
class _Answer:
    cell: Cell
    tests: list[Test] = field(default_factory=list)


def wrote(source: Source) -> bool:
    return any(_marks(cell).get(key) for cell in source.cells for key in ("solution", "grade", "task"))


def convert(source: Source) -> Draft:
    draft = Draft("nbgrader", source.language, source.kernel)
    if any("checksum" in _marks(c) for c in source.cells) and not any(
        "BEGIN " in c.text for c in source.cells
    ):
        cause = "This looks like a released notebook, which has lost its solutions and hidden tests."
        draft.problems.add(source.cells[0].place, cause, "Import the one under `source/`.")
    answers = _with_tests(source.cells, draft)
    for cell in source.cells:
        marks = _marks(cell)
        if marks.get("solution") or marks.get("task"):
            _exercise(cell, answers.get(cell.place.cell, _Answer(cell)).tests, draft)
        elif not _is_test(cell):
            shown, scheme = _cut(cell, cell.text, _SCHEME, draft)
            if scheme:
                draft.note(cell.place, "This mark scheme belongs to no marked cell, and was left out.")
            draft.shown(cell, shown)
    return draft


def _marks(cell: Cell) -> dict[str, Any]:
    marks = cell.metadata.get("nbgrader")
    return marks if isinstance(marks, dict) else {}


def _is_test(cell: Cell) -> bool:
    return bool(_marks(cell).get("grade")) and not _marks(cell).get("solution") and cell.kind == "code"


def _points(cell: Cell, draft: Draft) -> float:
    marks = _marks(cell)
    try:
        points = float(marks.get("points") or 0) if marks.get("grade") or marks.get("task") else 0
    except (TypeError, ValueError):
        points = -1
    if not 0 <= points < 1e6:
        draft.problems.add(cell.place, f"This cell's points are {marks['points']!r}.", "Give a number.")
    return points


def _with_tests(cells: list[Cell], draft: Draft) -> dict[int, _Answer]:
    """The code answers by cell number, each with the tests that judge it."""
    answers = {c.place.cell: _Answer(c) for c in cells if _marks(c).get("solution") and c.kind == "code"}
    copied: set[int] = set()
    for cell in filter(_is_test, cells):
        test, above = _test(cell, draft), [a for number, a in answers.items() if number < cell.place.cell]
        if not above:
            draft.note(
                cell.place,
                f"No code answer comes before this test ({test.points:g} points).",
                "It was left out.",
            )
            draft.shown(cell, test.shown)
            continue
        needed = code.words(test.source, draft.language)
        owner = _owner(above, needed, draft.language)
        # A check runs straight after its answer, so it brings along the given code between them that it uses.
        for given in reversed(cells[owner.cell.place.cell : cell.place.cell - 1]):
            plain = given.kind == "code" and not _is_test(given) and given.place.cell not in answers
            if plain and given.place.cell not in copied and _makes(given.text, draft.language) & needed:
                copied.add(given.place.cell)
                needed |= code.words(given.text, draft.language)
                test.source = f"{given.text}\n{test.source}"
                test.shown = test.shown and f"{given.text}\n{test.shown}"
                draft.note(given.place, "The test below needs this cell, so it also runs in that check.")
        owner.tests.append(test)
    return answers


def _owner(above: list[_Answer], needed: set[str], language: str) -> _Answer:
    """The nearest answer, unless the test has no use for it and is about an earlier one of the same group."""
    passed: set[str] = set()
    for answer in reversed(above):
        made = _makes(answer.cell.text, language)
        if made & needed:
            return above[-1] if passed & code.words(answer.cell.text, language) else answer
        if not made:
            break
        passed |= made
    return above[-1]


def _makes(source: str, language: str) -> set[str]:
    imports = "\n".join(s for s in code.statements(source, language) if code.is_import(s, language))
    return code.changes(source, language) | code.words(imports, language) - {"import", "from", "as"}


def _test(cell: Cell, draft: Draft) -> Test:
    text = _cut(cell, cell.text, _SCHEME, draft)[0]
    shown = _cut(cell, text, _HIDDEN, draft)[0]
    slips.markers(shown, cell.place.below(1), draft.problems)
    source = re.sub(rf"(?m)^.*(BEGIN|END) {_HIDDEN}.*\n?", "", text)
    generated = re.compile(r"(?m)^([ \t]*)#+ *(?:HASHED )?AUTOTEST (.*)$")
    source, count = generated.subn(
        lambda m: "\n".join(m[1] + same_as_solution(e.strip()) for e in m[2].split(";") if e.strip()), source
    )
    if count:
        draft.note(cell.place, "AUTOTEST lines now compare with the solution when grading, and aren't shown.")
    shown = generated.sub("", shown)
    test = Test(
        source,
        _points(cell, draft),
        cell.place,
        shown * bool(code.essence(shown, draft.language)),
        bool(count),
    )
    if draft.language == "python" and test.points:
        _partial_credit(test, draft)
    return test


def _partial_credit(test: Test, draft: Draft) -> None:
    """nbgrader reads a number that ends a test cell as its score. Ignored, a 0 would earn full marks."""
    tree = parsed(test.source)
    if not tree or not tree.body or not isinstance(last := tree.body[-1], ast.Expr):
        return
    value = last.value
    if isinstance(value, ast.Call):
        returning = {
            node.name
            for node in tree.body
            if isinstance(node, ast.FunctionDef)
            and any(isinstance(n, ast.Return) and n.value for n in ast.walk(node))
        }
        if ast.unparse(value.func) not in {"sum", "min", "max", "round", "float", "int", "len", *returning}:
            return
    elif isinstance(value, ast.Compare | ast.Tuple) or isinstance(getattr(value, "value", 0), str):
        return
    lines = test.source.split("\n")[: last.lineno - 1]
    lines.append(f"_score = {ast.unparse(value)}")
    lines.append(f"assert type(_score) not in (int, float) or _score >= {test.points:g}")
    test.source = "\n".join(lines)
    cause = "This test may end in a score. It now passes only on its full points, with no partial credit."
    draft.note(test.place, cause, "Write an assert for each part.")


def _exercise(cell: Cell, tests: list[Test], draft: Draft) -> None:
    marks, points = _marks(cell), _points(cell, draft)
    wanted = str(marks.get("grade_id") or f"cell-{cell.place.cell}")
    if (label := draft.label(wanted)) != wanted:
        draft.note(cell.place, f"The id `{wanted}` is taken or isn't allowed, so this is now `{label}`.")
    text, scheme = _cut(cell, cell.text, _SCHEME, draft)
    scheme = scheme and f"Mark scheme:\n\n{scheme}"
    if not marks.get("solution"):
        draft.shown(cell, text)
        draft.essay(label, scheme, points)
        draft.note(cell.place, "This task is now a question with an answer cell below it.")
        return
    mark = "###" if cell.kind != "code" or facts_of(draft.language).comment == "#" else ";;;"
    text = re.sub(rf"(?m)^([ \t]*).*?(BEGIN|END) {_SOLUTION}.*$", rf"\1{mark} \2 {_SOLUTION}", text)
    starter, solution = split_solution(text, cell.place.below(1), "", draft.problems)
    if solution is None:  # nbgrader then clears the whole cell.
        starter, solution, text = "", text, f"{mark} BEGIN {_SOLUTION}\n{text}\n{mark} END {_SOLUTION}"
    slips.markers(starter, cell.place.below(1), draft.problems)
    if scheme:
        scheme = draft.commented(scheme) if cell.kind == "code" else scheme
        head, end, tail = text.rpartition(f"{mark} END {_SOLUTION}")
        text = f"{head.rstrip()}\n\n{scheme}\n{end}{tail}"
    if cell.kind != "code":
        draft.essay(label, text if starter.strip() else f"{solution}\n\n{scheme}".strip(), points)
        return
    if solution.split() == starter.split() and not scheme:
        text = starter
        draft.note(cell.place, "This answer cell holds no solution.")
    draft.exercise(label, text, sum(test.points for test in tests) if tests else points, tests=tests)
    if tests and points:
        draft.essay(draft.label(label + BY_HAND), scheme, points)
        draft.note(
            cell.place,
            f"This answer is both tested and marked, so `{label}{BY_HAND}` has the marker's points.",
        )


def _cut(cell: Cell, text: str, name: str, draft: Draft) -> tuple[str, str]:
    """The text outside and inside the regions with this name. A damaged marker stops the import."""
    outside: list[str] = []
    inside: list[str] = []
    begun = False
    for number, line in enumerate(text.split("\n"), 1):
        if f"{'END' if begun else 'BEGIN'} {name}" in line:
            begun = not begun
        elif _resembles(line, name):
            fix = f"Write `BEGIN {name}` and then `END {name}`."
            draft.problems.add(cell.place.below(number), "This marker is damaged or out of turn.", fix)
            return "", ""
        else:
            (inside if begun else outside).append(line)
    if begun:
        draft.problems.add(cell.place, f"`BEGIN {name}` is never ended.", f"Add `END {name}`.")
    return "\n".join(outside).strip("\n"), "\n".join(inside).strip("\n")


def _resembles(line: str, name: str) -> bool:
    letters = re.sub("[^A-Z]", "", line.upper())
    markers = [f"{word}{name}".replace(" ", "") for word in ("BEGIN", "START", "END")]
    if f"BEGIN {name}" in line or f"END {name}" in line:
        return True
    close = len(letters) < 24 and any(SequenceMatcher(None, letters, m).ratio() > 0.86 for m in markers)
    return close and letters[:3] != name[:3]
