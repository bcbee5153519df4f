"""Where an exam's text asks for the data provider's values."""

import re
from collections.abc import Iterator

from examc.document.blocks import Problems
from examc.model.exam import Exam, Exercise, Prose
from examc.model.inline import expressions
from examc.model.problems import Place
from examc.model.question import Choice, Essay


def inline_values(exam: Exam) -> dict[str, Place]:
    found = [(value, place) for value, place, _ in _uses(exam)]
    return dict(reversed(found))


def check_values(exam: Exam, problems: Problems) -> None:
    if exam.providers and exam.language not in ("python", "r"):
        problems.add(exam.providers[0].place, "A data provider must be in Python or R.", "Remove `provider`.")
    for provider in exam.providers[1:]:
        if not provider.label or not exam.providers[0].label:
            fix = "Label each one: the label seeds its numbers."
            problems.add(provider.place.below(-1), "There are several data providers.", fix)
    for exercise in exam.exercises if exam.providers else ():
        for name in _keys(exercise, exam.language):
            if re.fullmatch(r"[^\W\d_][\w.]*" if exam.language == "r" else r"[^\W\d_]\w*", name):
                cause = f"The key `{name}` is a public variable, so students would find it in their notebook."
                problems.add(exercise.starter.place, cause, "Begin its name with `_`, or in R with a dot.")
    for value, place, is_prompt in _uses(exam):
        if not exam.providers:
            problems.add(
                place, f"Nothing provides the inline value `{value}`.", "Add a chunk with `provider=True`."
            )
        elif exam.language == "python" and not _is_expression(value):
            problems.add(place, f"The inline value `{value}` isn't a Python expression.", "Correct it.")
        elif is_prompt and re.search(r"""(?<![\w.)\]"'])(?:_\w|\.[A-Za-z])""", value):
            fix = "Show a variable whose name starts with a letter."
            problems.add(place, f"`{value}` stays with the author, but this would show it to students.", fix)


def _keys(exercise: Exercise, language: str) -> Iterator[str]:
    question = exercise.question
    for item in () if question is None or isinstance(question, Essay) else question.items:
        if isinstance(question, Choice) or item.weight in (None, 1):
            key = item.correct_if if isinstance(question, Choice) else item.text
            yield from (value for value, _ in expressions(key, language))


def _is_expression(text: str) -> bool:
    try:
        compile(text, "", "eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _uses(exam: Exam) -> Iterator[tuple[str, Place, bool]]:
    # `r n` is R Markdown's spelling. In another language it is a value only if something could provide it.
    language = exam.language if exam.providers or exam.language == "r" else ""
    for part in exam.parts:
        if isinstance(part, Prose):
            for value, line in expressions(part.markdown, language):
                yield value, part.place.below(line), True
        elif isinstance(part, Exercise):
            texts = [(part.options.title, True), (part.options.label, True)]
            if isinstance(part.question, Essay):
                texts += [(part.starter.source, True), (part.solution.source if part.solution else "", False)]
            elif part.question:
                texts += [
                    (text, False) for i in part.question.items for text in (i.text, i.feedback, i.correct_if)
                ]
            for text, is_prompt in texts:
                for value, _ in expressions(text, language):
                    yield value, part.starter.place, is_prompt
