"""A draft as Markdown or as a notebook."""

import json
import re
from typing import Any

import yaml

from examc.document.markdown import PARSER
from examc.importers.draft import Chunk, Draft, Passage
from examc.model.languages import facts_of


def as_markdown(draft: Draft) -> str:
    blocks = [_front_matter(draft)]
    for part in draft.parts:
        if isinstance(part, Passage):
            blocks.append(_contained(part.text))
            continue
        options = (f"{name}={_value(value, 'True', 'False')}" for name, value in part.options.items())
        header = f"{part.language} {', '.join(filter(None, [part.label, *options]))}".rstrip()
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", part.source))])
        blocks.append(f"{fence}{{{header}}}\n{part.source}\n{fence}")
    return "\n\n".join(blocks) + "\n"


def as_notebook(draft: Draft) -> str:
    cells: list[dict[str, Any]] = [{"cell_type": "raw", "source": _front_matter(draft)}]
    for part in draft.parts:
        if isinstance(part, Passage):
            cells.append({"cell_type": "markdown", "source": _contained(part.text)})
        elif part.language == "question":
            cells.append({"cell_type": "markdown", "source": _with_option_lines(part, "#")})
        else:
            source = _with_option_lines(part, facts_of(draft.language).comment)
            cells.append({"cell_type": "code", "source": source, "execution_count": None, "outputs": []})
    for number, cell in enumerate(cells, 1):
        cell.update(id=f"cell-{number}", metadata={}, source=cell["source"].splitlines(keepends=True))
    facts = facts_of(draft.language)
    kernel = {"name": _kernel(draft) or facts.kernel, "language": draft.language, "display_name": facts.title}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def _front_matter(draft: Draft) -> str:
    opening = next((part.text for part in draft.parts if isinstance(part, Passage)), "")
    heading = re.match(r"#+ +(.+)", opening)
    title = draft.title or (heading[1].strip("#* ") if heading else "Exam")
    front = {"title": title, "kernel": _kernel(draft), "files": list(draft.files), "exercise": draft.defaults}
    kept = {key: value for key, value in front.items() if value}
    return f"---\n{yaml.safe_dump(kept, sort_keys=False, allow_unicode=True)}---"


def _kernel(draft: Draft) -> str:
    """Only a language that examc doesn't know keeps the author's kernel."""
    return "" if facts_of(draft.language).blank else draft.kernel


def _with_option_lines(chunk: Chunk, comment: str) -> str:
    options = {"label": chunk.label} if chunk.label else {}
    lines = [
        f"{comment}| {'question' if name == 'type' else name}: {_value(value, 'true', 'false')}"
        for name, value in {**options, **chunk.options}.items()
    ]
    return "\n".join([*lines, chunk.source])


def _value(value: bool | float | str, true: str, false: str) -> str:
    if isinstance(value, bool):
        return true if value else false
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else f"{value:.10g}"


def _contained(text: str) -> str:
    """A cell's end closes whatever it left open, and a fence in it is never a chunk. Keep both true."""
    lines = text.split("\n")
    tokens = PARSER.parse(f"{text}\n\nend")
    for token in tokens:
        if token.type == "fence" and token.map:
            lines[token.map[0]] = re.sub(r"\{\.?(\w+)[^\n]*\}", r"\1", lines[token.map[0]])
    if tokens[-1].type == "fence":
        lines.append(tokens[-1].markup)
    elif tokens[-1].type == "html_block" and (tag := re.match(r"\s*<(!--|\w+)", tokens[-1].content)):
        lines.append("-->" if tag[1] == "!--" else f"</{tag[1]}>")
    return "\n".join(lines)
