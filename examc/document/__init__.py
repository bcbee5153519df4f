"""An author's document becomes an `Exam`. Nothing in it is run, and all of its mistakes come out at once."""

import re
from pathlib import Path

from msgspec.structs import replace

from examc.document import settings
from examc.document.blocks import Block, Problems
from examc.document.exercises import Linker
from examc.document.front import read_defaults, read_front, with_title
from examc.document.images import with_images
from examc.document.markdown import read_markdown
from examc.document.notebook import read_notebook
from examc.document.parts import Ids, read_parts
from examc.document.pools import check_totals, read_pools
from examc.document.text import read_text, tidy
from examc.document.values import check_values, inline_values
from examc.model.exam import Exam, Prose
from examc.model.problems import InputError, Place, Problem

__all__ = ["inline_values", "parse_exam", "read_exam"]


def read_exam(path: Path | str) -> Exam:
    problems = Problems()
    text = read_text(Path(path), Place(str(path)), problems)
    if text is None:
        raise InputError(problems)
    return parse_exam(text, str(path))


def parse_exam(text: str, name: str) -> Exam:
    """Read Markdown or, if `name` ends in .ipynb, notebook JSON. Other files are sought beside `name`."""
    path, problems, ids = Path(name), Problems(), Ids()
    text = tidy(text.removeprefix("\ufeff"))
    if "\0" in text:
        raise InputError([Problem(Place(name), "This isn't UTF-8 text.", "Save it with the encoding UTF-8.")])
    # Read as Markdown, a notebook under another name would be one long passage, solutions and all.
    is_notebook = path.suffix.lower() in (".ipynb", ".json") or re.match(r'\s*\{\s*"', text)
    document = (read_notebook if is_notebook else read_markdown)(text, path.name, problems)

    exam = read_front(document, path.parent, problems)
    chunks = [block for block in document.blocks if isinstance(block, Block)]
    linker = Linker(chunks, exam, read_defaults(document.front, problems), path.parent, problems)
    parts, providers = read_parts(document.blocks, linker, ids)
    shuffled = settings.read(document.front, "shuffle", bool, False, problems)
    parts, pools = read_pools(
        parts, {"shuffle": document.front["shuffle"]} if shuffled else {}, ids, problems
    )
    check_totals(parts, pools, problems)
    parts = [with_images(part, path.parent, problems) if isinstance(part, Prose) else part for part in parts]
    exam = replace(exam, parts=tuple(parts), providers=tuple(providers), pools=tuple(pools))
    check_values(exam, problems)
    if not exam.exercises and not problems:
        problems.add(Place(path.name, 1), "This exam has no exercises.", "Add `exercise=True` to a chunk.")

    if problems:
        raise InputError(_in_order(problems, path))
    return with_title(exam, path.stem)


def _in_order(problems: Problems, path: Path) -> list[Problem]:
    """Places hold bare names, so that a bundle is the same wherever it is built. People need the path."""
    ordered = sorted(
        set(problems),
        key=lambda p: (p.place.file != path.name, p.place.file, p.place.cell, p.place.line, p.cause),
    )
    return [replace(p, place=replace(p.place, file=str(path.parent / p.place.file))) for p in ordered]
