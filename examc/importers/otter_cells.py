"""What otter writes within a cell: solution markers, and tests whose expected values are saved outputs."""

import ast
import re
from collections.abc import Iterator
from typing import Any

import yaml

from examc.document.blocks import Problems
from examc.document.inplace import split_solution
from examc.importers.checks import Test, indented, parsed, same_as_solution
from examc.importers.draft import Draft
from examc.importers.source import Cell
from examc.intake import code
from examc.model.problems import Place

_QUOTES = r"""(?:\"\"\"|'''|(?:\. *= *)?["'])"""
_BLOCK = re.compile(
    rf"(?i)([ \t]*)(?:{_QUOTES};?[ \t]*)?#+ ?(BEGIN|END) (SOLUTION|PROMPT|IGNORE)( NO PROMPT)?[ \t#]*"
)
_SUFFIX = re.compile(r"(.*?)# ?(SOLUTION(?: NO PROMPT)?|SEED)[ \t]*")
_NEAR_SUFFIX = re.compile(r"(?i)[^#]*[^#\s][ \t]*#+[ \t]*so?l[utions]{3,7}(?:\W+no\W*prompt)?\W*")
_ASSIGNS = re.compile(r"[ \t]*[\w, \t.\[\]()'\"*]+?(?::[^=]+)? ?(?:=(?!=)|<-) ?")
_CONFIG = re.compile(
    rf"(?is)\A{_QUOTES}\s*# ?BEGIN TEST CONFIG[^\n]*\n(.*?){_QUOTES};?\s*# ?END TEST CONFIG[^\n]*"
)
_TRUTHS = (ast.Compare, ast.BoolOp, ast.UnaryOp)


def settings(text: str, cell: Cell, draft: Draft) -> dict[str, Any]:
    try:
        found = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        found = getattr(error, "problem", error)
    if isinstance(found, dict):
        return found
    draft.problems.add(cell.place, f"These settings can't be read: {found}.", "Write `name: value` lines.")
    return {}


def split(cell: Cell, draft: Draft) -> tuple[str, str]:
    """A code cell as students get it, and as the instructor wrote it."""
    starter: list[str] = []
    solution: list[str] = []
    within = ""
    for number, line in enumerate(cell.text.split("\n"), 1):
        block, suffix = _BLOCK.fullmatch(line), _SUFFIX.fullmatch(line)
        if block and block[2].upper() == "BEGIN" and not within:
            within = block[3].upper()
            starter += [f"{block[1]}..."] * (within == "SOLUTION" and not block[4])
        elif block and block[2].upper() == "END" and within == block[3].upper():
            within = ""
        elif block or (not within and not suffix and _damaged(line)):
            fix = "Write it as otter's guide does, or reword the comment."
            draft.problems.add(
                cell.place.below(number), "This solution marker is damaged or out of turn.", fix
            )
            return "", ""
        elif within:
            {"SOLUTION": solution, "PROMPT": starter}.get(within, []).append(line)
        elif suffix:
            _hide(suffix, starter, solution, cell, draft)
        else:
            starter.append(line)
            solution.append(line)
    if within:
        draft.problems.add(cell.place, f"`BEGIN {within}` is never ended.", f"Add `# END {within}`.")
    return "\n".join(starter), "\n".join(solution)


def _hide(suffix: re.Match[str], starter: list[str], solution: list[str], cell: Cell, draft: Draft) -> None:
    line = suffix[1].rstrip()
    solution.append(line)
    if not code.is_whole(line, draft.language) and suffix[2] == "SOLUTION" and not line.endswith(":"):
        draft.note(
            cell.place, "`# SOLUTION` hides one line of a longer statement.", "Check what students see."
        )
    if suffix[2] == "SOLUTION":
        target = _ASSIGNS.match(line)
        whole = target and code.is_whole(target[0] + "1", draft.language)
        starter.append((target[0] if target and whole else line[: len(line) - len(line.lstrip())]) + "...")


def _damaged(line: str) -> bool:
    faults = Problems()
    split_solution(line, Place(""), "", faults)
    return bool(
        faults or _NEAR_SUFFIX.fullmatch(line[-200:]) or re.search(r"#.*(SOLUTION|(BEGIN|END) PROM)", line)
    )


def read_test(cell: Cell, draft: Draft) -> tuple[Test, float | None]:
    """A test, and its points if it states them."""
    first, _, rest = cell.text.partition("\n")
    hidden = bool(re.match(r"(?i)\s*#.*\bhid+en\b", first))
    text = rest if hidden or re.fullmatch(r"(?i)\s*#+\s*test\s*#*\s*", first) else cell.text
    config: dict[str, Any] = {}
    if found := _CONFIG.match(text):
        config, text = settings(found[1], cell, draft), text[found.end() :]
    if re.search(r"(?i)(BEGIN|END)\W*TEST\W*CONFIG", text):
        draft.problems.add(
            cell.place, "This test's config is damaged.", "Open and close it as otter's guide does."
        )
    if config.get("success_message"):
        draft.note(cell.place, "This test's success message was left out.")
    test = Test(re.sub(r"(?m)[ \t]*# ?SEED[ \t]*$", "", text).strip("\n"), 0, cell.place)
    if draft.language == "python":
        _as_asserts(test, cell, draft)
        if message := config.get("failure_message"):
            test.source = _with_message(test.source, str(message).strip())
    if not config.get("hidden", hidden) and not test.compares:
        test.shown = test.source
    return test, config.get("points")


def _as_asserts(test: Test, cell: Cell, draft: Draft) -> None:
    tree = parsed(test.source)
    if not tree or not tree.body:
        return
    first, last = tree.body[0], tree.body[-1]
    if isinstance(first, ast.FunctionDef) and len(tree.body) == 1:
        # Otter calls it with the student's variables of the same names.
        names = ("globals()" if argument.arg == "env" else argument.arg for argument in first.args.args)
        test.source += f"\n{first.name}({', '.join(names)})"
        return
    printed = "".join(
        "".join(o.text) for o in cell.outputs if o.output_type == "stream" and o.name != "stderr"
    )
    result = "".join(
        "".join(o.data.get("text/plain", "")) for o in cell.outputs if o.output_type == "execute_result"
    )
    if any(output.output_type == "error" for output in cell.outputs):
        draft.note(cell.place, "This test's saved output is an error.")
    if isinstance(last, ast.Expr) and (result or not isinstance(first, ast.FunctionDef)):
        value = last.value
        expression, lines = ast.unparse(value), test.source.split("\n")
        head = [*lines[: last.lineno - 1], lines[last.lineno - 1].encode()[: last.col_offset].decode()]
        if isinstance(value, ast.Compare) and result[:1] in tuple("'\"0123456789"):
            cause = "This test was changed after it last ran: no comparison gives its saved output."
            draft.note(cell.place, cause, "It must now be true.")
            result = "True"
        if result in ("True", "np.True_") or (not result and isinstance(value, _TRUTHS)):
            plain = isinstance(value, ast.Compare) or expression.startswith(
                ("isinstance(", "all(", "np.", "not ")
            )
            ending = f"assert {expression}" if plain else f"assert repr({expression}) in ('True', 'np.True_')"
        elif result:
            ending = (
                f"assert repr({f'({expression})' * isinstance(value, ast.Tuple) or expression}) == {result!r}"
            )
        elif isinstance(value, ast.Call) and (
            printed or cell.ran or re.search("assert|test|check", expression)
        ):
            ending = expression
        else:
            ending, test.compares = same_as_solution(expression), True
        if not result and ending != expression:
            meaning = "match the solution's" if test.compares else "be true"
            draft.note(cell.place, f"This test has no saved output, so its last value must now {meaning}.")
        test.source = "\n".join(head) + ending
    if printed:
        test.source = "\n".join(_capturing(test.source, printed))


def _capturing(source: str, printed: str) -> Iterator[str]:
    yield "import contextlib, io"
    yield "with contextlib.redirect_stdout(io.StringIO()) as _printed:"
    yield indented(source)
    yield f"assert _printed.getvalue().rstrip() == {printed.rstrip()!r}"


def _with_message(source: str, message: str) -> str:
    tree, lines = parsed(source), source.split("\n")
    asserts = (
        [node for node in ast.walk(tree) if isinstance(node, ast.Assert) and not node.msg] if tree else []
    )
    for node in sorted(asserts, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        assert node.end_lineno
        line = lines[node.end_lineno - 1].encode()
        lines[node.end_lineno - 1] = (
            f"{line[: node.end_col_offset].decode()}, {message!r}{line[node.end_col_offset :].decode()}"
        )
    return "\n".join(lines)
