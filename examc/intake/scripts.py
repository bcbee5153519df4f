"""Scripts and Markdown documents, as cells."""

import json
import re
from collections.abc import Iterator
from typing import Any

from examc.intake.cells import Cell, Unreadable, Work, decode, marked_cell, plain, within_limits
from examc.intake.files import suffix

DOCUMENTS = (".md", ".rmd", ".qmd")
_SPELLINGS = {
    "python": ("python", "python3", "py", "ipython", "ipython3"),
    "racket": ("racket", "rkt", "scheme", "scm", "ss"),
    "scheme": ("racket", "rkt", "scheme", "scm", "ss"),
    "bash": ("bash", "sh"),
    "julia": ("julia", "jl"),
}
# Jupytext and VS Code, nbconvert, and knitr's purl.
_CELL_MARK = re.compile(r"^(?:#|;+) ?(%%(?: .*)?|In ?\[[ \d]*\]: *|# ?----.*)$", re.M)
_FENCE = re.compile(r"( {0,3})(`{3,}+|~{3,}+)\s*+([^`]*)$")


def read_script(name: str, data: bytes, language: str) -> Work:
    text = plain(decode(data))
    within_limits([Cell(text)])
    spellings = _SPELLINGS.get(language, (language,))
    if suffix(name) in DOCUMENTS:
        cells = list(_document(text, spellings))
    elif suffix(name)[1:] in spellings:
        cells = list(_script(text))
    else:
        raise Unreadable(f"is not written in the exam's language, {language}")
    student = re.search(
        r"(?m)^#? +examc:\n(?:#? +\w+:.*\n){0,5}?#? +student: ['\"]?(.*?)['\"]?$", text[:2000]
    )
    return Work(within_limits(cells), student[1] if student else "")


def _script(text: str) -> Iterator[Cell]:
    text = re.sub(r"\A(#!.*\n)?(#.*coding[:=].*\n)?(# --- *\n(#.*\n)*?# --- *\n)?", "", text)
    text = re.sub(r"(?m)^#lang (racket|scheme)(/base)? *$", "", text)
    pieces = _CELL_MARK.split(text)
    for header, body in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        metadata, label = _metadata(header), re.match(r"(?:# ?----|%%) *([\w.-]*?)(?:-{2,}|[, ]|$)", header)
        if re.search(r"\[(markdown|md|raw)\]", header):
            yield _cell(re.sub(r"(?m)^(#|;+) ?", "", body), False, metadata, "")
        else:
            yield _cell(body, True, metadata, label[1] if label else "")


def _document(text: str, spellings: tuple[str, ...]) -> Iterator[Cell]:
    lines = iter(re.sub(r"\A--- *\n(.*\n)*?--- *\n", "", text).split("\n"))
    prose: list[str] = []
    prose_metadata: dict[str, Any] = {}
    for line in lines:
        fence = _FENCE.match(line)
        if fence or re.match(r"<!-- #(end)?region|\+\+\+", line):
            yield _cell("\n".join(prose), False, prose_metadata, "")
            prose, prose_metadata = [], {} if fence else _metadata(line)
        else:
            prose.append(line)
        if not fence:
            continue
        body = []
        for inner in lines:
            if inner.strip().startswith(fence[2]) and not inner.strip().strip(fence[2][0]):
                break
            body.append(inner.removeprefix(fence[1]))
        info = re.split(r"[\s,{}]+", fence[3].replace("{code-cell}", "").strip("{ "))
        if info[0].lower() in spellings or (not info[0] and "code-cell" in fence[3]):
            yield _chunk(fence[3], info, "\n".join(body))
        else:
            yield Cell("\n".join([line, *body, fence[2]]), code=False)
    yield _cell("\n".join(prose), False, prose_metadata, "")


def _chunk(header: str, info: list[str], body: str) -> Cell:
    options = re.match(r"(?:(?:#\||:[\w-]+:).*\n?)+|---\n(?:.*\n)*?---\n?|", body)
    assert options
    named = re.search(r"""(?<![\w."])label ?[:=] *["']?([\w.-]+)""", f"{header}\n{options[0]}")
    label = named[1] if named else "".join(word for word in info[1:2] if "=" not in word)
    if re.search(r"(?i)\beval ?[=:] *f(alse)?\b", f"{header}\n{options[0]}"):
        return Cell(body, code=False)
    metadata = _metadata(header)
    if marker := re.findall(r"(?m)^\s+(role|part|label): ['\"]?([^'\"\n]*)", options[0]):
        metadata = {"examc": dict(marker)}
    return _cell(body[options.end() :], True, metadata, label)


def _metadata(header: str) -> dict[str, Any]:
    """The part of Jupytext's `key=JSON` metadata that says which cell this is."""
    metadata = {}
    for key in re.finditer(r'\b(examc|nbgrader|id)(?:=|": )', header[:2000]):
        try:
            metadata[key[1]] = json.JSONDecoder().raw_decode(header[:2000], key.end())[0]
        except (ValueError, RecursionError):
            continue
    return metadata


def _cell(source: str, code: bool, metadata: dict[str, Any], label: str) -> Cell:
    if label and "examc" not in metadata and "nbgrader" not in metadata:
        metadata = {"examc": {"role": "chunk", "label": label}}
    return marked_cell(source.strip("\n"), code, "", metadata)
