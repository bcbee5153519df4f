"""Markdown, R Markdown, Quarto and MyST: which lines are chunks, and which are prose."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from examc.document import slips
from examc.document.blocks import Block, Document, Passage, Problems, Settings, read_yaml
from examc.model.inline import CODE
from examc.model.languages import language_named
from examc.model.problems import Place

_DEEPEST = 100
PARSER = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).disable(["inline", "text_join"])

_FRONT_MATTER = re.compile(
    r"(\s*---[ \t]*\n)(?![ \t]*\n\s*+[^a-z#])(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_HEADER = re.compile(r"\{\s*([A-Za-z][\w+#-]*)(?![^\s,}])(.*)\}(.*)")
_DIRECTIVES = re.compile(
    r"admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|math|figure|image"
    r"|(list-|csv-)?table|code|code-block|epigraph|margin|sidebar|mermaid|dot|verbatim"
)
# The second form is the link that authors use as a comment; +++ parts MyST's cells.
_ASIDES = re.compile(
    rf"{CODE}|(?P<aside><!--(?s:.*?)(?:-->|\Z)|^\[[^\]\n]*\]: *(?:#|<>) .*|^\+\+\+(?: .*)?$)", re.MULTILINE
)


def read_markdown(text: str, file: str, problems: Problems) -> Document:
    front, rest, place = split_front_matter(text, Place(file, 1), problems)
    return Document(front, list(read_blocks(rest, place, problems)))


def split_front_matter(text: str, place: Place, problems: Problems) -> tuple[Settings, str, Place]:
    match = _FRONT_MATTER.match(text)
    if not match or not re.search(r"(?m)^[\w\"' .-]+:", match[2]):
        if re.match(r"\s*---[ \t]*\n[\w-]+:", text):
            problems.add(place, "The front matter is never closed.", "End it with a line of `---`.")
        return {}, text, place
    front = read_yaml(match[2].replace("\xa0", " "), place.below(match[1].count("\n")), problems)
    return front, text[match.end() :], place.below(match[0].count("\n"))


def read_blocks(text: str, place: Place, problems: Problems) -> Iterator[Passage | Block]:
    lines = text.split("\n")
    found: dict[str, dict[str, dict[str, str]]] = {}
    tokens = PARSER.parse(text, found)
    references = {
        f"[{label.lower()}]": "\n".join(lines[slice(*link["map"])])
        for label, link in found.get("references", {}).items()
    }
    done = 0
    for token in tokens:
        # Past its limit the parser stops looking, and would miss a chunk.
        if token.map and token.level == _DEEPEST - 2:
            problems.add(
                place.below(token.map[0]), "Lists and quotes are nested too deeply.", "Flatten them."
            )
        if not token.map or token.type not in ("fence", "code_block", "html_block", "inline"):
            continue
        first, last = token.map
        header = _HEADER.fullmatch(token.info.strip()) if token.type == "fence" else None
        if not header or _DIRECTIVES.fullmatch(header[1].lower()):
            slips.in_prose(token, place.below(first), problems)
            continue
        yield from _passage(lines[done:first], place.below(done), references, problems)
        yield _block(token, header, place.below(first), problems)
        done = last
        _outdent(lines, last, lines[first].index(token.markup))
    yield from _passage(lines[done:], place.below(done), references, problems)


def _block(token: Token, header: re.Match[str], place: Place, problems: Problems) -> Block:
    slips.in_chunk(token, place, problems)
    myst = header[1].lower() == "code-cell"
    block = Block(
        language_named(header[3].strip() if myst else header[1]), token.content, place, place.below(1)
    )
    block.take_header(header[2] if myst else f"{header[2]},{header[3]}", place, problems)
    block.take_option_lines(problems, myst)
    return block


def _outdent(lines: list[str], first: int, indent: int) -> None:
    """The rest of a list item starts a new cell after its chunk, where its indent would make it code."""
    for index in range(first, len(lines) if indent > 3 else 0):
        if lines[index][:indent].strip() or slips.OPENER.match(lines[index]):
            break
        lines[index] = lines[index][indent:]


def _passage(
    lines: list[str], place: Place, references: dict[str, str], problems: Problems
) -> Iterator[Passage]:
    whole = "\n".join(lines)

    def without_aside(match: re.Match[str]) -> str:
        aside = match["aside"] or ""
        if aside.startswith("<!--") and not aside.endswith("-->"):
            fix = "Close it with `-->` before the next chunk, or start a line with `<!--` to take chunks in."
            problems.add(
                place.below(whole.count("\n", 0, match.start())), "This comment is never closed.", fix
            )
        return "" if aside else match[0]

    # Students can open any Markdown cell, so a comment would be no secret from them.
    text = _ASIDES.sub(without_aside, whole)
    if not text.strip("> \t\n"):
        return
    blank = text[: len(text) - len(text.lstrip())].count("\n")
    text = "\n".join(text.split("\n")[blank:]).rstrip()
    # Each passage becomes a cell of its own, where a link defined in another means nothing.
    used = dict.fromkeys(references.get(label.lower(), "") for label in re.findall(r"\[[^\[\]]+\]", text))
    links = [link for link in used if link not in text and not _ASIDES.match(link)]
    yield Passage("\n\n".join([text, *links]), place.below(blank))
