"""Judges an answer from outside the kernel that it ran in."""

from examc.checks.attempt import Attempt
from examc.checks.judging import Judge

__all__ = ["Attempt", "Judge"]
