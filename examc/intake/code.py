"""Just enough reading of Python, R and Lisp to tell statements apart, even in code that won't parse."""

import re
from functools import lru_cache

_LISPS = ("racket", "scheme")
_STRING = r""""(?:[^"\\]|\\.)*+\""""
_TOKENS = {
    "python": re.compile(
        r"""(?P<comment>#[^\n]*)|(?P<text>\"\"\"(?:[^"\\]|\\.|"(?!""))*+(?:\"\"\")?"""
        r"""|'''(?:[^'\\]|\\.|'(?!''))*+(?:''')?|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)""",
        re.S,
    ),
    "r": re.compile(rf"""(?P<comment>#[^\n]*)|(?P<text>{_STRING}?|'(?:[^'\\]|\\.)*+'?)""", re.S),
    "lisp": re.compile(
        rf"(?P<comment>;[^\n]*|#\|.*?(?:\|#|\Z)|^#lang[^\n]*)|(?P<text>#\\.|{_STRING}?)", re.S | re.M
    ),
}
_WORD = {
    "python": re.compile(r"[^\W\d]\w*"),
    "r": re.compile(r"[^\W\d][\w.]*"),
    "lisp": re.compile(r"[^\W\d][\w<>*/-]*"),
}
_FOLLOWS_ON = re.compile(r"(else|elif|except|finally)\b|[)\]}]")
_DEFINITION = re.compile(r"(?:async\s+)?(?:def|class)\s+(\w+)")
_TARGETS = re.compile(r"^[ \t]*+([\w, \t()\[\]*]{1,200}?)(?::[^=\n]{1,80})?=(?!=)", re.M)
_ALTERED = {
    "python": re.compile(
        r"(?m)(?:^[ \t]*+|: )(?:del )?(\w++)(?: *[-+*/%|&^]{1,2}=|\[[^\n]{0,200}=|\.\w+[^\n]{0,200}?[(=])"
    ),
    "r": re.compile(r"(?m)^[ \t]*+(?:\w++\()?([\w.]++)[$\[)][^\n]{0,200}<-"),
    "lisp": re.compile(r"\([\w-]{1,40}!\s+([^\s()]+)"),
}
_IMPORT = re.compile(r"(import|from)\s|(library|require)\(|\(require\s")


def statements(source: str, language: str) -> list[str]:
    """Top-level statements, each with the comments above it. Joined, they give `source` again."""
    family = _family(language)
    if source.lstrip().startswith("%%"):
        return [source]
    lines, bare = source.split("\n"), _bare(source, family).split("\n")
    starts, depth, last, previous = [0], 0, -1, ""
    for at, line in enumerate(bare):
        if not line.strip():
            continue
        flush = family == "r" or not line[0].isspace()
        # A bracket that was never closed must not swallow the definitions below it.
        if _DEFINITION.match(line) or line.startswith("(define"):
            depth = 0
        if last >= 0 and flush and depth <= 0 and not _continues(previous, line.lstrip(), family):
            starts.append(last + 1)
        depth = max(depth, 0) + sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        last, previous = at, line.rstrip()
    ends = [*starts[1:], len(lines)]
    return ["\n".join(lines[a:b]) + "\n" * (b < len(lines)) for a, b in zip(starts, ends, strict=True)]


@lru_cache(maxsize=256)
def essence(source: str, language: str) -> str:
    """Code without its comments, blank lines and inner spaces: equal for a copy that was only tidied."""
    kept: list[str] = []
    for at, piece in enumerate(_TOKENS[_family(language)].split(source)):
        if at % 3 == 0:
            kept.append(re.sub(r"(?<=\S)[ \t]+", "", piece))
        elif at % 3 == 2:
            kept.append(piece or "")
    return "\n".join(line.rstrip() for line in "".join(kept).split("\n") if line.strip())


def words(source: str, language: str, quoted: bool = False) -> set[str]:
    """The names that code mentions, spelt as a Python check spells them."""
    family = _family(language)
    return set(map(_spelt, _WORD[family].findall(source if quoted else _bare(source, family))))


@lru_cache(maxsize=256)
def defines(source: str, language: str) -> frozenset[str]:
    """The global names that code assigns or defines, imports aside."""
    family = _family(language)
    names: list[str] = []
    body = re.sub(r"\A\s*%%.*", "", source)
    for statement in statements(body, language):
        bare = _bare(statement, family).strip()
        if family == "lisp":
            names += re.findall(r"\A[(\[](?:define[\w-]*|struct)\s+[(\[]*([^\s()\[\]]+)", bare)
        elif family == "r":
            names += re.findall(r"\A([\w.]+)\s*(?:<<?-|=(?!=))", bare) + re.findall(r"->\s*([\w.]+)\Z", bare)
            if re.match(r"(if|for|while)\b", bare):
                names += re.findall(r"(?<![\w.$])([\w.]+)\s*<-", bare)
        elif found := _DEFINITION.search(bare) if bare.startswith("@") else _DEFINITION.match(bare):
            names.append(found[1])
        else:
            names += _assigned(bare)
    return frozenset(map(_spelt, names))


def alters(statement: str, language: str) -> set[str]:
    """The names whose values a statement works on in place: `n += 1`, `rows.sort()`, `(set! n 1)`."""
    family = _family(language)
    bare = _bare(statement, family).strip()
    if _DEFINITION.match(bare) or bare.startswith(("@", "(define")):
        return set()
    return set(map(_spelt, _ALTERED[family].findall(bare)))


def changes(source: str, language: str) -> set[str]:
    """The names that code defines or alters."""
    return set(defines(source, language)).union(*(alters(s, language) for s in statements(source, language)))


def locals_of(function: str, language: str) -> set[str]:
    """Roughly, a function's parameters and the names that it assigns."""
    bare = _bare(function, _family(language))
    header = re.search(r"(?:def \w+|function|\(define) ?\(([^()]*)", bare)
    assigned = re.findall(r"(?m)^[ \t]++(?:for )?([\w.]+(?:, ?\w+)*+) *(?:=(?!=)|<-| in )", bare)
    return words(" ".join([header[1] if header else "", *assigned]), language)


def is_import(statement: str, language: str) -> bool:
    return bool(_IMPORT.match(_bare(statement, _family(language)).lstrip()))


def is_whole(source: str, language: str) -> bool:
    """False for code that stops in the middle of a statement."""
    bare = _bare(source, _family(language)).rstrip()
    unclosed = sum(map(bare.count, "([{")) > sum(map(bare.count, ")]}"))
    return not unclosed and not _continues(bare.rpartition("\n")[2], "", _family(language))


def follows_on(source: str, language: str) -> bool:
    """True for code that starts in the middle of a statement."""
    first = re.sub(r"\A\s*\n", "", _bare(source, _family(language)))
    return bool(_FOLLOWS_ON.match(first)) or (language == "python" and bool(re.match(r"[ \t]+\S", first)))


def _assigned(bare: str) -> list[str]:
    # Within brackets, `name=` is a keyword argument.
    outer, depth = [], 0
    for line in bare.split("\n"):
        if depth <= 0:
            outer += line.split(";")
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
    targets = (re.sub(r"\w+\s*[(\[].*", "", found) for found in _TARGETS.findall("\n".join(outer)))
    return [
        name
        for target in targets
        if not re.search(r"\w\s+\w|\*$", target)
        for name in re.findall(r"\w+", target)
    ]


def _continues(previous: str, line: str, family: str) -> bool:
    if family == "lisp":
        return False
    if family == "r":
        header = re.search(r"\b(function|if|for|while)\s*\([^{}]*\)$|\belse$", previous)
        opens = header is not None and (line.startswith("{") or re.search(r"\)\s*\S", header[0]) is None)
        return opens or previous.endswith(tuple("+-*/%>|&,~=")) or bool(_FOLLOWS_ON.match(line))
    return previous.startswith("@") or previous.endswith(("\\", ":")) or bool(_FOLLOWS_ON.match(line))


def _bare(source: str, family: str) -> str:
    """Comments gone and strings blanked, with every line kept. A string's later lines become a bracket's."""

    def blank(found: re.Match[str]) -> str:
        breaks = "\n" * found[0].count("\n")
        return breaks if found.lastgroup == "comment" else f"({breaks})" if breaks else '""'

    return _TOKENS[family].sub(blank, source)


def _spelt(name: str) -> str:
    return name.rstrip("?!").replace("-", "_").replace(".", "_")


def _family(language: str) -> str:
    return "lisp" if language in _LISPS else "r" if language == "r" else "python"
