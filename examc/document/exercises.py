"""Chunks become exercises, and each other chunk is put to its one use: shown to students, or hidden."""

import ast
import re
import warnings
from collections import defaultdict
from difflib import get_close_matches
from pathlib import Path

import msgspec

from examc.document import settings, slips
from examc.document.blocks import Block, Problems, Setting, Settings, read_yaml
from examc.document.inplace import split_solution
from examc.document.questions import Signed, read_question
from examc.document.text import read_text
from examc.model.exam import Chunk, Exam, Exercise, RubricItem, Sample
from examc.model.languages import facts_of
from examc.model.options import Options
from examc.model.problems import Place
from examc.model.question import Essay, Question

SHOWN = ("setup", "examples")


def is_question(block: Block) -> bool:
    return block.language == "question" or "question" in block.options


def is_exercise(block: Block) -> bool:
    return is_question(block) or (
        "exercise" in block.options and bool(settings.yes_or_no(block.options["exercise"]))
    )


class Linker:
    """Follows the labels that exercises name. `uses` says afterwards what each chunk was taken for."""

    def __init__(
        self, blocks: list[Block], exam: Exam, defaults: Settings, folder: Path, problems: Problems
    ) -> None:
        self.exam, self.defaults, self.folder, self.problems = exam, defaults, folder, problems
        self.options = settings.read_options(defaults, Options(), problems)
        self.uses: dict[Block, set[str]] = defaultdict(set)
        self.labelled: dict[str, Block] = {}
        self.samples: dict[str, list[Block]] = defaultdict(list)
        seen: dict[str, Block] = {}
        for block in blocks:
            first = seen.setdefault(block.label.casefold(), block)
            self.labelled.setdefault(block.label, block)
            if block.label and first is not block:
                problems.add(
                    block.place, f"The label `{block.label}` is also used at {first.place}.", "Rename one."
                )
            if "sample" in block.options:
                self.samples[str(block.options["sample"].value)].append(block)

    def exercise(self, block: Block, part: str) -> Exercise:
        problems = self.problems
        if not re.fullmatch(r"\w[\w .:+-]{0,99}", block.label):
            cause = f"`{block.label}` can't be a label." if block.label else "This exercise has no label."
            problems.add(
                block.place,
                cause,
                "Name it in letters, digits and dashes, as in `{python q1, exercise=True}`.",
            )
        own = {key[9:]: setting for key, setting in block.options.items() if key.startswith("exercise.")}
        options = settings.read_options(own, self.options, problems)
        question = (
            read_question(block, options.points, self.exam.language, problems) if is_question(block) else None
        )
        named = own if question else {**self.defaults, **own}
        links = {role: self._link(block, role, named.get(role), question) for role in settings.LINKS}
        starter, solution = self._starter(block, question)
        if solution and links["solution"]:
            problems.add(
                block.place, "This exercise has two solutions.", "Keep the one in place or the linked one."
            )
        if not question:
            self._check_switches(block, options)
        links["solution"] = links["solution"] or solution
        return Exercise(
            id=part,
            label=block.label,
            starter=starter,
            options=options,
            question=question,
            samples=tuple(self._sample(each, options.points) for each in self.samples.pop(block.label, ())),
            rubric=self._rubric(own.get("rubric") or self.defaults.get("rubric")),
            **links,
        )

    def chunk(self, block: Block, language: str = "") -> Chunk:
        """The block's code, which must be in `language` if that is given."""
        written = block.language or language or self.exam.language
        if language and written != language and {written, language} != {"racket", "scheme"}:
            fix = f"Write it in {language}, or add `eval=False` to show it or `include=False` to hide it."
            self.problems.add(
                block.place, f"This chunk is in {written}, but it would run as {language}.", fix
            )
        blank = re.match(r"(?:[ \t]*\n)*", block.body)
        assert blank
        return Chunk(
            block.label, block.body[blank.end() :].rstrip(), block.start.below(blank[0].count("\n")), written
        )

    def _starter(self, block: Block, question: Question | None) -> tuple[Chunk, Chunk | None]:
        facts, say = facts_of(self.exam.language), self.exam.messages.say
        if question and not isinstance(question, Essay):
            blank = facts.blank.format(name="answer_" + re.sub(r"\W", "_", block.label, flags=re.ASCII))
            return Chunk(block.label, blank, block.start, self.exam.language if blank else "markdown"), None
        if question:
            whole, stub = (
                msgspec.structs.replace(self.chunk(block), language="markdown"),
                say("*Write your answer here.*"),
            )
        else:
            whole = self.chunk(block, self.exam.language)
            stub = f"{facts.comment} {say('Your code here')}" + "\n..." * (self.exam.language == "python")
        starter, solution = split_solution(whole.source, whole.place, stub, self.problems)
        if question and solution is None:
            starter, solution = stub, whole.source
        slips.in_shown_code(starter, whole.place, self.problems)
        model = msgspec.structs.replace(whole, source=solution) if solution else None
        return msgspec.structs.replace(whole, source=starter), model

    def _find(self, label: str, place: Place, use: str) -> Block | None:
        block = self.labelled.get(label) if label else None
        if not block:
            close = get_close_matches(label, self.labelled, 1, 0.8) if len(self.problems) < 100 else []
            fix = f"Did you mean `{close[0]}`?" if close else "Add that chunk, or correct the label."
            self.problems.add(place, f"No chunk is labelled `{label}`.", fix)
        elif is_exercise(block) or block.options.keys() & {"provider", "sample"}:
            self.problems.add(
                place, f"`{label}` has a use already, so it can't be a {use}.", "Link a plain chunk."
            )
            return None
        else:
            self.uses[block].add(use)
        return block

    def _link(
        self, owner: Block, role: str, setting: Setting | None, question: Question | None
    ) -> Chunk | None:
        if not setting:
            return None
        label = str(setting.value)
        if label not in self.labelled:
            if settings.is_unset(setting) or settings.yes_or_no(setting) is False:
                return None
            label = f"{owner.label}-{role}" if settings.yes_or_no(setting) else label
        block = self._find(label, setting.place, role)
        if not block:
            return None
        if question and role != "setup" and not (role == "solution" and isinstance(question, Essay)):
            self.problems.add(
                setting.place, f"A question has no {role}.", "Remove the link; its chunk holds its key."
            )
        if role == "check":
            return self._check(block)
        if question and role == "solution":
            return msgspec.structs.replace(self.chunk(block), language=block.language or self.exam.language)
        chunk = self._with_file(block, self.chunk(block, self.exam.language))
        if role in SHOWN:
            slips.in_shown_code(chunk.source, chunk.place, self.problems)
        return chunk

    def _check(self, block: Block) -> Chunk:
        inside = settings.read(block.options, "inside", bool, False, self.problems)
        if not inside and block.language == self.exam.language != "python":
            fix = "Add `inside=True` to run it in the student's kernel, or write it in Python."
            self.problems.add(block.place, f"This check is in {block.language}.", fix)
            inside = True
        chunk = self._with_file(block, self.chunk(block, self.exam.language if inside else "python"))
        if not chunk.source:
            self.problems.add(
                block.place, "This check is empty.", "Write a check, or unlink it to mark by hand."
            )
        if chunk.language == "python":
            check_syntax(chunk, self.problems, magics=inside)
        return msgspec.structs.replace(chunk, inside=inside)

    def _with_file(self, block: Block, chunk: Chunk) -> Chunk:
        name = settings.read(block.options, "file", str, "", self.problems)
        if not name:
            return chunk
        if chunk.source:
            self.problems.add(block.place, "This chunk has both a file and code.", "Keep one.")
        source = read_text(self.folder / name, block.place, self.problems)
        return Chunk(
            chunk.label,
            "pass" if source is None else source.rstrip(),
            Place(name, 1),
            chunk.language,
            file=name,
        )

    def _check_switches(self, block: Block, options: Options) -> None:
        for name in {"autocomplete", "df_print"} - facts_of(self.exam.language).switches.keys():
            if getattr(options, name) != getattr(Options(), name):
                self.problems.add(
                    block.place, f"`{name}` can't be set for {self.exam.language}.", "Remove it."
                )

    def _sample(self, block: Block, most: float) -> Sample:
        points = settings.read(block.options, "points", Signed, 0, self.problems)
        if "points" not in block.options or points > most:
            fix = f"Give the mark that it should get, up to `points={most:g}`."
            self.problems.add(block.place, "This sample answer has no mark that it could get.", fix)
        return Sample(self.chunk(block), points)

    def _rubric(self, setting: Setting | None) -> tuple[RubricItem, ...]:
        if not setting or settings.is_unset(setting):
            return ()
        if isinstance(setting.value, dict):
            items = {text: Setting(points, setting.place) for text, points in setting.value.items()}
        elif isinstance(setting.value, list):
            self.problems.add(
                setting.place, "A rubric can't be a list.", 'Write it as `{"Names the cause": 2}`.'
            )
            return ()
        else:
            block = self._find(setting.value, setting.place, "rubric")
            items = read_yaml(block.body, block.start, self.problems) if block else {}
        return tuple(RubricItem(text, settings.read(items, text, Signed, 0, self.problems)) for text in items)


def check_syntax(chunk: Chunk, problems: Problems, magics: bool = False) -> None:
    if magics and re.search(r"(?m)^\s*(?:\w+ *= *)?[%!]", chunk.source):
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(
                chunk.source, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if magics else 0, dont_inherit=True
            )
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        place = chunk.place.below((getattr(error, "lineno", 1) or 1) - 1)
        problems.add(place, f"This isn't valid Python: {getattr(error, 'msg', error)}.", "Correct the line.")
