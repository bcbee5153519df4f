"""Where a chain stands: a piece of the answer, the matching piece of the solution, and the way there."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, NoReturn

from examc.checks.attempt import Context
from examc.checks.subject import Subject
from examc.checks.syntax import Outline, Syntax, syntax_of
from examc_kernels.python.suite.verdicts import AuthorFault, Failure

Message = str | None
Lines = tuple[int, int]
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


class Script(NamedTuple):
    """Code that `run` has put in place of the answer."""

    source: str
    folder: str
    path: str


@dataclass(frozen=True)
class Side:
    """One program. Its syntax is `node`, if it is Python, and `lines` are None until it is narrowed.

    `expression` and then `keys` say what to evaluate, where that isn't `node`. `parts` are what the next
    step can pick from. `scopes` are the variables that each enclosing construct binds, and `managers` the
    items of the nearest `with`. `values` and `prelude` come before any evaluation. `path` is the file that it
    was read from, if any.
    """

    kernel: Callable[[], Subject]
    source: str
    earlier: tuple[str, ...] = ()
    node: ast.AST | None = None
    lines: Lines | None = None
    expression: str = ""
    keys: tuple[Any, ...] = ()
    parts: Mapping[str, Any] = field(default_factory=dict)
    scopes: tuple[tuple[str, ...], ...] = ()
    managers: tuple[ast.withitem, ...] = ()
    values: Mapping[str, Any] = field(default_factory=dict)
    prelude: tuple[str, ...] = ()
    path: str = ""
    script: Script | None = None
    printed: str = ""
    error: tuple[str, str] | None = None

    def at(self, target: ast.AST | list[ast.stmt], **changes: Any) -> "Side":
        nodes: list[Any] = target if isinstance(target, list) else [target]
        node = ast.Module(target, []) if isinstance(target, list) else target
        lines = (nodes[0].lineno, nodes[-1].end_lineno)
        fields: dict[str, Any] = {"node": node, "lines": lines, "expression": "", "keys": (), "parts": {}}
        return replace(self, **fields | changes)


class Stage(NamedTuple):
    """One step of the way: a noun, or the author's sentence. `hint` names only what the student wrote."""

    text: str
    hint: str
    sentence: bool = False


@dataclass(frozen=True)
class Focus:
    """`solution` is None, for the reason in `lack`, where it has nothing to match.

    That is the author's fault at once, unless the step is `optional`: one of several, or one that must fail.
    """

    context: Context
    student: Side
    solution: Side | None
    converters: dict[str, Callable[[Any], Any]]
    lack: str = "It compares with the solution, but the exercise has none."
    way: tuple[Stage, ...] = ()
    optional: bool = False
    highlighting: bool = True
    diagnosing: bool = False
    errors_allowed: bool = False
    debugging: tuple[str, bool] | None = None

    @property
    def model(self) -> Side:
        if self.solution is None:
            raise AuthorFault(self.lack)
        return self.solution

    @property
    def language(self) -> str:
        return self.context.attempt.paper.language

    def needs_python(self) -> None:
        if self.language != "python" or (self.student.node is None and not self.student.lines):
            what = "a file that wasn't parsed" if self.language == "python" else f"{self.language} code"
            raise AuthorFault(f"One of its steps reads Python, and can't be used on {what}.")

    def syntax(self) -> Syntax:
        if not (syntax := syntax_of(self.language)):
            raise AuthorFault(f"examc can't read the structure of {self.language} code.")
        return syntax

    def outline(self) -> Outline:
        try:
            return self.syntax().outline(self.student.source, self.student.earlier)
        except SyntaxError as error:
            self.unreadable(error)

    def unreadable(self, error: SyntaxError) -> NoReturn:
        said = f"Your code can't be read: {error.msg}."
        self.fail(said, hint=said, lines=(error.lineno, error.lineno) if error.lineno else None)

    def on_both(self, change: Callable[[Side], Side]) -> "Focus":
        return replace(self, student=change(self.student), solution=self.solution and change(self.solution))

    def narrow(
        self,
        find: Callable[[Side], Side | None],
        noun: str,
        missing_msg: Message = None,
        expand_msg: Message = None,
        *,
        missing: str = "",
        hint: str = "",
        **names: Any,
    ) -> "Focus":
        """Move to what `find` gives on each side. `names` are for the author's messages."""
        solution, lack = self.solution and find(self.solution), self.lack
        if self.solution and not solution:
            lack = f"{_told(self.way, 'text')} The solution lacks {noun}.".strip()
            if not self.optional:
                raise AuthorFault(lack)
        if not (student := find(self.student)):
            missing = missing or f"{noun[0].upper()}{noun[1:]} is missing."
            self.fail(missing, missing_msg, "Something that was asked for is missing.", **names)
        stage = Stage(noun, hint or noun)
        if expand_msg is not None:
            stage = Stage(filled(expand_msg, names), expand_msg if self._is_fixed(expand_msg) else "", True)
        return replace(self, student=student, solution=solution, lack=lack, way=(*self.way, stage))

    def _is_fixed(self, message: str) -> bool:
        return self.context.is_fixed(message) and not _is_template(message)

    def fail(
        self,
        default: str,
        custom: Message = None,
        hint: str = "",
        *,
        append: bool | None = True,
        lines: Lines | None = None,
        **names: Any,
    ) -> NoReturn:
        """`append` puts the way here before the message. If None, only before a default one."""
        message, hint = default, hint or "This isn't right yet."
        if custom is not None:
            message, hint = filled(custom, names), custom if self._is_fixed(custom) else hint
        if append or (append is None and custom is None) or self.debugging:
            message, hint = f"{_told(self.way, 'text')} {message}", f"{_told(self.way, 'hint')} {hint}"
        if self.debugging:
            message = f"{self.debugging[0]} {message.strip()}"
            if self.debugging[1]:
                raise AuthorFault(message.strip())
        shown = self.highlighting and not self.student.path
        raise Failure(message.strip(), hint.strip(), (lines or self.student.lines) if shown else None)


def _told(way: tuple[Stage, ...], version: str) -> str:
    """As in "Check the body of the first `for` loop."."""
    sentences, nouns = [], list[str]()
    for stage in (*way, Stage("", "", True)):
        if not stage.sentence:
            nouns.insert(0, getattr(stage, version))
            continue
        sentences += [f"Check {' of '.join(nouns)}." if nouns else "", getattr(stage, version).strip()]
        nouns = []
    return " ".join(filter(None, sentences))


def _is_template(message: str) -> bool:
    return "{{" in message or "{%" in message


def filled(message: str, names: Mapping[str, Any]) -> str:
    if not _is_template(message := str(message)):
        return message
    from jinja2 import TemplateError
    from jinja2.sandbox import SandboxedEnvironment

    try:
        return SandboxedEnvironment().from_string(message).render(names)
    except TemplateError as error:
        raise AuthorFault(f"One of its messages isn't a valid template: {error}.") from None


def ordinal(index: int) -> str:
    if type(index) is not int or index < 0:
        raise AuthorFault(f"An index counts from 0, so it can't be {index!r}.")
    number = index + 1
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return _ORDINALS[index] if index < len(_ORDINALS) else f"{number}{ending}"
