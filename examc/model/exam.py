"""The one model of an exam: every reader makes it and every writer takes it."""

from datetime import datetime

from msgspec import Struct

from examc.model.options import Options
from examc.model.problems import Place
from examc.model.question import Question


class Chunk(Struct, frozen=True, omit_defaults=True):
    """Code without its option lines. `place` is that of the first line of `source`."""

    label: str
    source: str
    place: Place
    language: str = "python"
    inside: bool = False


class Prose(Struct, frozen=True, omit_defaults=True, tag="prose"):
    id: str
    markdown: str
    place: Place
    attachments: dict[str, dict[str, str]] = {}


class Given(Struct, frozen=True, tag="given"):
    """Code that students get locked. Grading runs this copy, not theirs."""

    id: str
    chunk: Chunk


class Sample(Struct, frozen=True):
    """An answer written by the author, and the points that `examc check` should find it earns."""

    chunk: Chunk
    points: float


class RubricItem(Struct, frozen=True):
    text: str
    points: float


class Exercise(Struct, frozen=True, omit_defaults=True, tag="exercise"):
    id: str
    label: str
    starter: Chunk
    options: Options = Options()
    setup: Chunk | None = None
    solution: Chunk | None = None
    check: Chunk | None = None
    examples: Chunk | None = None
    question: Question | None = None
    samples: tuple[Sample, ...] = ()
    rubric: tuple[RubricItem, ...] = ()


Part = Prose | Given | Exercise


class Deadline(Struct, frozen=True, omit_defaults=True):
    due: datetime


class Exam(Struct, frozen=True, omit_defaults=True):
    """An exam as written or, from `Bundle.paper`, as one student was handed it.

    `private` is code that defines a variant's `_` values. Solutions and checks see them; students never do.
    """

    title: str
    parts: tuple[Part, ...]
    language: str = "python"
    kernel: str = "python3"
    files: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()
    network: bool = False
    deadline: Deadline | None = None
    private: str = ""

    @property
    def exercises(self) -> tuple[Exercise, ...]:
        return tuple(part for part in self.parts if isinstance(part, Exercise))
