"""The exam that an importer is putting together, and what it has to tell the author."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from examc.document import slips
from examc.document.blocks import Problems
from examc.importers.checks import Test, check_for
from examc.importers.source import Cell
from examc.model.languages import facts_of
from examc.model.problems import Place

Options = dict[str, bool | float | str]


@dataclass
class Passage:
    text: str
    place: Place
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass
class Chunk:
    language: str
    source: str
    label: str = ""
    options: Options = field(default_factory=dict)


@dataclass
class Draft:
    """`problems` stop the import. `points` has an entry for each exercise."""

    tool: str
    language: str
    kernel: str = ""
    title: str = ""
    defaults: Options = field(default_factory=lambda: {"timelimit": 30})
    parts: list[Passage | Chunk] = field(default_factory=list)
    files: dict[str, Place] = field(default_factory=dict)
    points: list[float] = field(default_factory=list)
    notes: Problems = field(default_factory=Problems)
    problems: Problems = field(default_factory=Problems)
    labels: set[str] = field(default_factory=set)

    def note(self, place: Place, cause: str, fix: str = "") -> None:
        self.notes.add(place, cause, fix)

    def label(self, wanted: str) -> str:
        base = label = re.sub(r"[^\w.-]+", "-", wanted).strip("-.") or "question"
        number = 1
        while label in self.labels:
            label = f"{base}-{(number := number + 1)}"
        self.labels.add(label)
        return label

    def shown(self, cell: Cell, text: str | None = None) -> None:
        """A cell that students get as it is."""
        text = cell.text if text is None else text
        if not text.strip():
            return
        slips.markers(text, cell.place.below(1), self.problems)
        tags = cell.metadata.get("tags")
        hidden = isinstance(tags, list) and any(
            re.fullmatch("(hide|remove).(cell|input)", str(t)) for t in tags
        )
        if cell.kind == "code":
            self.parts.append(Chunk(self.language, text, options={"echo": False} if hidden else {}))
        else:
            self.parts.append(Passage(text, cell.place, cell.attachments))

    def essay(self, label: str, model: str, points: float) -> None:
        self.points.append(points)
        self.parts.append(Chunk("question", model, label, {"type": "essay", "exercise.points": points}))

    def exercise(
        self, label: str, starter: str, points: float, solution: str = "", tests: Sequence[Test] = ()
    ) -> Options:
        """Returns the exercise's options, for more to be added."""
        self.points.append(points)
        options: Options = {"exercise": True, "exercise.points": points}
        self.parts.append(Chunk(self.language, starter, label, options))
        self.link(options, label, "solution", solution)
        self.link(options, label, "examples", "\n\n".join(test.shown for test in tests if test.shown.strip()))
        if tests:
            check = check_for(tests, self.language, self.notes)
            self.link(options, label, "check", check.source, {"inside": True} if check.inside else {})
            if check.all_or_nothing:
                options["exercise.scoring"] = "all"
        return options

    def link(self, options: Options, label: str, role: str, source: str, own: Options | None = None) -> None:
        if source.strip():
            name = options[f"exercise.{role}"] = self.label(f"{label}-{role}")
            self.parts.append(Chunk(self.language, source.strip("\n"), name, own or {}))

    def commented(self, text: str) -> str:
        mark = facts_of(self.language).comment
        return "\n".join(f"{mark} {line}".rstrip() for line in text.split("\n"))
