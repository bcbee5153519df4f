"""Grades one student: a pure function of the bundle and what they handed in."""

from examc.grading.grader import Grader

__all__ = ["Grader"]
