"""A question's mark. An answer that can't be read goes to a person; it is never simply wrong."""

import re
from difflib import SequenceMatcher
from fractions import Fraction

from examc.model.exam import Exercise
from examc.model.numbers import readings
from examc.model.question import LETTERS, Choice, Essay, Item, Number, Text, pattern_of
from examc.model.result import CheckResult, ExerciseResult, Status
from examc.questions.typed import Unreadable, chosen, plain, typed_lines

LONGEST = 1000


def mark(exercise: Exercise, text: str) -> ExerciseResult:
    """`exercise` comes from the student's own paper."""
    question, label, most = exercise.question, exercise.label, exercise.options.points
    unanswered = ExerciseResult(label, "unanswered", 0, most, "No answer was given.", "No answer was given.")
    if text.split() in ([], exercise.starter.source.split()):
        return unanswered
    if question is None or isinstance(question, Essay):
        return ExerciseResult(label, "manual", None, most)
    flags: tuple[str, ...] = ()
    try:
        if len(text.strip()) > LONGEST:
            raise Unreadable
        if not (lines := typed_lines(text)):
            return unanswered
        if isinstance(question, Choice):
            picks = chosen(lines, question)
            met, share = [question.items[n] for n in sorted(picks)], _choice_share(question, picks)
        elif len(lines) > 1:
            raise Unreadable
        else:
            met = (
                _numbers_met(question, lines[0])
                if isinstance(question, Number)
                else _texts_met(question, lines[0])
            )
            met = sorted(met, key=_weight)[-1:]
            share = _weight(met[0]) if met else 0
            if not met and isinstance(question, Text) and _is_near(question, lines[0]):
                flags = (f"The answer to {label} is marked wrong, but is close to an accepted one.",)
    except Unreadable:
        said = "This answer couldn't be read automatically, so a person will mark it."
        flag = f"The answer to {label} couldn't be read: mark it by hand."
        return ExerciseResult(label, "manual", None, most, said, said, flags=(flag,))
    is_right = share > 1 - 1e-9
    if exercise.options.scoring == "all" and not is_right:
        share = min(share, 0)
    points = max(round(most * min(share, 1), 6), question.floor if isinstance(question, Choice) else 0)
    status: Status = "correct" if is_right else "partial" if share > 1e-9 else "wrong"
    hint = {"correct": "", "partial": "Your answer is partly right.", "wrong": "Your answer is not right."}[
        status
    ]
    message = " ".join(filter(None, [hint, *(item.feedback for item in met)]))
    return ExerciseResult(
        label, status, points + 0.0, most, message, hint, (CheckResult(is_right, message, hint),), flags=flags
    )


def model_answer(exercise: Exercise) -> str | None:
    """What a student would type for full marks; None if the key doesn't say, as when it is only patterns."""
    question = exercise.question
    if isinstance(question, Choice):
        pairs = zip(LETTERS, question.items, strict=False)
        right = [
            letter
            for letter, item in pairs
            if (
                item.correct
                if item.weight is None
                else item.weight > 0 and (question.multiple or item.weight == 1)
            )
        ]
        return ", ".join(right if question.multiple else right[:1]) or None
    if isinstance(question, Number | Text):
        return next(
            (item.text for item in question.items if _weight(item) == 1 and not pattern_of(item)), None
        )
    return exercise.solution.source if exercise.solution else None


def _weight(item: Item) -> float:
    return float(item.correct) if item.weight is None else item.weight


def _choice_share(choice: Choice, picks: set[int]) -> float:
    if not choice.multiple:
        return _weight(choice.items[min(picks)])
    # By default the wrong options share a cost of 1, so that ticking everything earns nothing.
    wrong = sum(not item.correct for item in choice.items)
    weights = [
        -1 / wrong if item.weight is None and not item.correct else _weight(item) for item in choice.items
    ]
    offered = sum(weight for weight in weights if weight > 0)
    return sum(weights[n] / offered if weights[n] > 0 else weights[n] for n in picks)


def _numbers_met(question: Number, text: str) -> list[Item]:
    values = readings(text.removesuffix("."))
    keys = [(item, readings(item.text)) for item in question.items]
    if not values or any(len(key) != 1 for _, key in keys):
        raise Unreadable
    verdicts = [
        [item for item, (key,) in keys if abs(value - key) <= _margin(question, key)] for value in values
    ]
    # 25% is plainly 0.25. Whether it may stand for 25, or 1,234 for 1234, is for a person to say.
    if verdicts[0] != verdicts[-1] and not (text.endswith("%") and len(values) == 2 and verdicts[-1]):
        raise Unreadable
    return verdicts[-1]


def _margin(question: Number, key: Fraction) -> Fraction:
    """In exact arithmetic, so that an answer on the very edge of a tolerance counts."""
    margins = [abs(key) / 10**9 if key.denominator > 1 else Fraction(0)]
    if question.tolerance is not None:
        margins.append(Fraction(repr(question.tolerance)))
    if question.relative is not None:
        margins.append(Fraction(repr(question.relative)) * abs(key))
    if question.digits is not None:
        margins.append(Fraction(10) ** -question.digits / 2)
    if question.figures and key:
        power = len(str(abs(key.numerator))) - len(str(key.denominator))
        power -= Fraction(10) ** power > abs(key)
        margins.append(Fraction(10) ** (power + 1 - question.figures) / 2)
    # A computed key is a float, a hair away from the decimal that it stands for.
    return max(margins) * (1 + Fraction(1, 10**9))


def _texts_met(question: Text, text: str) -> list[Item]:
    forms = {plain(text, True), plain(text, True).rstrip(".!")}
    flags = 0 if question.match_case else re.IGNORECASE

    def fits(item: Item) -> bool:
        if pattern := pattern_of(item):
            return any(re.fullmatch(pattern, form, flags) for form in forms)
        return any(
            plain(form, question.match_case) == plain(item.text, question.match_case) for form in forms
        )

    return [item for item in question.items if fits(item)]


def _is_near(question: Text, text: str) -> bool:
    keys = [plain(item.text) for item in question.items if _weight(item) > 0 and not pattern_of(item)]
    return any(
        key in plain(text).split() or SequenceMatcher(None, key, plain(text)).ratio() >= 0.8 for key in keys
    )
