"""One run of `examc grade`: collect, skip what stands, grade the rest, and save each result as it comes."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, NamedTuple

from examc.batch.fingerprints import Fingerprints
from examc.batch.pool import Pool
from examc.build import load_bundle
from examc.bundle import pack
from examc.gradebook import Gradebook
from examc.intake.collection import collect
from examc.model.problems import ExamcError
from examc.model.result import Result
from examc.model.submission import Job
from examc.reports import Publisher
from examc.roster import read_roster
from examc.runner import Settings


class Report(NamedTuple):
    """`moves` has a line for each student whose marks changed. `summary` says who needs a look."""

    graded: int
    unchanged: int
    moves: list[str]
    summary: str


def grade_exam(
    exam: Path | str,
    submissions: Path | str,
    results: Path | str,
    *,
    jobs: int | None = None,
    feedback: Literal["full", "hints"] = "full",
    roster: Path | str | None = None,
    sandbox: bool = True,
    provisioner: str = "",
    cluster: object = None,
    force: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Grade a folder, a zip or one file against a bundle or an exam's source, into the folder `results`.

    A student whose work and paper are unchanged since the last run keeps their result, unless `force` is set.
    `cluster` is a Dask scheduler's address, or a Dask cluster object.
    """
    exam, submissions, results = Path(exam), Path(submissions), Path(results)
    if results.resolve().is_relative_to(submissions.resolve()):
        raise ExamcError(f"{results}: The results would lie among the submissions. Choose another folder.")
    secrets = tuple(str(Path(path).resolve()) for path in (exam, submissions, results, roster) if path)
    settings = Settings(sandbox, provisioner, secrets)
    bundle = load_bundle(exam, roster=roster)
    packed, fingerprints = pack(bundle), Fingerprints(bundle, settings)
    with ExitStack() as stack:
        handles = stack.enter_context(collect(submissions, read_roster(roster) if roster else None))
        if cluster is not None:
            from examc.batch.cluster import Cluster

            pool: Pool | Cluster = stack.enter_context(Cluster(cluster, packed, settings))
        else:
            pool = stack.enter_context(Pool(packed, settings, jobs))
        book = stack.enter_context(Gradebook(results, create=True))
        stack.enter_context(book.grading())
        book.set_exam(packed, feedback)
        publisher, earlier = Publisher(book), {} if force else book.fingerprints()
        unchanged: list[str] = []
        graded, moves = 0, []

        def outstanding() -> Iterator[tuple[str, Job]]:
            for handle in handles:
                upload = handle.load()
                fingerprint = fingerprints.of(upload)
                if earlier.get(upload.student) == fingerprint:
                    unchanged.append(upload.student)
                else:
                    yield fingerprint, Job(upload)
                progress(graded + len(unchanged), len(handles))

        for fingerprint, result in pool.map(outstanding()):
            if move := book.save(result, fingerprint if _settled(result) else ""):
                moves.append(str(move))
            publisher.page(result)
            graded += 1
            progress(graded + len(unchanged), len(handles))
        book.keep(unchanged)
        return Report(graded, len(unchanged), sorted(moves), publisher.finish())


def _settled(result: Result) -> bool:
    """The machine's fault may be put right without touching the exam, so such a paper is tried again."""
    return result.status != "unreadable" and all(
        exercise.status != "check_error" for exercise in result.exercises
    )
