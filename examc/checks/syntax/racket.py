"""What a Racket or Scheme answer uses, defines and calls."""

import re

from examc.checks.syntax.outline import Outline, Use
from examc.checks.syntax.racket_reader import Reader
from examc.checks.syntax.trees import Node, holds, shallow

_LAMBDAS = ("lambda", "λ")
_LOOP = re.compile(r"do|for\*?(/.+)?")
_LET = re.compile(r"let(\*|rec)?(-values)?")
_FORMS = """define lambda λ if cond case when unless and or begin set! quote quasiquote require provide
    match else struct define-struct define-values define-syntax define-syntax-rule amb"""


def _names(node: Node) -> set[str]:
    """The variables of a parameter list, in which `[x 1]` has a default."""
    parts = [part.items[0] if part.items else part for part in node.items] if node.items else [node]
    return {part.name for part in parts}


class _Walk:
    def __init__(self, evaluates: bool) -> None:
        self.uses: list[Use] = []
        self.functions: list[Use] = []
        self.calls: list[Use] = []
        self.strings: list[Use] = []
        self.depth = 0
        self._evaluates = evaluates

    def visit(self, node: Node, own: frozenset[str], within: str = "", depth: int = 0) -> None:
        """`own` are the parameters and local variables in scope."""
        here = Use(node.text, node.line, within)
        if node.kind == "string":
            self.strings.append(here)
        elif node.name and node.name not in own:
            self.uses += [
                here._replace(name=name) for name in (_LAMBDAS if node.name in _LAMBDAS else [node.name])
            ]
        if not node.items:
            return
        head, rest = "" if node.head in own else node.head, node.items[1:]
        self.visit(node.items[0], own, within, depth)
        looping = bool(_LOOP.fullmatch(head))
        depth += looping
        self.depth = max(self.depth, depth)
        if head in ("quote", "quasiquote") and not self._evaluates:
            rest = tuple(part for datum in rest for part in self._unquoted(datum, head == "quasiquote"))
        elif head == "define" and rest:
            rest, own, within = self._definition(rest, own, here)
        elif head in _LAMBDAS and rest:
            rest, own = (*_defaults(rest[0]), *rest[1:]), own | _names(rest[0])
        elif (looping or _LET.fullmatch(head)) and rest:
            name = rest[0].name
            clauses, rest = rest[bool(name) :][:1], rest[1 + bool(name) :]
            for value in (part for group in clauses for part in _defaults(group)):
                self.visit(value, own, within, depth)
            own = own.union(*map(_names, clauses))
            if name:  # A named `let` is a function that is called at once.
                self.functions.append(here._replace(name=name))
                self.calls.append(here._replace(name=name))
                within = name
        elif node.head and node.head not in _FORMS.split():
            self.calls.append(here._replace(name=node.head))
            # Passing itself to `map` is how a function recurses over a tree.
            self.calls += [here._replace(name=within) for part in rest if part.name == within != ""]
        elif head in ("cond", "case", "match"):
            clauses = rest[head != "cond" :]
            inner = (part for clause in clauses for part in clause.items[head != "cond" :])
            rest = (*rest[: head != "cond"], *inner)
        for part in rest:
            self.visit(part, own, within, depth)

    def _definition(
        self, rest: tuple[Node, ...], own: frozenset[str], here: Use
    ) -> tuple[tuple[Node, ...], frozenset[str], str]:
        target, body = rest[0], rest[1:]
        procedure = bool(target.items) or (len(body) == 1 and body[0].head in _LAMBDAS)
        while target.items:  # A curried one has several parameter lists.
            parameters = target._replace(items=target.items[1:])
            target, own, body = target.items[0], own | _names(parameters), (*_defaults(parameters), *body)
        if procedure:
            self.functions.append(here._replace(name=target.text))
        return body, own, target.text if procedure else here.within

    def _unquoted(self, node: Node, quasi: bool) -> list[Node]:
        """The parts of a quotation that are still code, and its strings."""
        if quasi and node.head.startswith("unquote"):
            return list(node.items[1:])
        inner = [part for item in node.items for part in self._unquoted(item, quasi)]
        return [node] if node.kind == "string" else inner


def _defaults(clauses: Node) -> list[Node]:
    """The expressions in a list of parameters or bindings. One after `#:when` is an expression as a whole."""
    before = (None, *clauses.items)
    guards = [keyword is not None and keyword.name in ("#:when", "#:unless", "#:break") for keyword in before]
    pairs = zip(clauses.items, guards, strict=False)
    return [part for clause, guard in pairs for part in ([clause] if guard else clause.items[1:])]


def outline(source: str, earlier: tuple[str, ...] = ()) -> Outline:
    """If the answer uses `eval`, what it quotes may be code too."""
    reader = Reader(source)
    with shallow():
        forms = reader.program()
        for evaluates in (False, True):
            walk = _Walk(evaluates)
            for form in forms:
                walk.visit(form, frozenset())
            if all(use.name != "eval" for use in walk.uses):
                break
    uses, functions, calls, strings = map(tuple, (walk.uses, walk.functions, walk.calls, walk.strings))
    return Outline(reader.code, uses, functions, calls, walk.depth, strings)


def _plain(node: Node) -> Node:
    return node._replace(
        text="lambda" if node.name == "λ" else node.text, items=tuple(map(_plain, node.items))
    )


def fits(source: str, template: str) -> bool:
    return holds(lambda text: tuple(map(_plain, Reader(text).program())), source, template)
