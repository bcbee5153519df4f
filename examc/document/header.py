"""A knitr chunk header, `label, key=value, ...`, parsed and never evaluated."""

import re

# Options arrive as text from every spelling; their declarations say what the text must mean.
Value = str | list["Value"] | dict[str, "Value"]

DEEPEST = 20
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[^"'()\[\]{},=:]+|.""", re.DOTALL)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_ESCAPES = {"n": "\n", "\\": "\\", '"': '"', "'": "'"}


class HeaderError(ValueError):
    pass


def parse_header(text: str) -> list[tuple[str, Value]]:
    """The options in order, the leading label among them."""
    options: list[tuple[str, Value]] = []
    for entry in _entries(_TOKEN.findall(text)):
        key, value = _pair(entry, "=")
        if key is None and options:
            raise HeaderError(f"`{''.join(entry).strip()}` has no value")
        options.append(("label" if key is None else key, value))
    return options


def parse_value(text: str) -> Value:
    return _value(_TOKEN.findall(text))


def _entries(tokens: list[str]) -> list[list[str]]:
    entries: list[list[str]] = [[]]
    expected: list[str] = []
    for token in tokens:
        if token in ("'", '"'):
            raise HeaderError(f"a {token} is never closed")
        if token in _CLOSERS:
            expected.append(_CLOSERS[token])
            if len(expected) > DEEPEST:
                raise HeaderError(f"brackets are nested more than {DEEPEST} deep")
        elif token in _CLOSERS.values() and (not expected or expected.pop() != token):
            raise HeaderError(f"a {token} closes nothing")
        if token == "," and not expected:
            entries.append([])
        else:
            entries[-1].append(token)
    if expected:
        raise HeaderError(f"a {expected[-1]} is missing")
    return [entry for entry in entries if "".join(entry).strip()]


def _pair(tokens: list[str], signs: str) -> tuple[str | None, Value]:
    for index, token in enumerate(tokens):
        if token in _CLOSERS:
            break
        if token in signs:
            return str(_value(tokens[:index])), _value(tokens[index + 1 :])
    return None, _value(tokens)


def _value(tokens: list[str]) -> Value:
    words = [token.strip() for token in tokens if token.strip()]
    if len(words) == 1 and len(words[0]) > 1 and words[0][0] in "'\"":
        return re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[0]), words[0][1:-1])
    opener = words[1:] if words[:1] in (["c"], ["list"], ["dict"]) else words
    if len(opener) > 1 and _CLOSERS.get(opener[0]) == opener[-1]:
        last = max(index for index, token in enumerate(tokens) if token == opener[-1])
        try:
            entries = _entries(tokens[tokens.index(opener[0]) + 1 : last])
        except HeaderError:  # Such as (a)*(b): an expression, which is only ever text here.
            return "".join(tokens).strip()
        pairs = [_pair(entry, "=:") for entry in entries]
        if pairs and all(key is not None for key, _ in pairs):
            return {str(key): value for key, value in pairs}
        return [_value(entry) for entry in entries]
    if "=" in words and not _CLOSERS.keys() & words and not re.search("[=!<>]=", "".join(words)):
        raise HeaderError(f"a comma is missing in `{''.join(tokens).strip()}`")
    return "".join(tokens).strip()
