"""The one model of an exam: every reader makes it and every writer takes it."""

from datetime import datetime

from msgspec import Struct

from examc.model.messages import Messages
from examc.model.options import Options
from examc.model.problems import Place
from examc.model.question import Choice, Question


class Chunk(Struct, frozen=True, omit_defaults=True):
    """Code without its option lines. `place` is that of the first line of `source`.

    `file` names the author's file that `source` was read from, if it wasn't written in the exam.
    """

    label: str
    source: str
    place: Place
    language: str = "python"
    inside: bool = False
    file: str = ""


class Prose(Struct, frozen=True, omit_defaults=True, tag="prose"):
    """`attachments` holds pasted images by name, and linked images by the path that the text gives."""

    id: str
    markdown: str
    place: Place
    attachments: dict[str, dict[str, str]] = {}


class Given(Struct, frozen=True, omit_defaults=True, tag="given"):
    """Code that students get locked. Grading runs this copy, not theirs."""

    id: str
    chunk: Chunk
    collapsed: bool = False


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
    """`grace` and `per` are seconds. `penalty` is a fraction, taken once or for each `per` begun."""

    due: datetime
    zone: str = ""
    grace: float = 0
    penalty: float = 0
    per: float = 0
    most: float = 1


class Pool(Struct, frozen=True, omit_defaults=True):
    """Sections that each student gets `draw` of, or in an order of their own. A section is its parts' ids."""

    sections: tuple[tuple[str, ...], ...]
    draw: int
    shuffle: bool = False


class Exam(Struct, frozen=True, omit_defaults=True):
    """An exam as written or, from `Bundle.paper`, as one student was handed it.

    `private` is code that defines a variant's `_` values. Solutions and checks see them; students never do.
    `files` are patterns as written, and in a bundle the paths that they matched.
    `student` is whose variant a paper is, and `variant` a digest of what sets it apart.
    Pools come innermost first. A paper has neither pools nor providers left.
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
    messages: Messages = Messages()
    providers: tuple[Chunk, ...] = ()
    pools: tuple[Pool, ...] = ()
    seed: str = ""
    student: str = ""
    variant: str = ""

    @property
    def exercises(self) -> tuple[Exercise, ...]:
        return tuple(part for part in self.parts if isinstance(part, Exercise))

    @property
    def varies(self) -> bool:
        choices = (e.question for e in self.exercises if isinstance(e.question, Choice))
        return bool(self.providers or self.pools) or any(choice.shuffle or choice.show for choice in choices)
