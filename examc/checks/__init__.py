"""Judges an answer from outside the kernel that it ran in."""

from examc.checks.attempt import Attempt
from examc.checks.judging import Judge
from examc.checks.overtime import Beacon

__all__ = ["Attempt", "Beacon", "Judge"]
