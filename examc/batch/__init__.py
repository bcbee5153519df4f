"""Grades a whole class, on this machine's cores or on a cluster."""

from examc.batch.pool import Pool, usable_cores
from examc.batch.run import Report, grade_exam

__all__ = ["Pool", "Report", "grade_exam", "usable_cores"]
