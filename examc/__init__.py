"""Compile exams into Jupyter notebooks, and grade them in isolated kernels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from examc.batch import grade_exam as grade_exam
    from examc.build import build_exam as build_exam
    from examc.document import read_exam as read_exam
    from examc.gradebook import read_results as read_results
    from examc.importers import import_exam as import_exam
    from examc.model.problems import ExamcError as ExamcError
    from examc.pipeline import ExamPreprocessor as ExamPreprocessor
    from examc.rehearsal import check_exam as check_exam
    from examc.reports import export_results as export_results

__version__ = "0.1.0"

# Loaded on first use: nbconvert alone can take a second to import.
_HOMES = {
    "ExamPreprocessor": "pipeline",
    "ExamcError": "model.problems",
    "build_exam": "build",
    "check_exam": "rehearsal",
    "export_results": "reports",
    "grade_exam": "batch",
    "import_exam": "importers",
    "read_exam": "document",
    "read_results": "gradebook",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'examc' has no attribute {name!r}")
    return getattr(import_module(f"examc.{_HOMES[name]}"), name)
