"""Other tools' documents, rewritten as exams."""

from pathlib import Path

from msgspec import Struct

from examc.build import load_bundle
from examc.document.blocks import Problems
from examc.document.text import read_text
from examc.importers import learnr, nbgrader, otter
from examc.importers.draft import Draft
from examc.importers.files import gather_files
from examc.importers.source import read_source
from examc.importers.writing import as_markdown, as_notebook
from examc.model.problems import InputError, Place, Problem

__all__ = ["Imported", "import_exam"]


class Imported(Struct, frozen=True):
    """`notes` list what was changed or left behind. `faults` must be put right before the exam builds."""

    tool: str
    exercises: int
    points: float
    files: tuple[str, ...]
    notes: tuple[Problem, ...]
    faults: tuple[Problem, ...]


def import_exam(source: Path | str, out: Path | str, *, force: bool = False) -> Imported:
    """Write `out`, as Markdown or as a notebook, and copy the data files beside it."""
    source, out = Path(source), Path(out)
    if out.suffix.lower() not in (".md", ".rmd", ".qmd", ".ipynb"):
        raise InputError([Problem(Place(str(out)), "An exam can't have this ending.", "Use .md or .ipynb.")])
    if out.resolve() == source.resolve():
        raise InputError(
            [Problem(Place(str(out)), "This is the source itself.", "Give the exam another name.")]
        )
    draft = _read(source)
    if not draft.points and not draft.problems:
        draft.problems.add(Place(str(source)), f"This {draft.tool} document has no exercises.", "")
    if draft.problems:
        raise InputError(draft.problems)
    files = gather_files(draft, source, out)
    text = as_notebook(draft) if out.suffix.lower() == ".ipynb" else as_markdown(draft)
    _write({**{out.parent / name: data for name, data in files.items()}, out: text.encode()}, force)
    try:
        load_bundle(out)
        faults: tuple[Problem, ...] = ()
    except InputError as error:
        faults = error.problems
    notes = sorted(dict.fromkeys(draft.notes), key=lambda note: (note.place.cell, note.place.line))
    return Imported(draft.tool, len(draft.points), sum(draft.points), tuple(files), tuple(notes), faults)


def _read(path: Path) -> Draft:
    problems = Problems()
    text = read_text(path, Place(str(path)), problems)
    if text is None:
        raise InputError(problems)
    text = text.replace("\r\n", "\n")
    if path.suffix.lower() != ".ipynb" and not text.lstrip().startswith("{"):
        return learnr.convert(text, path)
    source = read_source(text, path)
    for tool in (otter, nbgrader):
        if tool.wrote(source):
            draft: Draft = tool.convert(source)
            return draft
    cause = "No cell has nbgrader's metadata or otter's BEGIN QUESTION."
    raise InputError([Problem(Place(str(path)), cause, "Give the instructor's source notebook.")])


def _write(files: dict[Path, bytes], force: bool) -> None:
    changed = {path: data for path, data in files.items() if not path.is_file() or path.read_bytes() != data}
    if taken := [path for path in changed if path.exists() and not force]:
        fix = "Import into another folder, or add --force to replace it."
        raise InputError(Problem(Place(str(path)), "This file is there already.", fix) for path in taken)
    for path, data in changed.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
