"""An exam written as a notebook. Only its text, options and attachments are read, never its outputs."""

import json
import re
from difflib import get_close_matches
from typing import Any

import msgspec

from examc.document.blocks import Block, Document, Passage, Problems, Setting
from examc.document.header import DEEPEST, Value
from examc.document.markdown import read_blocks, split_front_matter
from examc.document.settings import CHUNK_OPTIONS
from examc.document.text import tidy
from examc.model.problems import InputError, Place, Problem


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    metadata: dict[str, Any] = {}
    attachments: dict[str, dict[str, str | list[str]]] | None = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]
    metadata: dict[str, Any] = {}


def read_notebook(text: str, file: str, problems: Problems) -> Document:
    # nbformat takes a second to import, and accepts cells that this refuses.
    try:
        notebook = msgspec.convert(json.loads(text), _Notebook)
    except (ValueError, RecursionError) as error:
        place = Place(file, getattr(error, "lineno", 0))
        fix = "Open it in Jupyter and save it again."
        raise InputError([Problem(place, f"This isn't a notebook in format 4: {error}.", fix)]) from None
    own = notebook.metadata.get("examc")
    if isinstance(own, dict) and "format" in own:
        raise InputError([Problem(Place(file), "This is a student's notebook.", "Give the exam's source.")])
    kept = {key: notebook.metadata[key] for key in ("title", "kernelspec") if key in notebook.metadata}
    kept.update(own if isinstance(own, dict) else {})
    document = Document({key: Setting(_as_text(value), Place(file)) for key, value in kept.items()})
    for number, cell in enumerate(notebook.cells, 1):
        source = tidy("".join(cell.source))
        place = Place(file, 1, number)
        if cell.cell_type == "raw" or not document.blocks:
            front, source, place = split_front_matter(source, place, problems)
            document.front.update(front)
        block = Block("" if cell.cell_type == "code" else "markdown", source, Place(file, 0, number), place)
        for name, kinds in (cell.attachments or {}).items():
            block.attachments[name] = {kind: "".join(data) for kind, data in kinds.items()}
        _take_metadata(block, cell.metadata, problems)
        block.take_option_lines(problems)
        if block.options.keys() - {"label", "echo"} or (block.label and cell.cell_type != "markdown"):
            document.blocks.append(block)
        elif cell.cell_type == "code" or block.label:
            document.blocks += [block] if source.strip() else []
        else:
            for each in read_blocks(source, place, problems):
                if isinstance(each, Passage):
                    each.attachments = block.attachments
                document.blocks.append(each)
    return document


def _take_metadata(block: Block, metadata: dict[str, Any], problems: Problems) -> None:
    own = metadata.get("examc")
    for key, value in (own if isinstance(own, dict) else {}).items():
        block.set(key, _as_text(value), block.place, problems)
    for key, value in metadata.items():
        # Editors keep keys of their own here, so only ours, and near misses of ours, are options.
        stem = re.split(r"[._ -]", key.lower())[0]
        if key.lower() in CHUNK_OPTIONS or get_close_matches(
            stem, ["exercise", "include", "label", "provider"], cutoff=0.78
        ):
            block.set(key, _as_text(value), block.place, problems)
    marks = metadata.get("nbgrader")
    if isinstance(marks, dict) and (marks.get("solution") or marks.get("grade")) and not block.label:
        problems.add(
            block.place, "This is nbgrader's solution or test cell.", "Convert it with `examc import`."
        )


def _as_text(value: object, depth: int = 0) -> Value:
    if depth > DEEPEST:
        return "..."
    if isinstance(value, dict):
        return {key: _as_text(each, depth + 1) for key, each in value.items()}
    return [_as_text(each, depth + 1) for each in value] if isinstance(value, list) else str(value)
