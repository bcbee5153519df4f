"""The built folder. It changes whole or not at all, and keeps nothing of an earlier build."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from examc.build.files import BUNDLE, NOTEBOOK
from examc.build.notebook import notebook_bytes
from examc.bundle import Bundle, pack
from examc.model.problems import ExamcError


def student_files(bundle: Bundle, students: list[str]) -> Iterator[tuple[Path, bytes]]:
    """Everything below `student/`."""
    for student in students:
        yield Path(student, NOTEBOOK), notebook_bytes(bundle.paper(student))
        for name, data in bundle.files.items():
            yield Path(student, name), data


def check_replaceable(out: Path, source: Path) -> None:
    folder = out / "student"
    if folder.resolve() in source.resolve().parents:
        raise ExamcError(
            f"{source}: Building would replace the folder that holds it. Choose another with -o."
        )
    if (
        os.path.lexists(folder)
        and not (out / BUNDLE).exists()
        and (not folder.is_dir() or any(folder.iterdir()))
    ):
        raise ExamcError(
            f"{folder}: examc didn't build this, so it won't replace it. Move it, or use another -o."
        )


def write_build(bundle: Bundle, out: Path, students: list[str]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".building-") as name:
        stage = Path(name)
        for path, data in student_files(bundle, students):
            target = stage / "student" / path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
        (stage / BUNDLE).write_bytes(pack(bundle))
        # In this order, a build that is cut short never leaves notebooks beside a bundle that isn't theirs.
        if os.path.lexists(out / "student"):
            (out / "student").rename(stage / "earlier")
        (stage / BUNDLE).replace(out / BUNDLE)
        (stage / "student").rename(out / "student")
