"""From an exam's source to the students' notebooks and the bundle."""

from pathlib import Path

from examc.build.files import BUNDLE, collect_files
from examc.build.notebook import student_notebook
from examc.build.output import check_replaceable, write_build
from examc.bundle import Bundle, unpack
from examc.document import read_exam

__all__ = ["build_exam", "load_bundle", "student_notebook"]


def build_exam(source: Path | str, out: Path | str, *, roster: Path | str | None = None) -> Bundle:
    source, out = Path(source), Path(out)
    exam = read_exam(source)
    check_replaceable(out, source)
    bundle = Bundle(exam, collect_files(exam, source, [out / "student", out / BUNDLE]))
    write_build(bundle, out)
    return bundle


def load_bundle(path: Path | str, *, roster: Path | str | None = None) -> Bundle:
    path = Path(path)
    if path.suffix.lower() == ".bundle":
        return unpack(path.read_bytes(), str(path))
    exam = read_exam(path)
    return Bundle(exam, collect_files(exam, path))
