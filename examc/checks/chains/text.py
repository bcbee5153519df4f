"""Steps on what the student wrote and what it printed."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from examc.checks.chains.calls import check_function
from examc.checks.chains.chain import step
from examc.checks.chains.constructs import authors_code, reopened
from examc.checks.chains.evaluation import code_of, evaluated, valued
from examc.checks.chains.focus import Focus, Message, Side
from examc.checks.syntax import syntax_of
from examc.checks.syntax.python_text import imports, read, trees, without_comments
from examc.model.languages import facts_of
from examc_kernels.python.suite import asserts
from examc_kernels.python.suite.asserts import code
from examc_kernels.python.suite.verdicts import AuthorFault

_CONTEXTS = re.compile(r"(?:, )?ctx=\w+\(\)|, kind='u'")
_NOT_PRINTED = "Your code doesn't print what was asked for."
_NOT_WRITTEN = "Something that was asked for isn't in your code."
_COMMAND = re.compile(r"^[ \t]*(?:[\w, ]+=[ \t]*)?(?:!+|%sx |%system )(.*)", re.MULTILINE)


def _search(pattern: str, text: str) -> bool:
    try:
        return bool(re.search(pattern, text))
    except re.error as error:
        raise AuthorFault(f"{code(pattern)} isn't a regular expression: {error}. Is it plain text?") from None


def _written(focus: Focus, comments: bool) -> str:
    side = focus.student
    if side.node and side.lines and not side.expression:
        ends: list[Any] = side.node.body if isinstance(side.node, ast.Module) else [side.node]
        lines = [
            line.encode() for line in read(side.source)[1].split("\n")[side.lines[0] - 1 : side.lines[1]]
        ]
        lines[-1] = lines[-1] if comments else lines[-1][: ends[-1].end_col_offset]
        lines[0] = lines[0][ends[0].col_offset :]
        text = b"\n".join(lines).decode(errors="replace")
        return text if comments else without_comments(text)
    if side.lines and not side.node:  # A parameter with no default.
        return ""
    text = side.source
    if not comments and (side.node or not side.path) and syntax_of(focus.language):
        text = without_comments(text) if side.node else focus.outline().code
    return "\n".join(text.split("\n")[side.lines[0] - 1 : side.lines[1]]) if side.lines else text


@step
def has_code(focus: Focus, text: str, pattern: bool = True, not_typed_msg: Message = None) -> None:
    """Comments don't count, unless what is sought has a comment sign outside any quotes."""
    sign = facts_of(focus.language).comment
    comments = sign in re.sub(r"""\[[^\]]*\]|'[^']*'|"[^"]*\"""", "", text)
    if not _search(text if pattern else re.escape(text), _written(focus, comments)):
        said = f"Your code should {'match the pattern' if pattern else 'contain'} {code(text)}."
        focus.fail(said, not_typed_msg, _NOT_WRITTEN, text=text)


def _shapes(node: ast.AST | None) -> list[str]:
    """A statement that is only an expression has that expression's shape."""
    nodes: Sequence[ast.AST] = node.body if isinstance(node, ast.Module) else [node] if node else []
    return [_CONTEXTS.sub("", ast.dump(n.value if isinstance(n, ast.Expr) else n)) for n in nodes]


def _contains(node: ast.AST | None, wanted: ast.AST | None) -> bool:
    shapes = _shapes(wanted)
    if not node or not shapes:
        return not shapes
    first = wanted.body[0] if isinstance(wanted, ast.Module) else wanted
    kind = type(first.value if isinstance(first, ast.Expr) else first)
    if len(shapes) == 1:
        return any(_shapes(part) == shapes for part in ast.walk(node) if type(part) is kind)
    blocks = (
        getattr(part, name, None) for part in ast.walk(node) for name in ("body", "orelse", "finalbody")
    )
    runs = (_shapes(ast.Module(block, [])) for block in blocks if isinstance(block, list))
    return any(run[start : start + len(shapes)] == shapes for run in runs for start in range(len(run)))


@step
def has_equal_ast(
    focus: Focus,
    incorrect_msg: Message = None,
    code: str | None = None,
    exact: bool = True,
    append: bool | None = None,
) -> None:
    focus.needs_python()
    if code is not None and incorrect_msg is None:
        raise AuthorFault("`has_equal_ast` needs an `incorrect_msg` when it is given `code`.")
    got, wanted = focus.student.node, focus.model.node if code is None else authors_code(code)
    if not (_shapes(got) == _shapes(wanted) if exact and code is None else _contains(got, wanted)):
        ours, theirs = (ast.unparse(node) if node else "" for node in (got, wanted))
        said = f"It should {'be' if exact else 'contain'} {asserts.code(theirs)}."
        hint = "It isn't written in the way that was asked for."
        focus.fail(said, incorrect_msg, hint, append=append, stu_str=ours, sol_str=theirs)


@step
def override(focus: Focus, solution: str) -> Focus:
    focus.needs_python()
    node, old = authors_code(solution), focus.solution or focus.student
    if isinstance(node, ast.Module) and len(node.body) == 1 and type(node.body[0]) is type(old.node):
        node = node.body[0]
    side = replace(old, kernel=focus.context.solution, source=solution, earlier=(*old.earlier, old.source))
    return replace(focus, solution=reopened(side, node))


def _standing_alone(text: str, whole: bool) -> str:
    """A pattern for `text` where it isn't a piece of a longer number or, if `whole`, of a longer word."""
    before = after = ""
    if text[:1].isdigit():
        before = r"(?<!\d)(?<!\d\.)(?<!(?<![\w-])-)"
    if text[-1:].isdigit():
        fraction = re.search(r"\d\.\d+\Z", text)
        after = (r"0*(?!\d)" if whole else "") if fraction else r"(?:\.0+)?(?!\.?\d)"
    if whole:
        before = before or r"(?<![^\W\d])" * text[:1].isalpha()
        after = after or r"(?![^\W\d])" * text[-1:].isalpha()
    return before + re.escape(text) + after


@step
def has_output(focus: Focus, text: str, pattern: bool = True, no_output_msg: Message = None) -> None:
    if not _search(text if pattern else _standing_alone(text, whole=False), focus.student.printed):
        said = f"Your output should {'match the pattern' if pattern else 'contain'} {code(text)}."
        focus.fail(said, no_output_msg, _NOT_PRINTED, text=text)


def _needs_root(focus: Focus, name: str) -> None:
    if focus.student.lines:
        raise AuthorFault(f"`{name}` is about the whole answer, so it belongs straight after `Ex()`.")


@step
def has_printout(
    focus: Focus,
    index: int,
    not_printed_msg: Message = None,
    pre_code: str | None = None,
    name: str | None = None,
    copy: bool = False,
) -> None:
    """`name` and `copy` are accepted so that existing chains run. The call always runs on a copy."""
    _needs_root(focus, "has_printout")
    model = replace(focus, student=focus.model, optional=False, way=())
    side = check_function(model, "print", index, signature=False).model
    side = replace(side, prelude=(*side.prelude, *filter(None, [pre_code])))
    with evaluated(side, code_of(side), None) as outcome:
        if outcome.error:
            raise AuthorFault("Run again, the solution's `print` raises {}: {}".format(*outcome.error))
    if not re.search(_standing_alone(outcome.printed.strip(), whole=True), focus.student.printed):
        said = f"Your output should contain {code(outcome.printed.strip())}."
        focus.fail(said, not_printed_msg, _NOT_PRINTED, sol_call=code_of(side))


@step
def has_import(
    focus: Focus,
    name: str,
    same_as: bool = False,
    not_imported_msg: Message = None,
    incorrect_as_msg: Message = None,
) -> None:
    def aliases(*cells: str) -> list[str]:
        return [alias or name for tree in trees(cells) for found, alias, _ in imports(tree) if found == name]

    focus.needs_python()
    own = () if focus.student.path else focus.context.attempt.earlier
    if focus.solution and not focus.optional and not aliases(*focus.solution.earlier, focus.solution.source):
        raise AuthorFault(f"The solution doesn't import `{name}`.")
    if not (got := aliases(*own, focus.student.source)):
        focus.fail(f"Import `{name}`.", not_imported_msg, "An import is missing.", pkg=name)
    for alias in aliases(*focus.model.earlier, focus.model.source)[-1:] if same_as else ():
        if alias not in got:
            hint = "An import has the wrong name."
            focus.fail(f"Import `{name}` as `{alias}`.", incorrect_as_msg, hint, pkg=name, alias=alias)


@step
def has_no_error(focus: Focus, incorrect_msg: Message = None) -> None:
    _needs_root(focus, "has_no_error")
    if error := focus.student.error:
        said = f"Your code raised {error[0]}: {error[1]}".rstrip(": ")
        focus.fail(said, incorrect_msg, said, error=f"{error[0]}: {error[1]}")


@step
def allow_errors(focus: Focus) -> Focus:
    """Its presence anywhere in the chunk is what counts, as `Ex()` has to know before any step runs."""
    return replace(focus, errors_allowed=True)


@step
def has_chosen(focus: Focus, correct: int, msgs: Sequence[str]) -> None:
    if correct not in range(1, len(msgs) + 1):
        raise AuthorFault("`has_chosen` needs a message for each option, and counts them from 1.")
    with valued(replace(focus.student, expression="selected_option", keys=())) as outcome:
        chosen = [value for value in outcome.found if type(value) in (int, float)]
    if not chosen or chosen[0] not in range(1, len(msgs) + 1):
        said = f"Set `selected_option` to a number from 1 to {len(msgs)}."
        focus.fail(said, hint=said)
    if chosen[0] != correct:
        focus.fail("", msgs[int(chosen[0]) - 1])
    focus.context.praise = msgs[correct - 1]


def _commands(side: Side, language: str) -> list[str]:
    if language in ("bash", "sh") or re.match(r"\s*%%(?:ba)?sh\b", side.source):
        return [line for line in without_comments(side.source).splitlines() if not line.startswith("%%")]
    return _COMMAND.findall(without_comments(side.source))


@step
def has_command(
    focus: Focus,
    pattern: str,
    msg: Message = None,
    fixed: bool = False,
    commands: Sequence[str] | None = None,
) -> None:
    history = _commands(focus.student, focus.language) if commands is None else commands
    if not any(_search(re.escape(pattern) if fixed else pattern, command) for command in history):
        focus.fail(f"No shell command matches {code(pattern)}.", msg, _NOT_WRITTEN)
