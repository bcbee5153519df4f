"""The document's blocks become the exam's parts. A chunk that could leak stops the build."""

import re
from collections import Counter
from hashlib import sha256

from examc.document import settings, slips
from examc.document.blocks import Block, Passage, Problems
from examc.document.exercises import SHOWN, Linker, check_syntax, is_exercise, is_question
from examc.document.markdown import read_blocks
from examc.model.exam import Chunk, Given, Part, Prose

_HIDDEN_SUFFIX = re.compile(r"[-_.](solution|soln?|check)$", re.IGNORECASE)


class Ids:
    """A part's id comes from its label, or else its own text, so that editing others leaves it alone."""

    def __init__(self) -> None:
        self.seen: Counter[str] = Counter()

    def make(self, kind: str, key: str) -> str:
        name = f"{kind}-{sha256(key.encode(errors='replace')).hexdigest()[:10]}"
        self.seen[name] += 1
        return name if self.seen[name] == 1 else f"{name}-{self.seen[name]}"


def read_parts(blocks: list[Passage | Block], linker: Linker, ids: Ids) -> tuple[list[Part], list[Chunk]]:
    """The parts, and the data providers."""
    problems = linker.problems
    chunks = [block for block in blocks if isinstance(block, Block)]
    exercises = {b: linker.exercise(b, ids.make("exercise", b.label)) for b in chunks if is_exercise(b)}
    labels = {slips.plain(block.label) for block in exercises} - {""}
    for label, samples in linker.samples.items():
        problems.add(samples[0].place, f"No exercise is labelled `{label}`.", "Correct `sample`.")
    parts: list[Part] = []
    providers = []
    for block in blocks:
        if isinstance(block, Passage):
            slips.markers(re.sub(r"(?ms)^ *(````+).*?^ *\1", "", block.text), block.place, problems)
            parts.append(Prose(ids.make("prose", block.text), block.text, block.place, block.attachments))
            continue
        settings.check_names(block, problems)
        provides = settings.read(block.options, "provider", bool, False, problems)
        _check_options_apply(block, linker.uses[block], problems)
        if block in exercises:
            _check_exercise_name(block, labels, problems)
            parts += [exercises[block]] if _is_included(block, problems) else []
        elif provides:
            providers.append(linker.chunk(block, linker.exam.language))
            if linker.exam.language == "python":
                check_syntax(providers[-1], problems)
        elif linker.uses[block]:
            _check_uses(block, linker.uses[block], labels, problems)
        elif "sample" not in block.options and _is_included(block, problems):
            parts += _given(block, labels, linker, ids)
    return parts, providers


def _is_included(block: Block, problems: Problems) -> bool:
    # R Markdown runs such a chunk on its server, and never shows it.
    if "context" in block.options and block.options["context"].value != "render":
        return False
    return bool(settings.read(block.options, "include", bool, True, problems))


def _given(block: Block, labels: set[str], linker: Linker, ids: Ids) -> list[Part]:
    problems = linker.problems
    tag = block.options.get("tags")
    name = next(
        (str(block.options[key].value) for key in ("label", "name", "id") if key in block.options), ""
    )
    if role := slips.hidden_role(name, labels):
        fix = f'Link it with `exercise.{role}="{name}"`, hide it with `include=False`, or rename it.'
        problems.add(block.place, f"`{name}` is named like a {role}, but no exercise refers to it.", fix)
    elif tag:
        problems.add(
            tag.place, f"The tag `{tag.value}` hides nothing.", "Use the tag `include=False`, or remove it."
        )
    if "file" in block.options:
        problems.add(
            block.place, "`file` belongs on a chunk that an exercise names.", "Link the chunk, or remove it."
        )
    # In knitr these two may be line numbers or expressions, which only ever mean "partly".
    echo, runs = (
        settings.yes_or_no(block.options[key]) is not False if key in block.options else True
        for key in ("echo", "eval")
    )
    if not block.body.strip() or not (echo or (runs and block.language not in ("css", "js"))):
        return []
    slips.in_shown_code(block.body, block.start, problems)
    if block.language == "markdown":
        inner = list(read_blocks(block.body, block.start, problems))
        for each in (each for each in inner if isinstance(each, Block)):
            problems.add(each.place, "This chunk is inside another.", "Give it a cell of its own.")
        passages = (each for each in inner if isinstance(each, Passage))
        return [Prose(ids.make("prose", p.text), p.text, p.place, block.attachments) for p in passages]
    if not runs:
        chunk = linker.chunk(block)
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", chunk.source)), default=0))
        return [
            Prose(
                ids.make("prose", chunk.source),
                f"{fence}{chunk.language}\n{chunk.source}\n{fence}",
                block.place,
            )
        ]
    chunk = linker.chunk(block, linker.exam.language)
    return [Given(ids.make("given", block.label or chunk.source), chunk, collapsed=not echo)]


def _check_options_apply(block: Block, uses: set[str], problems: Problems) -> None:
    settings.read(block.options, "exercise", bool, False, problems)
    for key, setting in block.options.items():
        if key.startswith("exercise.") and not is_exercise(block):
            problems.add(
                block.place, "This chunk has an exercise's options, but isn't one.", "Add `exercise=True`."
            )
        elif key in (*settings.QUESTION_OPTIONS, "type") and not is_question(block):
            problems.add(
                setting.place, f"`{key}` belongs on a question.", "Open the chunk with ```{question."
            )
        elif key == "points" and "sample" not in block.options:
            problems.add(
                setting.place, "`points` belongs on a sample answer.", "Did you mean `exercise.points`?"
            )
        elif key == "inside" and "check" not in uses and _is_included(block, problems):
            problems.add(
                setting.place, "`inside` belongs on a check.", "Name this chunk in an `exercise.check`."
            )
        elif key in ("provider", "sample", "file") and is_exercise(block):
            problems.add(
                setting.place, f"`{key}` doesn't belong on an exercise.", "Give it a chunk of its own."
            )


def _check_exercise_name(block: Block, labels: set[str], problems: Problems) -> None:
    suffix = _HIDDEN_SUFFIX.search(block.label)
    if suffix and slips.plain(block.label[: suffix.start()]) in labels:
        cause = (
            f"`{block.label}` is named like part of another exercise, but students would get it as a starter."
        )
        problems.add(block.place, cause, "Remove `exercise=True` and link it, or rename it.")


def _check_uses(block: Block, uses: set[str], labels: set[str], problems: Problems) -> None:
    shown, hidden = sorted(uses.intersection(SHOWN)), sorted(uses.difference(SHOWN))
    named = _HIDDEN_SUFFIX.search(block.label)
    if shown and (hidden or named):
        role = hidden[0] if hidden else slips.hidden_role(block.label, labels)
        cause = f"`{block.label}` looks like a {role}, but students would see it as {shown[0]}."
        problems.add(block.place, cause, f"Give the {shown[0]} a chunk and a label of its own.")
