"""R calls, read but never run."""

import re

from msgspec import Struct

from examc.document.header import parse_value

_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|#[^\n]*|[^"'#(){}\[\],]+|.""", re.S)


class Call(Struct, frozen=True):
    """Arguments are R source."""

    name: str
    unnamed: list[str]
    named: dict[str, str]

    def text(self, name: str, position: int | None = None) -> str | None:
        """An argument that is a plain string or number."""
        source = self.named.get(name)
        if source is None and position is not None and position < len(self.unnamed):
            source = self.unnamed[position]
        if source and source[0] in "\"'" and _TOKEN.findall(source) == [source]:
            return str(parse_value(source))
        return source.rstrip("L") if source and re.fullmatch(r"-?[\d.]+(e-?\d+)?L?", source) else None

    def flag(self, name: str, default: bool = False) -> bool:
        return self.named[name] in ("TRUE", "T") if name in self.named else default


def read_call(source: str) -> Call | None:
    """The call that is the whole of `source`, if it is one."""
    tokens = [token for token in _TOKEN.findall(source) if not token.startswith("#")]
    while tokens and not tokens[0].strip():
        del tokens[0]
    while tokens and not tokens[-1].strip():
        del tokens[-1]
    name = re.fullmatch(r"\s*(?:\w+::)?([\w.]+)\s*", tokens[0]) if len(tokens) > 2 else None
    if not name or tokens[1] != "(" or tokens[-1] != ")":
        return None
    arguments, depth = [""], 0
    for token in tokens[2:-1]:
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth < 0:
            return None
        if token == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += token
    call = Call(name[1], [], {})
    for argument in filter(None, map(str.strip, arguments)):
        if pair := re.fullmatch(r"(?s)([\w.]+)\s*=(?!=)\s*(.*)", argument):
            call.named[pair[1]] = pair[2]
        else:
            call.unnamed.append(argument)
    return call
