"""An instructor's notebook, with the metadata and saved outputs that other tools rely on."""

import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from examc.model.languages import language_named
from examc.model.problems import InputError, Place, Problem


class Output(Struct):
    output_type: str = ""
    text: str | list[str] = ""
    name: str = ""
    data: dict[str, Any] = {}


class _Cell(Struct):
    cell_type: str
    source: str | list[str] = ""
    metadata: dict[str, Any] = {}
    outputs: list[Output] = []
    attachments: dict[str, dict[str, str | list[str]]] | None = None
    execution_count: int | None = None


class _Kernel(Struct):
    name: str = ""
    language: str = ""


class _Metadata(Struct):
    kernelspec: _Kernel | None = None
    language_info: _Kernel | None = None


class _Notebook(Struct):
    cells: list[_Cell]
    metadata: _Metadata | None = None


class Cell(Struct, frozen=True):
    kind: str
    text: str
    place: Place
    metadata: dict[str, Any] = {}
    outputs: list[Output] = []
    attachments: dict[str, dict[str, str]] = {}
    ran: bool = False


class Source(Struct, frozen=True):
    path: Path
    cells: list[Cell]
    language: str
    kernel: str


def read_source(text: str, path: Path) -> Source:
    try:
        notebook = msgspec.convert(json.loads(text), _Notebook)
    except (ValueError, RecursionError) as error:
        cause = f"This can't be read as a notebook in format 4: {error}."
        raise InputError([Problem(Place(str(path)), cause, "Save it again from Jupyter.")]) from None
    cells = [
        Cell(
            cell.cell_type,
            "".join(cell.source).replace("\r\n", "\n").encode(errors="replace").decode().strip("\n").rstrip(),
            Place(str(path), 0, number),
            cell.metadata,
            cell.outputs,
            {
                name: {k: "".join(v) for k, v in kinds.items()}
                for name, kinds in (cell.attachments or {}).items()
            },
            cell.execution_count is not None,
        )
        for number, cell in enumerate(notebook.cells, 1)
    ]
    metadata = notebook.metadata or _Metadata()
    kernel, info = metadata.kernelspec or _Kernel(), metadata.language_info or _Kernel()
    return Source(path, cells, language_named(kernel.language or info.name or "python"), kernel.name)
