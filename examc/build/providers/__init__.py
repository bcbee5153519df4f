"""Runs the data provider, the only code that building runs, in a sandboxed kernel.

A language needs one file here that defines `provide_all(request, reply)`. The request has `steps`, each a
chunk's or an inline value's `code`, and `students`, each an `id` with one of `seeds` for each step; `first`
is true in a kernel's first. `reply` names the file that gets one `_Reply` for each student, as a line of JSON.
"""

import json
import time
from collections.abc import Iterator, Sequence
from importlib.resources import files as package_files

import msgspec

from examc.bundle import Variant, seed_for
from examc.document import inline_values
from examc.model.exam import Exam, Given
from examc.model.options import Options
from examc.model.problems import InputError, Place, Problem
from examc.runner import Allowance, Kernel, Launcher, Settings

SECONDS = 30
LARGEST = 8 << 20
_BATCH = 50
_LANGUAGES = {
    "python": ("python.py", 'provide_all(json.load(open("../tmp/request", "rb")), "../tmp/reply")'),
    "r": ("r.R", 'provide_all(jsonlite::read_json("../tmp/request"), "../tmp/reply")'),
}


class _Reply(msgspec.Struct):
    """`variables` holds the code that defines each. `shown` and `exact` hold each step's value as text."""

    variables: dict[str, str] = {}
    shown: list[str] = []
    exact: list[str] = []
    unfit: str = ""
    error: str = ""
    step: int = 0
    line: int = 1


def run_providers(
    exam: Exam, files: dict[str, bytes], students: Sequence[str], sandbox: bool
) -> Iterator[tuple[str, Variant]]:
    # The launcher loads the libraries that an exam's given code imports, and only the providers' are needed.
    alone = msgspec.structs.replace(exam, parts=tuple(Given("", chunk) for chunk in exam.providers))
    with Launcher(alone, files, Settings(sandbox)) as launcher:
        kernel = launcher.start()
        try:
            run = _Run(exam, kernel)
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
            for path in kernel.folder.rglob("*"):
                name = path.relative_to(kernel.folder).as_posix()
                if path.is_file() and "__pycache__" not in name and files.get(name) != path.read_bytes():
                    fix = "Keep the data in a variable, and write the file in a setup chunk."
                    raise run.mistake(f"The data provider writes `{name}`, which no student would get.", fix)
        finally:
            kernel.close()


class _Run:
    def __init__(self, exam: Exam, kernel: Kernel) -> None:
        self.exam, self.kernel = exam, kernel
        self.values = inline_values(exam)
        self.places = [*(chunk.place for chunk in exam.providers), *self.values.values()]
        self.names = [*(chunk.label for chunk in exam.providers), *(f"`{value}`" for value in self.values)]
        self.steps = [{"code": chunk.source, "inline": False} for chunk in exam.providers]
        self.steps += [{"code": value, "inline": True} for value in self.values]
        driver, self.call = _LANGUAGES[exam.language]
        self._cell(package_files(__name__).joinpath(driver).read_text(encoding="utf-8"), SECONDS)

    def mistake(self, cause: str, fix: str, place: Place | None = None) -> InputError:
        return InputError([Problem(place or self.places[0], cause, fix)])

    def batch(self, students: Sequence[str], seconds: float, first: bool = False) -> list[Variant]:
        # JSON's numbers, as R reads them, are exact up to 53 bits.
        seeded = [
            {"id": s, "seeds": [seed_for(self.exam, s, name) >> 11 for name in self.names]} for s in students
        ]
        (self.kernel.temporary / "request").write_text(
            json.dumps({"steps": self.steps, "students": seeded, "first": first})
        )
        self._cell(self.call, seconds)
        lines = (self.kernel.temporary / "reply").read_bytes().splitlines()
        if len(lines) < len(students):
            raise self.mistake("The data provider ended its own process.", "Let it run to its last line.")
        return [self._variant(student, line) for student, line in zip(students, lines, strict=True)]

    def _cell(self, code: str, seconds: float) -> None:
        ran = self.kernel.run(code, Allowance(seconds, Options().memory))
        if ran.stop or ran.error:
            cause = ran.stop or f"failed with {': '.join(ran.error or ())}"
            raise self.mistake(f"The data provider {cause}.", "Correct it, or make it do less.")

    def _variant(self, student: str, line: bytes) -> Variant:
        if len(line) > LARGEST:
            cause = f"The data provider makes over {LARGEST >> 20} MiB for one student."
            raise self.mistake(cause, "Put shared data in `files`, and `del` what isn't needed.")
        reply = msgspec.json.decode(line, type=_Reply)
        if reply.error:
            cause = f"This failed{f' for {student}' if student else ''}: {reply.error.rstrip('.')}."
            raise self.mistake(cause, "Correct it.", self.places[reply.step].below(reply.line - 1))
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
