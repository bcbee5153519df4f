"""The messages file: every text that students see, gathered from the code that says it."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path

import examc_kernels

_STAGES = Path(__file__).parent.parent
_SAYING = [_STAGES / name for name in ("document", "bundle", "build", "pipeline", "reports")]
# These write finished sentences, which the feedback page translates afterwards.
_JUDGING = [_STAGES / name for name in ("questions", "grading", "checks")]
_JUDGING += [Path(examc_kernels.__file__).parent / "python/suite", _STAGES / "runner/limits.py"]
# How a failed assert opens. The verb is chosen as it runs, so no one string holds these.
_OPENINGS = ("`{call}` returned {value}", "`{name}` is {value}")
_SAY = re.compile(r"""\bsay\(\s*("(?:[^"\\\n]|\\.)+"|'(?:[^'\\\n]|\\.)+')""")
_PREFACE = """\
# What students see. Write your own words after each colon; an empty one keeps the English.
# Leave the names in braces as they are. Use this file with `messages: messages.yaml` in the front matter.
"""


def messages_template() -> str:
    texts: dict[str, None] = {}
    for stage in (*_SAYING, *_JUDGING):
        for path in sorted([stage, *stage.rglob("*.*")]):
            if path.suffix in (".py", ".html"):
                source = path.read_text(encoding="utf-8")
                texts.update(dict.fromkeys(map(ast.literal_eval, _SAY.findall(source))))
                if stage in _JUDGING and path.suffix == ".py":
                    texts.update(dict.fromkeys(_sentences(ast.parse(source))))
    return _PREFACE + "".join(
        f'{json.dumps(text, ensure_ascii=False)}: ""\n' for text in (*texts, *_OPENINGS)
    )


def _sentences(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return  # A docstring.
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "Stopped":
        yield from filter(None, map(_wording, node.args[1:]))
    for sentence in re.split(r"(?<=[.!?]) |\n|^\{\w+\} (?=[A-Z])", _wording(node).strip()):
        if re.fullmatch(r"[A-Z`{].*[.!?:]", sentence) and re.search(r"^[A-Z][a-z]* | [a-z]{2,}", sentence):
            yield sentence
    for child in () if isinstance(node, ast.JoinedStr) else ast.iter_child_nodes(node):
        yield from _sentences(child)


def _wording(node: ast.AST) -> str:
    """A string's text, with a named hole for each value in it."""
    text = ""
    for piece in node.values if isinstance(node, ast.JoinedStr) else [node]:
        if isinstance(piece, ast.FormattedValue):
            names = re.findall(r"(?<![\w'\"])[a-z_]{2,}(?![\w('\"])", ast.unparse(piece.value))
            name = names[-1].strip("_") if names else "value"
            text += f"{{{name}{text.count('{' + name) + 1 if '{' + name in text else ''}}}"
        elif isinstance(piece, ast.Constant) and isinstance(piece.value, str):
            text += piece.value
    return text
