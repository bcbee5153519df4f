"""From an exam's source to the students' notebooks and the bundle."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from examc.build.files import BUNDLE, collect_files
from examc.build.notebook import notebook_bytes, student_notebook
from examc.build.output import check_replaceable, write_build
from examc.build.release import check_unchanged, earlier_build
from examc.bundle import Bundle, unpack
from examc.model.exam import Exam
from examc.model.problems import ExamcError
from examc.roster import read_roster

__all__ = [
    "BUNDLE",
    "build_exam",
    "compile_bundle",
    "load_bundle",
    "notebook_bytes",
    "student_notebook",
    "trial_bundle",
    "trial_papers",
]


def build_exam(
    source: Path | str,
    out: Path | str,
    *,
    roster: Path | str | None = None,
    replace_variants: bool = False,
) -> Bundle:
    """Write `out/student/` and `out/exam.bundle`. With a roster, each student gets a folder of their own."""
    source, out = Path(source), Path(out)
    exam = _read(source)
    check_replaceable(out, source)
    students = _students(roster)
    private = [out / "student", out / BUNDLE, *([Path(roster)] if roster else [])]
    bundle = compile_bundle(exam, source, students, private)
    if not replace_variants:
        check_unchanged(earlier_build(out / BUNDLE), bundle, out / BUNDLE)
    write_build(bundle, out, students)
    return bundle


def compile_bundle(
    exam: Exam,
    source: Path,
    students: Sequence[str] = ("",),
    private: Iterable[Path] = (),
) -> Bundle:
    """The student "" stands for everyone."""
    from examc.build.variants import make_variants

    files = collect_files(exam, source, private)
    exam = replace(exam, files=tuple(files))
    return Bundle(exam, files, make_variants(exam, source.parent, students) if exam.varies else {})


def load_bundle(path: Path | str, *, roster: Path | str | None = None) -> Bundle:
    """A bundle to grade with, from its file or from the exam's source."""
    path = Path(path)
    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
    if is_zip or path.suffix.lower() == ".bundle":
        return unpack(path.read_bytes(), str(path))
    exam = _read(path)
    if not exam.varies:
        return compile_bundle(exam, path)
    built = path.parent / "out" / BUNDLE
    earlier = earlier_build(built)
    students = list(earlier.variants) if earlier and earlier.variants else _students(roster) if roster else []
    if not students:
        fix = "Grade with the bundle that was built with the notebooks, or give the same --roster."
        raise ExamcError(f"{path}: This exam has variants, and its source doesn't say who got which. {fix}")
    bundle = compile_bundle(exam, path, students, [Path(roster)] if roster else [])
    check_unchanged(earlier, bundle, built)
    return bundle


def trial_bundle(source: Path | str, count: int) -> Bundle:
    """The exam built for `count` made-up students, who are its `students` if it has variants."""
    students = [f"trial-{number}" for number in range(1, count + 1)]
    return compile_bundle(_read(source), Path(source), students)


def trial_papers(source: Path | str, count: int) -> list[Exam]:
    """The papers of `count` made-up students; one paper if the exam has no variants."""
    bundle = trial_bundle(source, count)
    return [bundle.paper(student) for student in bundle.students or [""]]


def _read(source: Path | str) -> Exam:
    """Grading from a bundle never loads the compiler."""
    from examc.document import read_exam

    return read_exam(source)


def _students(roster: Path | str | None) -> list[str]:
    return [entry.student for entry in read_roster(roster)] if roster else [""]
