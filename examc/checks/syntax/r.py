"""What an R answer uses, defines and calls."""

from examc.checks.syntax.outline import Outline, Use
from examc.checks.syntax.r_reader import NAMED, Reader
from examc.checks.syntax.trees import Node, holds, listed, shallow

_ASSIGNING = {"<-": 1, "=": 1, "<<-": 1, "->": 2, "->>": 2}
_LOOPS = ("for", "while", "repeat")
_KEYWORDS = ("function", "if", *_LOOPS)
_TAKE_NAMES = ("library", "require", "requireNamespace", "do.call", "match.fun", "get", "getFunction", "Map")


class _Walk:
    def __init__(self) -> None:
        self.uses: list[Use] = []
        self.functions: list[Use] = []
        self.calls: list[Use] = []
        self.strings: list[Use] = []
        self.depth = 0

    def visit(self, node: Node, own: set[str], within: str = "", depth: int = 0) -> None:
        """`own` are the variables assigned so far. A call looks past them for a function."""
        here = Use(node.text, node.line, within)
        if node.kind == "string":
            self.strings.append(here)
        elif node.name and node.name not in own:
            self.uses.append(here)
        if not node.items:
            return
        head, (callee, *rest) = node.head, node.items
        if head in ("::", ":::") and len(rest) == 2:
            names = (rest[0].text, rest[1].text, f"{rest[0].text}::{rest[1].text}")
            self.uses += [here._replace(name=name) for name in (head, *names)]
            return
        if callee.kind == "list":
            self.visit(callee, own, within, depth)
        elif head != NAMED:
            self.uses.append(here._replace(name=callee.text))
        self._note_call(callee, rest, here)
        depth += head in _LOOPS
        self.depth = max(self.depth, depth)
        if head in _ASSIGNING and len(rest) == 2:
            self._assignment(node.items[_ASSIGNING[head]], node.items[3 - _ASSIGNING[head]], own, here, depth)
            return
        if head == "function" and len(rest) == 2:
            formals = rest[0].items
            own = own | {(f.items[1] if f.items else f).text for f in formals}
            rest = [*formals, rest[1]]
        elif head == "for" and rest:
            own.add(rest[0].text)
        elif head in ("$", "@"):
            rest = rest[:1]
        elif head == NAMED:
            rest = rest[1:]
        elif head == "if" and len(rest) == 3:
            self.uses.append(Use("else", rest[2].line, within))
        for part in rest:
            self.visit(part, own, within, depth)

    def _note_call(self, callee: Node, arguments: list[Node], here: Use) -> None:
        name = callee.text
        if callee.head in ("::", ":::", "$") and len(callee.items) == 3:
            name = "".join(callee.items[at].text for at in (1, 0, 2))
        if name and (name[0].isalpha() or name[0] == ".") and name not in (NAMED, *_KEYWORDS):
            self.calls.append(here._replace(name=here.within if name == "Recall" else name))
        if name.rpartition(":")[2] in _TAKE_NAMES or name.endswith("apply"):
            values = (argument.items[-1] if argument.head == NAMED else argument for argument in arguments)
            self.uses += [here._replace(name=value.text) for value in values if value.kind == "string"]
        if name.endswith("apply") or name == "Map":  # That is how a function recurses over a list.
            self.calls += [
                here._replace(name=a.name)
                for a in arguments[1 - (name == "Map") :]
                if a.name == here.within != ""
            ]

    def _assignment(self, target: Node, value: Node, own: set[str], here: Use, depth: int) -> None:
        defines = value.head == "function" and not target.items
        if defines:
            self.functions.append(here._replace(name=target.text))
        self.visit(value, own, target.text if defines else here.within, depth)
        if target.items:
            self.visit(target, own, here.within, depth)
        else:
            own.add(target.text)


def outline(source: str, earlier: tuple[str, ...] = ()) -> Outline:
    reader, walk = Reader(source), _Walk()
    own: set[str] = set()
    with shallow():
        for statement in reader.program():
            walk.visit(statement, own)
    uses, functions, calls, strings = map(tuple, (walk.uses, walk.functions, walk.calls, walk.strings))
    return Outline(reader.code, uses, functions, calls, walk.depth, strings)


def _plain(node: Node) -> Node:
    """`=` and `->` assign as `<-` does."""
    items = [_plain(item) for item in node.items]
    if node.head in ("=", "->"):
        return listed(node.line, "<-", *items[1:][:: 1 if node.head == "=" else -1])
    return node._replace(items=tuple(items))


def fits(source: str, template: str) -> bool:
    return holds(lambda text: tuple(map(_plain, Reader(text).program())), source, template)
