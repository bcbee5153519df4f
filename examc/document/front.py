"""The front matter: what holds for the whole exam."""

import re
from collections import Counter
from difflib import get_close_matches
from pathlib import Path

from msgspec.structs import replace

from examc.document import settings
from examc.document.blocks import Block, Document, Problems, Setting, Settings, read_yaml
from examc.document.deadline import read_deadline
from examc.document.exercises import is_exercise, is_question
from examc.document.text import read_text
from examc.model.exam import Exam, Prose
from examc.model.languages import facts_of, language_named
from examc.model.messages import HOLE, Messages
from examc.model.problems import Place

KEYS = (
    "title",
    "files",
    "exercise",
    "kernel",
    "readable",
    "network",
    "deadline",
    "messages",
    "seed",
    "shuffle",
)


def read_front(document: Document, folder: Path, problems: Problems) -> Exam:
    """The exam, still without parts. Other tools' keys are left alone, but not near misses of ours."""
    front = document.front = {key.lower(): setting for key, setting in document.front.items()}
    for key in front.keys() - {*KEYS, "kernelspec", "subtitle", "filters", "execute"}:
        name = key.removeprefix("exercise.")
        if name in settings.EXERCISE_OPTIONS and name not in ("label", "df_print"):
            problems.add(
                front[key].place, f"`{key}` has no effect here.", f"Indent `{name}` under `exercise:`."
            )
        elif key in ("due", "grace", "penalty"):
            problems.add(front[key].place, f"`{key}` has no effect here.", "Indent it under `deadline:`.")
        elif get_close_matches(key, KEYS, cutoff=0.8):
            settings.unknown(key, front[key], KEYS, problems)
    shared = front["execute"].value if "execute" in front else None
    if isinstance(shared, dict) and str(shared.get("include")).lower() == "false":
        problems.add(front["execute"].place, "`include` hides nothing here.", "Set it on each chunk to hide.")
    front = {key: setting for key, setting in front.items() if setting.value != ""}
    language, kernel = _language(document, settings.read(front, "kernel", str, "", problems))
    readable = settings.read(front, "readable", tuple[str, ...], (), problems)
    title = settings.read(front, "title", str, "", problems)
    return Exam(
        title=title,
        parts=(),
        language=language,
        kernel=kernel,
        files=settings.read(front, "files", tuple[str, ...], (), problems),
        readable=tuple(str((folder / Path(path).expanduser()).resolve()) for path in readable),
        network=settings.read(front, "network", bool, False, problems),
        deadline=read_deadline(front["deadline"], problems) if "deadline" in front else None,
        messages=_messages(front["messages"], folder, problems) if "messages" in front else Messages(),
        seed=settings.read(front, "seed", str, title, problems),
    )


def read_defaults(front: Settings, problems: Problems) -> Settings:
    setting = front.get("exercise")
    if setting and isinstance(setting.value, dict):
        return settings.nested(setting, settings.EXERCISE_OPTIONS, problems)
    if setting and setting.value:
        fix = "Indent `name: value` lines under it."
        problems.add(setting.place, "`exercise` holds the options of every exercise.", fix)
    return {}


def with_title(exam: Exam, fallback: str) -> Exam:
    """An opening heading that is the only one of its rank, or repeats the title, becomes the title."""
    first, *rest = exam.parts or [None]
    heading = (
        re.match(r"# ++([^\n`]*[^\s`]) *+(?:\n+|$)", first.markdown) if isinstance(first, Prose) else None
    )
    if heading and isinstance(first, Prose):
        below = first.markdown[heading.end() :]
        others = [below, *(part.markdown for part in rest if isinstance(part, Prose))]
        if heading[1] == exam.title or not (exam.title or any(re.search("(?m)^# ", text) for text in others)):
            opening = replace(first, markdown=below, place=first.place.below(heading[0].count("\n")))
            return replace(exam, title=heading[1], parts=(*[opening] * bool(below), *exam.parts[1:]))
    return replace(exam, title=exam.title or fallback)


def _language(document: Document, kernel: str) -> tuple[str, str]:
    blocks = [block for block in document.blocks if isinstance(block, Block)]
    for block in blocks:
        if "language" in block.options:
            block.language = language_named(str(block.options["language"].value))
    code = [b for b in blocks if b.language not in ("", "markdown", "yaml") and not is_question(b)]
    spec = document.front["kernelspec"].value if "kernelspec" in document.front else {}
    saved = spec if isinstance(spec, dict) else {}
    written = Counter(block.language for block in code if is_exercise(block)).most_common(1)
    language = (
        written[0][0] if written else language_named(str(saved.get("language") or saved.get("name") or ""))
    )
    language = language or (code[0].language if code else language_named(kernel or "python"))
    # A notebook's Python kernel is named after its author's environment, which students don't have.
    unusual = not facts_of(language).blank and str(saved.get("name", ""))
    return language, kernel or unusual or facts_of(language).kernel


def _messages(setting: Setting, folder: Path, problems: Problems) -> Messages:
    if isinstance(setting.value, dict):
        given = {english: Setting(text, setting.place) for english, text in setting.value.items()}
    else:
        text = read_text(folder / str(setting.value), setting.place, problems)
        given = read_yaml(text or "", Place(str(setting.value), 1), problems)
    replacements = {english: settings.read(given, english, str, "", problems) for english in given}
    for english, text in replacements.items():
        if extra := sorted(set(HOLE.findall(text)) - set(HOLE.findall(english))):
            fix = "Leave the names in braces as the English has them."
            problems.add(given[english].place, f"Nothing fills `{{{extra[0]}}}` in this message.", fix)
    return Messages(
        {english: text for english, text in replacements.items() if english and text not in ("", english)}
    )
