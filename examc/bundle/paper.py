"""From the exam as written to the paper that one student sits."""

import re
import zlib
from collections.abc import Iterator
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from examc.bundle.draws import drawn_options, drawn_parts
from examc.model import inline
from examc.model.exam import Chunk, Exam, Exercise, Given, Part, Prose
from examc.model.languages import facts_of
from examc.model.options import Options
from examc.model.question import LETTERS, Choice, Essay, Item, Number, Text, pattern_of


class Variant(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the data provider gave one student: code that defines each variable, and each inline value's text.

    `exact` holds the values that were rounded for `inline`, in full, for keys.
    """

    public: dict[str, str] = {}
    private: dict[str, str] = {}
    inline: dict[str, str] = {}
    exact: dict[str, str] = {}

    def packed(self) -> bytes:
        return zlib.compress(msgspec.json.encode(self), 1)

    @classmethod
    def unpacked(cls, data: bytes) -> "Variant":
        return msgspec.json.decode(zlib.decompress(data), type=cls)


def make_paper(exam: Exam, student: str, variant: Variant) -> Exam:
    parts: list[Part] = []
    if variant.public:
        note = f"{facts_of(exam.language).comment} {exam.messages.say('Your data. Run this cell first.')}"
        chunk = Chunk("", f"{note}\n{_code(variant.public)}", exam.providers[0].place, exam.language)
        parts.append(Given("variant-values", chunk, collapsed=len(chunk.source) > 600))
    switches = facts_of(exam.language).switches
    settled = Options()
    number = 0
    for part in drawn_parts(exam, student):
        if isinstance(part, Prose) and variant.inline:
            part = replace(part, markdown=inline.fill(part.markdown, exam.language, variant.inline))
        elif isinstance(part, Exercise):
            number += 1
            part = _exercise(exam, student, variant, part, number)
            if isinstance(part.question, Choice):
                listing = "\n".join(f"- {line}" for line in _lettered(part.question.items))
                parts.append(Prose(f"{part.id}-options", listing, part.starter.place))
            if not part.question:
                parts += _switched(part, settled, switches, exam)
                settled = part.options
        parts.append(part)
    paper = replace(exam, parts=tuple(parts), providers=(), pools=(), private=_code(variant.private))
    if not exam.varies:
        return paper
    pooled = {part for pool in exam.pools for section in pool.sections for part in section}
    drawn = sorted(exercise.label for exercise in paper.exercises if exercise.id in pooled)
    digest = sha256(msgspec.json.encode([variant.public, drawn, _orders(exam, paper)], order="sorted"))
    return replace(paper, student=student, variant=digest.hexdigest()[:16])


def fingerprints(exam: Exam, student: str, variant: Variant) -> dict[str, object]:
    """All that chance decided for the student, by a name that an author would know it by."""
    paper = make_paper(exam, student, variant)
    sat = {exercise.label for exercise in paper.exercises}
    return {
        **{f"`{name}`": code for name, code in (variant.inline | variant.public | variant.private).items()},
        **{f"who gets `{exercise.label}`": exercise.label in sat for exercise in exam.exercises},
        **{f"the options of `{label}`": order for label, order in _orders(exam, paper).items()},
    }


def _orders(exam: Exam, paper: Exam) -> dict[str, list[str]]:
    varied = {
        e.label
        for e in exam.exercises
        if isinstance(e.question, Choice) and (e.question.shuffle or e.question.show)
    }
    return {
        e.label: [i.text for i in e.question.items]
        for e in paper.exercises
        if isinstance(e.question, Choice) and e.label in varied
    }


def _code(definitions: dict[str, str]) -> str:
    """The definitions in order, with the imports that they share said once."""
    lines = [line for code in definitions.values() for line in code.split("\n")]
    imports = sorted({line for line in lines if line.startswith("import ")})
    return "\n".join([*imports, *(line for line in lines if not line.startswith("import "))])


def _exercise(exam: Exam, student: str, variant: Variant, exercise: Exercise, number: int) -> Exercise:
    def fill(text: str) -> str:
        return inline.fill(text, exam.language, variant.inline)

    title = fill(exercise.options.title) or exam.messages.say("Exercise {number}", number=number)
    exercise = replace(
        exercise, options=replace(exercise.options, title=title, label=fill(exercise.options.label))
    )
    question, solution = exercise.question, exercise.solution
    if question is None:
        return exercise
    if isinstance(question, Essay):
        solution = solution and replace(solution, source=fill(solution.source))
        return replace(
            exercise,
            starter=replace(exercise.starter, source=fill(exercise.starter.source)),
            solution=solution,
        )
    keys = variant.inline | variant.exact if isinstance(question, Number) else variant.inline
    escaped = {name: re.escape(text) for name, text in keys.items()} if isinstance(question, Text) else keys
    items = tuple(
        replace(
            item,
            text=inline.fill(item.text, exam.language, escaped if pattern_of(item) else keys),
            feedback=fill(item.feedback),
            correct=fill(item.correct_if).lower() in ("true", "1") if item.correct_if else item.correct,
            correct_if="",
        )
        for item in question.items
    )
    question = replace(question, items=items)
    if isinstance(question, Choice):
        question = drawn_options(exam, student, exercise.label, question)
    model = Chunk(exercise.label, _model_answer(question), exercise.starter.place, "markdown")
    return replace(exercise, question=question, solution=model)


def _lettered(items: tuple[Item, ...]) -> list[str]:
    return [f"**{letter}.** {item.text}" for letter, item in zip(LETTERS, items, strict=False)]


def _model_answer(question: Choice | Number | Text) -> str:
    if isinstance(question, Choice):
        return "\n\n".join(
            line for line, i in zip(_lettered(question.items), question.items, strict=True) if i.correct
        )
    full = sorted((i for i in question.items if i.weight in (None, 1)), key=lambda i: bool(pattern_of(i)))
    return f"`` {full[0].text} ``"


def _switched(
    exercise: Exercise, settled: Options, switches: dict[str, dict[object, str]], exam: Exam
) -> Iterator[Given]:
    """Code that gives a stock kernel this exercise's settings, where they or the last one's are unusual."""
    lines = [
        code[getattr(exercise.options, name)]
        for name, code in switches.items()
        if {getattr(exercise.options, name), getattr(settled, name)} != {getattr(Options(), name)}
    ]
    if lines:
        note = exam.messages.say("Settings for the next exercise. Run this cell.")
        lines.insert(0, f"{facts_of(exam.language).comment} {note}")
        chunk = Chunk("", "\n".join(lines), exercise.starter.place, exam.language)
        yield Given(f"{exercise.id}-settings", chunk, collapsed=True)
