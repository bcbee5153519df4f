"""The data files and images that go with an imported exam."""

import glob
import re
from base64 import b64decode
from pathlib import Path
from urllib.parse import unquote

from examc.document.blocks import Problems
from examc.document.images import with_images
from examc.importers.draft import Chunk, Draft, Passage
from examc.model.exam import Prose
from examc.model.problems import Place

MAX_BYTES = 1 << 30
_DOCUMENTS = (".ipynb", ".rmd", ".qmd", ".bundle", ".pyc")


def gather_files(draft: Draft, source: Path, out: Path) -> dict[str, bytes]:
    """What to put beside the exam. Afterwards `draft.files` lists those that students get."""
    folder, place = source.parent, Place(str(source))
    wanted = draft.files or dict.fromkeys(_implied(draft, source), place)
    files: dict[str, bytes] = {}
    room, draft.files = MAX_BYTES, {}
    for pattern, place in wanted.items():
        paths = [] if Path(pattern).is_absolute() or ".." in Path(pattern).parts else _below(folder, pattern)
        if not paths:
            draft.note(
                place, f"`{pattern}` isn't in the source's folder.", "Copy it in and add it to `files`."
            )
        for path in paths:
            name = path.relative_to(folder).as_posix()
            if path.suffix.lower() in _DOCUMENTS or path.resolve() in (out.resolve(), source.resolve()):
                continue
            if (room := room - path.stat().st_size) < 0 or _may_leak(name, data := path.read_bytes(), source):
                cause = f"`{name}` is too big, or may hold answers."
                draft.note(place, cause, "Copy it and add it to `files` if students need it.")
            else:
                files[name], draft.files[name] = data, place
    for part in draft.parts:
        if isinstance(part, Passage):
            _images(part, folder, files, draft)
    return files


def _implied(draft: Draft, source: Path) -> list[str]:
    """nbgrader hands out an assignment's whole folder. Anywhere else, only what the code names is safe."""
    entries = sorted(p for p in source.parent.iterdir() if not p.name.startswith((".", "__pycache__")))
    if draft.tool == "nbgrader" and source.resolve().parent.parent.name == "source":
        return [path.name for path in entries]
    text = "\n".join(part.source for part in draft.parts if isinstance(part, Chunk))
    imported = set(re.findall(r"(?m)^\s*(?:import|from) (\w+)", text))
    quoted = {name.removeprefix("./") for name in re.findall(r"""["']([\w./ -]{1,200})["']""", text)}
    tops = {name.partition("/")[0] for name in quoted}
    modules = [p.name for p in entries if p.name.removesuffix(".py") in imported]
    for name in sorted(quoted):
        if re.search(r"\.(csv|tsv|xlsx?|json|gz|parquet|npy)$", name) and not (source.parent / name).exists():
            draft.note(Place(str(source)), f"The code names `{name}`, which isn't beside the source.")
    return [*modules, *(path.name for path in entries if path.name in tops)]


def _may_leak(name: str, data: bytes, source: Path) -> bool:
    export = name in (f"{source.stem}{ending}" for ending in (".md", ".py", ".html", ".pdf", ".tex"))
    marked = re.search(rb"BEGIN (SOLUTION|HIDDEN TESTS)|# ?SOLUTION", data)
    return bool(export or marked or re.search(r"(?i)solution|answer.?key", name))


def _below(folder: Path, pattern: str) -> list[Path]:
    matches = [pattern] if (folder / pattern).exists() else sorted(glob.glob(pattern, root_dir=folder))
    paths = [p for m in matches for p in [folder / m, *sorted((folder / m).rglob("*"))] if p.is_file()]
    return [
        p for p in paths if not any(s.startswith((".", "__pycache__")) for s in p.relative_to(folder).parts)
    ]


def _images(passage: Passage, folder: Path, files: dict[str, bytes], draft: Draft) -> None:
    missing = Problems()
    prose = with_images(Prose("", passage.text, passage.place, passage.attachments), folder, missing)
    text = prose.markdown
    for name, kinds in prose.attachments.items():
        path = Path(unquote(re.split("[?#]", name)[0])).as_posix()
        if f"attachment:{name}" in unquote(text):
            path = f"images/{passage.place.cell or passage.place.line}-{re.sub(r'[^A-Za-z0-9.]+', '-', name)}"
            text = re.sub(r"attachment:([^)\"'>]+)", lambda m: path if unquote(m[1]) == name else m[0], text)  # noqa: B023
        files[path] = b64decode(next(iter(kinds.values()), "").encode() + b"==")
    for problem in missing:
        link = problem.cause.split("`")[1]
        draft.note(passage.place, f"The image `{link}` isn't there, so it was left out.")
        shown = rf"!\[[^\]\n]*\]\(\s*<?{re.escape(link)}[^)\n]*\)|<img\b[^>]*{re.escape(link)}[^>]*>"
        text = re.sub(shown, "*(missing image)*", text)
    passage.text = text
