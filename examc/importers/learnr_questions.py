"""learnr's and examinr's question calls."""

import re

from examc.importers.draft import Chunk, Draft, Options, Passage
from examc.importers.r_calls import Call, read_call
from examc.model.problems import Place

ASKS = re.compile(r"(?<![\w.])(quiz|question(_\w+)?|mc_question|text_question)\(")
_CARRIED = {
    "text",
    "title",
    "type",
    "points",
    "checkbox",
    "random_answer_order",
    "solution",
    "tolerance",
    "id",
}


def add_questions(call: Call, label: str, place: Place, draft: Draft) -> bool:
    """False if the call isn't a question that can be read without running R."""
    if call.name == "quiz":
        inner = [read_call(argument) for argument in call.unnamed]
        return all([bool(each and add_questions(each, label, place, draft)) for each in inner])  # noqa: C419
    prompt = call.text("text", 0) or call.text("title")
    answers = [a for a in map(read_call, call.unnamed) if a and a.name.startswith("answer")]
    if not ASKS.match(f"{call.name}(") or not prompt or not all(map(_is_literal, answers)):
        return False
    kind = f"{call.name} {call.text('type')}"
    right = [answer for answer in answers if answer.flag("correct")]
    points = float(call.text("points") or 1)
    options: Options
    if call.name == "text_question":
        key = call.text("solution") or ""
        options, body = {"type": "essay"}, key
        if "numeric" in kind and key:
            options, body = {"type": "number", "digits": 3}, f"- {key}"
    elif not right:
        return False
    elif "numeric" in kind or "text" in kind:
        options = {"type": "number"} if "numeric" in kind else {"type": "text", "match_case": True}
        body = "\n".join(f"- {_line(answer.text('text', 0))}" for answer in right)
        if tolerance := call.text("tolerance"):
            options["tolerance"] = float(tolerance)
    else:
        examinr = call.name == "mc_question"
        multiple = (
            len(right) > 1 or bool(re.search("checkbox|multiple", kind)) or call.flag("checkbox", examinr)
        )
        options, body = {"type": "multiple" if multiple else "choice"}, "\n".join(map(_option, answers))
        if multiple and not examinr:
            options["exercise.scoring"] = "all"
        if call.flag("random_answer_order"):
            draft.note(
                place, "The options are no longer shuffled.", "Add `shuffle=True` and build with a roster."
            )
    if left := sorted(call.named.keys() - _CARRIED) + ["solution"] * ("solution" in call.named and not body):
        draft.note(place, f"These arguments of the question were left out: {', '.join(left)}.")
    draft.points.append(points)
    draft.parts.append(Passage(prompt, place))
    draft.parts.append(Chunk("question", body, draft.label(label), {**options, "exercise.points": points}))
    return True


def _is_literal(answer: Call) -> bool:
    plain = answer.named.get("correct", "F") in ("TRUE", "T", "FALSE", "F") and len(answer.unnamed) <= 1
    return answer.name == "answer" and plain and bool(answer.text("text", 0) or answer.text("label"))


def _option(answer: Call) -> str:
    text = _line(answer.text("text", 0) or answer.text("label"))
    line = f"- [{'x' if answer.flag('correct') else ' '}] {text}"
    return f"{line}\n  > {_line(message)}" if (message := answer.text("message")) else line


def _line(text: str | None) -> str:
    return " ".join((text or "").split())
