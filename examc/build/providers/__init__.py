"""Runs the data provider, the only code that building runs, in a kernel.

A language needs one file here that defines `provide_all(path)`. The JSON request at `path` has the `folder`
to work in; `steps`, each a chunk's or an inline value's `code`; `first`, true in a kernel's first request;
and `students`. Each has an `id`, one of `seeds` for each step, and the path to write its `reply` to.
"""

import json
import time
from collections.abc import Iterator, Sequence
from importlib.resources import files as package_files
from pathlib import Path

import msgspec

from examc.bundle import Variant, seed_for
from examc.document import inline_values
from examc.model.exam import Exam, Given
from examc.model.options import Options
from examc.model.problems import InputError, Place, Problem
from examc.runner import Allowance, Kernel, Launcher, Settings
from examc.runner.policy import why_no_sandbox

SECONDS = 30
LARGEST = 8 << 20
_BATCH = 50
_DRIVERS = {"python": "python.py", "r": "r.R"}


class _Reply(msgspec.Struct):
    """`variables` holds the code that defines each. `shown` and `exact` hold each step's value as text."""

    variables: dict[str, str] = {}
    shown: list[str] = []
    exact: list[str] = []
    unfit: str = ""
    error: str = ""
    step: int = 0
    line: int = 1


def run_providers(exam: Exam, folder: Path, students: Sequence[str]) -> Iterator[tuple[str, Variant]]:
    """The provider is the author's own code, so it may read the exam's `folder`, and needs no sandbox."""
    folder = folder.resolve()
    # The launcher loads the libraries that an exam's given code imports, and only the providers' are needed.
    parts = tuple(Given("", chunk) for chunk in exam.providers)
    alone = msgspec.structs.replace(exam, parts=parts, readable=(*exam.readable, str(folder)))
    with Launcher(alone, {}, Settings(sandbox=not why_no_sandbox())) as launcher:
        kernel = launcher.start()
        try:
            run = _Run(exam, kernel, folder)
            started = time.monotonic()
            first, again = run.batch([students[0]] * 2, SECONDS, first=True)
            seconds = SECONDS + 2 * _BATCH * (time.monotonic() - started)
            if first != again:
                fix = "Leave seeding to examc, and use neither the clock nor the system's randomness."
                raise run.mistake("The data provider gives the same student other values each time.", fix)
            yield students[0], first
            for start in range(1, len(students), _BATCH):
                batch = students[start : start + _BATCH]
                yield from zip(batch, run.batch(batch, seconds), strict=True)
        finally:
            kernel.close()


class _Run:
    def __init__(self, exam: Exam, kernel: Kernel, folder: Path) -> None:
        self.exam, self.kernel, self.folder = exam, kernel, folder
        self.values = inline_values(exam)
        self.places = [*(chunk.place for chunk in exam.providers), *self.values.values()]
        self.names = [*(chunk.label for chunk in exam.providers), *(f"`{value}`" for value in self.values)]
        self.steps = [{"code": chunk.source, "inline": False} for chunk in exam.providers]
        self.steps += [{"code": value, "inline": True} for value in self.values]
        self._cell(
            package_files(__name__).joinpath(_DRIVERS[exam.language]).read_text(encoding="utf-8"), SECONDS
        )

    def mistake(self, cause: str, fix: str, place: Place | None = None) -> InputError:
        return InputError([Problem(place or self.places[0], cause, fix)])

    def batch(self, students: Sequence[str], seconds: float, first: bool = False) -> list[Variant]:
        path = self.kernel.temporary / "request"
        replies = [path.with_name(f"reply-{number}") for number in range(len(students))]
        # JSON's numbers, as R reads them, are exact up to 53 bits.
        seeded = [
            {
                "id": s,
                "seeds": [seed_for(self.exam, s, name) >> 11 for name in self.names],
                "reply": str(reply),
            }
            for s, reply in zip(students, replies, strict=True)
        ]
        request = {"folder": str(self.folder), "steps": self.steps, "students": seeded, "first": first}
        path.write_text(json.dumps(request), encoding="utf-8")
        self._cell(f"provide_all({json.dumps(str(path), ensure_ascii=False)})", seconds)
        return [self._variant(student, reply) for student, reply in zip(students, replies, strict=True)]

    def _cell(self, code: str, seconds: float) -> None:
        ran = self.kernel.run(code, Allowance(seconds, Options().memory))
        if ran.stop or ran.error:
            cause = ran.stop or f"failed with {': '.join(ran.error or ())}"
            raise self.mistake(f"The data provider {cause}.", "Correct it, or make it do less.")

    def _variant(self, student: str, path: Path) -> Variant:
        if not path.exists():
            raise self.mistake(
                "The data provider ended before its values were read.", "Let it run to its end."
            )
        if path.stat().st_size > LARGEST:
            cause = f"The data provider makes over {LARGEST >> 20} MiB for one student."
            raise self.mistake(cause, "Put shared data in `files`, and `del` what isn't needed.")
        reply = msgspec.json.decode(path.read_bytes(), type=_Reply)
        path.unlink()
        if reply.error:
            cause = f"This failed{f' for {student}' if student else ''}: {reply.error.rstrip('.')}."
            writes = "Permission denied" in cause or "cannot open the connection" in cause
            fix = (
                "A provider reads the exam's folder, and leaves writing to a setup."
                if writes
                else "Correct it."
            )
            raise self.mistake(cause, fix, self.places[reply.step].below(reply.line - 1))
        if reply.unfit:
            fix = "Use numbers, text, dates, containers, arrays and data frames; or begin its name with `_`."
            raise self.mistake(f"`{reply.unfit}` can't be written into a notebook.", fix)
        chunks = len(self.exam.providers)
        shown, exact = (
            dict(zip(self.values, texts[chunks:], strict=True)) for texts in (reply.shown, reply.exact)
        )
        return Variant(
            {name: code for name, code in reply.variables.items() if name[0] not in "_."},
            {name: code for name, code in reply.variables.items() if name[0] in "_."},
            shown,
            {value: text for value, text in exact.items() if text != shown[value]},
        )
