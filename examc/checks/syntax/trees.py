"""A syntax tree of atoms and lists, as R and Racket have, and templates matched on one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

ANY, RUN = "___", "..."


class Node(NamedTuple):
    """A list's `text` is empty."""

    kind: Literal["name", "string", "literal", "list"]
    text: str
    line: int
    items: tuple["Node", ...] = ()

    @property
    def head(self) -> str:
        return self.items[0].name if self.items else ""

    @property
    def name(self) -> str:
        return self.text if self.kind == "name" else ""


def listed(line: int, *items: Node | str) -> Node:
    return Node("list", "", line, tuple(Node("name", i, line) if isinstance(i, str) else i for i in items))


def unreadable(cause: str, line: int) -> SyntaxError:
    return SyntaxError(cause, ("answer", line, 1, ""))


def blanked(text: str) -> str:
    return "".join(character if character == "\n" else " " for character in text)


@contextmanager
def shallow() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise unreadable("it is nested too deep", 1) from None


def holds(read: Callable[[str], tuple[Node, ...]], source: str, template: str) -> bool:
    """Whether the template's top-level forms are among the source's, in order."""
    with shallow():
        forms = iter(read(source))
        wanted = [form for form in read(template) if form.name != RUN]
        return all(any(_matches(form, pattern) for form in forms) for pattern in wanted)


def _matches(node: Node, pattern: Node) -> bool:
    if pattern.name in (ANY, RUN):
        return True
    if node[:2] != pattern[:2]:
        return False
    reached = {0}  # How many of the node's items the pattern so far can account for.
    for part in pattern.items:
        if part.name == RUN:
            reached = set(range(min(reached), len(node.items) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(node.items) and _matches(node.items[at], part)}
        if not reached:
            return False
    return len(node.items) in reached
