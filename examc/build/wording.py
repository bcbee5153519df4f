"""The messages file: every text that students see, gathered from the code that says it."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_SAYING = ("document", "bundle", "build", "pipeline", "reports")
# These write finished sentences, which the feedback page translates afterwards.
_JUDGING = ("questions", "grading", "checks")
_SAY = re.compile(r"""\bsay\(\s*("(?:[^"\\\n]|\\.)+"|'(?:[^'\\\n]|\\.)+')""")
_PREFACE = """\
# What students see. Write your own words after each colon; an empty one keeps the English.
# Leave the names in braces as they are. Use this file with `messages: messages.yaml` in the front matter.
"""


def messages_template() -> str:
    texts: dict[str, None] = {}
    for stage in (*_SAYING, *_JUDGING):
        for path in sorted((_PACKAGE / stage).rglob("*.*")):
            if path.suffix in (".py", ".html"):
                source = path.read_text(encoding="utf-8")
                texts.update(dict.fromkeys(map(ast.literal_eval, _SAY.findall(source))))
                if stage in _JUDGING and path.suffix == ".py":
                    texts.update(dict.fromkeys(_sentences(ast.parse(source))))
    return _PREFACE + "".join(f'{json.dumps(text, ensure_ascii=False)}: ""\n' for text in texts)


def _sentences(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return  # A docstring.
    if not isinstance(node, ast.Constant | ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            yield from _sentences(child)
        return
    text = ""
    for piece in node.values if isinstance(node, ast.JoinedStr) else [node]:
        if isinstance(piece, ast.FormattedValue):
            names = re.findall(r"(?<![\w'\"])[a-z_]{2,}(?![\w('\"])", ast.unparse(piece.value))
            name = names[-1].strip("_") if names else "value"
            text += f"{{{name}{text.count('{' + name) + 1 if '{' + name in text else ''}}}"
        elif isinstance(piece, ast.Constant) and isinstance(piece.value, str):
            text += piece.value
    for sentence in re.split(r"(?<=[.!?]) |\n", text.strip()):
        if re.fullmatch(r"[A-Z`{].*[.!?:]", sentence) and re.search(
            r"(?<![{\w])[A-Za-z]{2,} | [a-z]{2,}", sentence
        ):
            yield sentence
