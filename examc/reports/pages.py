"""The parts that feedback pages, the class report and the marking app share."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from examc.gradebook import ExerciseGrade
from examc.gradebook.grades import number
from examc.markup import CODE_CSS, clean_html, highlight, render_markdown, render_message
from examc.model.exam import Chunk, Exam, Exercise, Prose
from examc.model.messages import Messages
from examc.model.question import Essay
from examc.model.result import Cell, CheckResult, Output

LONGEST_TEXT = 20_000
LONGEST_SOURCE = 100_000
MOST_OUTPUTS = 100
TEMPLATES = Path(__file__).parent / "templates"
IMAGES = {"png": "image/png", "jpeg": "image/jpeg", "svg": "image/svg+xml"}
_ANSI = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


# What the author wrote is the same on many pages. The caches are bounded, because variants are not.
@lru_cache(256)
def chunk(code: Chunk) -> Markup:
    if code.language in ("markdown", "md"):
        return _written(render_markdown(code.source))
    return highlight(code.source, code.language)


@lru_cache(256)
def _prose(markdown: str, attachments: tuple[tuple[str, str, str], ...]) -> Markup:
    return render_markdown(markdown, {name: {kind: data} for name, kind, data in attachments})


def prose(part: Prose) -> Markup:
    images = ((name, *image) for name, kinds in part.attachments.items() for image in list(kinds.items())[:1])
    return _prose(part.markdown, tuple(images))


def clip(text: str, most: int = LONGEST_TEXT) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}\n[…]\n{text[-most // 2 :]}"


def image_url(output: Output) -> str:
    """As an `img`, an SVG's scripts never run."""
    data = b64encode(output.data.encode()).decode() if output.data.lstrip().startswith("<") else output.data
    return f"data:{IMAGES[output.kind]};base64,{data}"


def show_output(output: Output, plot: str) -> Markup:
    if output.kind in IMAGES:
        return Markup('<img class="plot" alt="{}" src="{}">').format(plot, image_url(output))
    if output.kind == "html":
        return Markup('<div class="rich">{}</div>').format(clean_html(output.data[: 10 * LONGEST_TEXT]))
    if output.kind in ("markdown", "latex"):
        return Markup('<div class="rich">{}</div>').format(render_markdown(clip(output.data), author=False))
    return Markup(
        f'<pre class="output {output.kind}">{escape(_ANSI.sub("", clip(output.data)).rstrip())}</pre>'
    )


def show_cells(
    cells: Sequence[Cell],
    paper: Exam,
    exercise: Exercise | None = None,
    grade: ExerciseGrade | None = None,
    whole: bool = True,
) -> Iterator[tuple[Cell, Markup]]:
    """A student's cells, with the lines that failed checks point at marked. Unless `whole`, only those."""
    faults = [check.lines for check in grade.checks if check.lines and not check.passed] if grade else []
    above = 0
    for cell in cells:
        source, marked = clip(cell.source, LONGEST_SOURCE), set[int]()
        if cell.role == "answer":
            height = cell.source.count("\n") + 1
            for first, last in faults:
                marked.update(range(max(first - above, 1), min(last - above, height) + 1))
            above += height
        question = exercise.question if exercise and cell.role == "answer" else None
        if not source.strip():
            continue
        if not whole:
            if marked or cell.outputs:
                yield cell, highlight(source, paper.language, marked, rest=False) if marked else Markup()
        elif isinstance(question, Essay):
            yield cell, _written(render_markdown(source, author=False))
        else:
            yield cell, highlight(source, "text" if question else paper.language, marked)


def _written(html: Markup) -> Markup:
    return Markup('<div class="written">{}</div>').format(html)


def show_message(text: str, words: Messages) -> Markup:
    return render_message(words.translate(clip(text)))


def show_checks(checks: Sequence[CheckResult], words: Messages) -> Markup:
    """Not a template's loop: a class has tens of thousands of checks, and this is the faster."""
    passed, failed = escape(words.say("Passed")), escape(words.say("Failed"))
    items = []
    for check in checks:
        name = f" <code>{escape(clip(check.name, 2000))}</code>" if check.name else ""
        message = f"<p>{show_message(check.message, words)}</p>" if check.message else ""
        kind, verdict = ("passed", passed) if check.passed else ("failed", failed)
        items.append(f'<li class="{kind}"><b>{verdict}</b>{name}{message}</li>')
    return Markup(f'<ul class="checks">{"".join(items)}</ul>')


def environment(*folders: Path) -> Environment:
    pages = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # Folding constants takes longer than it saves.
    )
    pages.filters.update(number=number, prose=prose, chunk=chunk, message=render_message)
    pages.globals.update(
        show_checks=show_checks,
        show_message=show_message,
        show_cells=show_cells,
        show_output=show_output,
        most_outputs=MOST_OUTPUTS,
        style=Markup((TEMPLATES / "page.css").read_text(encoding="utf-8") + CODE_CSS),
    )
    return pages
