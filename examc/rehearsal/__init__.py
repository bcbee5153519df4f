"""Tries an exam on its own answers before students sit it, and grades plain files against a test file."""

from examc.rehearsal.findings import Finding, Rehearsal
from examc.rehearsal.plain_files import grade_files
from examc.rehearsal.run import check_exam

__all__ = ["Finding", "Rehearsal", "check_exam", "grade_files"]
