"""A notebook's cells, read leniently as JSON: nbformat is slow to import and renames duplicate ids."""

import json
import re
import zlib
from typing import Any

from msgspec import Struct

from examc.build.notebook import FORMAT

MAX_CELLS = 5000
MAX_LINES = 20_000
MAX_SOURCE = 2 << 20


class Unreadable(Exception):
    """Its text finishes the sentence "This file ..."."""


class Cell(Struct, frozen=True, omit_defaults=True, gc=False):
    """`role`, `part` and `label` are what the cell claims to be.

    `intact` says that its text still fits the checksum that it was released with.
    """

    source: str
    code: bool = True
    id: str = ""
    role: str = ""
    part: str = ""
    label: str = ""
    intact: bool = False


class Work(Struct, frozen=True):
    """`student` is whose variant the notebook says that it is."""

    cells: list[Cell]
    student: str = ""
    variant: str = ""
    title: str = ""


def decode(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Unreadable("is not UTF-8 text. Save it again as UTF-8") from None
    if not text.strip():
        raise Unreadable("is empty")
    return text


def read_notebook(data: bytes) -> Work:
    text = decode(data)
    try:
        notebook = json.loads(text, strict=False)
    except RecursionError:
        raise Unreadable("is nested too deeply to be a notebook") from None
    except ValueError as error:
        if text.lstrip().startswith("<"):
            raise Unreadable("is a web page, not a notebook. Ask for the downloaded notebook") from None
        raise Unreadable(f"is cut short or is not a notebook ({error})") from None
    return work_in(notebook)


def work_in(notebook: Any) -> Work:
    cells = _get(notebook, "cells", list)
    for sheet in _get(notebook, "worksheets", list):  # Format 3 and older.
        cells += _get(sheet, "cells", list)
    metadata = _get(notebook, "metadata", dict)
    marker = _get(metadata, "examc", dict)
    if _get(marker, "format", int) > FORMAT:
        raise Unreadable("was made by a newer examc. Upgrade examc")
    found = [_cell(cell) for cell in cells[: MAX_CELLS + 1] if isinstance(cell, dict)]
    if not found:
        raise Unreadable("has no notebook cells")
    title = _get(metadata, "title", str) if marker else ""
    return Work(within_limits(found), _get(marker, "student", str), _get(marker, "variant", str), title)


def within_limits(cells: list[Cell]) -> list[Cell]:
    size, lines = sum(len(c.source) for c in cells), sum(c.source.count("\n") for c in cells)
    if len(cells) > MAX_CELLS or lines > MAX_LINES or size > MAX_SOURCE:
        limits = f"{MAX_CELLS} cells, {MAX_LINES} lines or {MAX_SOURCE >> 20} MB"
        raise Unreadable(f"has over {limits} of code and text")
    return cells


def plain(text: str) -> str:
    """Text with the line ends and characters that every later stage can store."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\0", "")


def marked_cell(source: str, code: bool, cell_id: str, metadata: Any) -> Cell:
    marker = _get(metadata, "examc", dict)
    role, part, label = _get(marker, "role", str), _get(marker, "part", str), _get(marker, "label", str)
    if not role and (nbgrader := _get(metadata, "nbgrader", dict)):
        label = _get(nbgrader, "grade_id", str)
        if nbgrader.get("solution"):
            role = "answer"
        elif nbgrader.get("grade") and code:
            role = "test"
    intact = marker.get("crc") == zlib.crc32(source.encode())
    # Colab moves the id into the metadata.
    return Cell(source, code, cell_id or _get(metadata, "id", str), role, part, label, intact)


def _cell(cell: dict[str, Any]) -> Cell:
    source = cell.get("source", cell.get("input"))
    if isinstance(source, list):
        source = "".join(line for line in source if isinstance(line, str))
    code = cell.get("cell_type", "code") == "code"
    text = plain(source) if isinstance(source, str) else ""
    if not code and len(text) > 10_000:
        text = _without_images(text)
    return marked_cell(text, code, _get(cell, "id", str), cell.get("metadata"))


def _without_images(text: str) -> str:
    """Colab pastes a picture into the text itself, where it would count against the limit."""
    return re.sub(r"(?<=;base64,)[A-Za-z0-9+/=]{10000,}", "", text)


def _get(holder: Any, key: str, kind: type) -> Any:
    value = holder.get(key) if isinstance(holder, dict) else None
    if not isinstance(value, kind):
        return kind()
    return plain(value) if isinstance(value, str) else value
