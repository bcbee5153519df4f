"""`examc check`: has the real grader mark the solutions, the starters and the sample answers."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from examc.batch import Pool
from examc.build import trial_bundle
from examc.bundle import Bundle, pack
from examc.model.exam import Exam, Exercise, Given, Sample
from examc.model.languages import facts_of
from examc.model.problems import MachineError
from examc.model.result import ExerciseResult, Result
from examc.model.submission import Answer, Job, Submission
from examc.questions import model_answer
from examc.rehearsal.findings import Finding, Rehearsal
from examc.rehearsal.leaks import leaks
from examc.runner import Settings

Reader = Callable[[Result], Iterable[Finding]]
Trial = tuple[Reader, Job]
_REPEATS = 3
_TIME_MARGIN, _MEMORY_MARGIN = 3, 2
_CLOSE = 0.005


def check_exam(
    source: Path | str, *, variants: int = 10, jobs: int | None = None, sandbox: bool = True
) -> Rehearsal:
    """Rehearse an exam. If it has variants, that many papers are drawn."""
    bundle = trial_bundle(source, variants)
    papers = [bundle.paper(student) for student in bundle.students or [""]]
    settings = Settings(sandbox, secrets=(str(Path(source).resolve()),))
    solutions = _Solutions()
    # An exercise in a pool is on only some of the papers.
    homes = {e.label: (paper, e) for paper in reversed(papers) for e in paper.exercises}
    trials = [
        (partial(solutions.read, paper), _solved(paper)) for paper in papers + papers[:1] * (_REPEATS - 1)
    ]
    findings = _tried(
        bundle, settings, jobs, [*trials, *(t for home in homes.values() for t in _others(*home))]
    )
    findings += solutions.losses()
    faulty = {finding.label for finding in findings if finding.fatal}
    hosts = {paper.student: paper for paper, _ in homes.values()}.values()
    strained = _tried(_tightened(bundle), settings, jobs, [(partial(_tight, p), _solved(p)) for p in hosts])
    strained += _tried(bundle, settings, jobs, [trial for paper in hosts for trial in _reseeded(paper)])
    findings += [finding for finding in strained if finding.label not in faulty]
    findings += [finding for paper in papers for finding in leaks(paper, bundle.files)]
    findings += _untried(bundle.exam, homes)
    distinct = {(f.kind, f.label, f.place): f for f in reversed(findings)}.values()
    ordered = sorted(distinct, key=lambda f: (f.place.cell, f.place.line, f.text))
    return Rehearsal(tuple(ordered), len(homes), len(papers))


def _tried(bundle: Bundle, settings: Settings, jobs: int | None, trials: list[Trial]) -> list[Finding]:
    with Pool(pack(bundle), settings, jobs) as pool:
        results = dict(pool.map(enumerate(job for _, job in trials)))
    if failed := next((result for result in results.values() if result.status != "graded"), None):
        raise MachineError(" ".join(failed.flags))
    return [finding for number, (read, _) in enumerate(trials) for finding in read(results[number])]


def _models(exercises: Iterable[Exercise]) -> dict[str, Answer]:
    return {e.label: Answer((model_answer(e) or e.starter.source,)) for e in exercises}


def _solved(paper: Exam, first: tuple[str, ...] = ()) -> Job:
    return Job(Submission(paper.student, answers=_models(paper.exercises), added={"": first}), thorough=True)


def _marks(paper: Exam, result: Result) -> Iterator[tuple[Exercise, ExerciseResult]]:
    """The exercises that have a model answer, and that the grader marks."""
    for exercise, mark in zip(paper.exercises, result.exercises, strict=True):
        if model_answer(exercise) and (mark.status != "manual" or mark.flags):
            yield exercise, mark


def _earns(mark: ExerciseResult) -> str:
    earned = "no mark" if mark.points is None else f"{round(mark.points, 3):g} of {mark.max_points:g}"
    return f"earns {earned} ({mark.status})." + (f" {mark.message}" if mark.message else "")


class _Solutions:
    """Every mark that each solution got, by paper."""

    def __init__(self) -> None:
        self._marks: dict[str, dict[str, list[ExerciseResult]]] = {}
        self._exercises: dict[str, Exercise] = {}

    def read(self, paper: Exam, result: Result) -> Iterator[Finding]:
        for exercise, mark in _marks(paper, result):
            self._exercises[exercise.label] = exercise
            self._marks.setdefault(exercise.label, {}).setdefault(paper.student, []).append(mark)
        parts = {part.id: part for part in paper.parts}
        fine = {mark.label for mark in result.exercises if mark.status in ("correct", "manual")}
        for cell in result.cells:
            error = next((output.data for output in cell.outputs if output.kind == "error"), "")
            part = parts.get(cell.part)
            chunk = part.chunk if isinstance(part, Given) else None
            if isinstance(part, Exercise):
                chunk = part.setup if cell.role == "setup" else part.solution if part.label in fine else None
            if error and chunk:
                yield Finding(
                    "error", chunk.label, chunk.place, f"This chunk fails: {error.splitlines()[-1]}"
                )

    def losses(self) -> Iterator[Finding]:
        for label, papers in self._marks.items():
            exercise = self._exercises[label]
            lost = [(s, m) for s, marks in papers.items() for m in marks if m.status != "correct"]
            if not lost:
                continue
            student, mark = lost[0]
            if len({tuple(check.passed for check in each.checks) for each in papers[student]}) > 1:
                said = f"The check of `{label}` is unstable. On some runs the same solution {_earns(mark)}"
                yield Finding("unstable", label, (exercise.check or exercise.starter).place, said, True)
                continue
            count = len({student for student, _ in lost})
            where = f"On {count} of {len(papers)} variants, such as {student}, the" if student else "The"
            said = f"{where} solution of `{label}` {_earns(mark)}"
            yield Finding("solution", label, (exercise.solution or exercise.starter).place, said, True)


def _others(paper: Exam, exercise: Exercise) -> Iterator[Trial]:
    """The starter and each sample, after right answers to all that comes before."""
    position = paper.exercises.index(exercise)

    def job(text: str) -> Job:
        # An untouched starter isn't checked at all, but one with a comment added is.
        touched = text if exercise.question else f"{text}\n{facts_of(paper.language).comment} tried"
        answers = _models(paper.exercises[:position]) | {exercise.label: Answer((touched,))}
        return Job(Submission(paper.student, answers=answers))

    if exercise.check:
        yield partial(_starter, exercise, position), job(exercise.starter.source)
    for sample in exercise.samples:
        yield partial(_sample, sample, position), job(sample.chunk.source)


def _starter(exercise: Exercise, position: int, result: Result) -> Iterator[Finding]:
    mark = result.exercises[position]
    if mark.status == "check_error" and exercise.check:
        said = f"The starter of `{mark.label}` {_earns(mark)}"
        yield Finding("error", mark.label, exercise.check.place, said, True)
    elif mark.points:
        passed = ", ".join(f"`{check.name.splitlines()[0]}`" for check in mark.checks if check.passed)
        said = f"The starter of `{mark.label}` {_earns(replace(mark, message=''))} It passes {passed}."
        yield Finding("starter", mark.label, exercise.starter.place, said, mark.status == "correct")


def _sample(sample: Sample, position: int, result: Result) -> Iterator[Finding]:
    mark = result.exercises[position]
    if mark.points is None or abs(mark.points - sample.points) > _CLOSE:
        said = f"This sample answer to `{mark.label}` should earn {sample.points:g}, but {_earns(mark)}"
        yield Finding("sample", mark.label, sample.chunk.place, said, True)


def _tightened(bundle: Bundle) -> Bundle:
    def tighter(exercise: Exercise) -> Exercise:
        options = exercise.options
        memory = max(options.memory // _MEMORY_MARGIN, 1 << 20)
        return replace(
            exercise, options=replace(options, timelimit=options.timelimit / _TIME_MARGIN, memory=memory)
        )

    parts = tuple(tighter(part) if isinstance(part, Exercise) else part for part in bundle.exam.parts)
    return Bundle(replace(bundle.exam, parts=parts), bundle.files, bundle.variants)


def _tight(paper: Exam, result: Result) -> Iterator[Finding]:
    for exercise, mark in _marks(paper, result):
        said = " ".join([mark.message, *(check.message for check in mark.checks)])
        for sign, share, option in (
            (r"(ran|waited) for more than", "a third", "timelimit"),
            (r"used more than .* of memory", "half", "memory"),
        ):
            if mark.status != "correct" and re.search(sign, said):
                text = f"The solution of `{mark.label}` needs over {share} of its `{option}`. Raise it."
                yield Finding("limit", mark.label, exercise.starter.place, text)


def _reseeded(paper: Exam) -> Iterator[Trial]:
    """Grading seeds every kernel alike, which hides a check that passes only on the solution's own draws."""
    chunks = [part.chunk for part in paper.parts if isinstance(part, Given)]
    chunks += [chunk for e in paper.exercises for chunk in (e.setup, e.solution) if chunk]
    code = "\n".join(chunk.source for chunk in chunks)
    if paper.language != "python" or not re.search(r"random|\.sample\(|\.rvs\(", code):
        return
    modules = ["random", *["numpy.random"] * bool(re.search("numpy|pandas|scipy|sklearn", code))]

    def read(result: Result) -> Iterator[Finding]:
        for exercise, mark in _marks(paper, result):
            if mark.status != "correct" and exercise.check:
                said = f"The check of `{mark.label}` relies on unseeded randomness. Reseeded, the solution"
                yield Finding("unstable", mark.label, exercise.check.place, f"{said} {_earns(mark)}")

    for seed in range(1, _REPEATS + 1):
        yield (
            read,
            _solved(
                paper, tuple(f"__import__('importlib').import_module('{m}').seed({seed})" for m in modules)
            ),
        )


def _untried(exam: Exam, homes: dict[str, tuple[Exam, Exercise]]) -> Iterator[Finding]:
    for exercise in exam.exercises:
        label, place = exercise.label, exercise.starter.place
        if label not in homes:
            yield Finding("untried", label, place, f"No paper drew `{label}`. Try more with --variants.")
        elif exercise.check and not exercise.solution and not exercise.samples:
            yield Finding(
                "untried", label, place, f"`{label}` has no solution to show that its check can pass."
            )
