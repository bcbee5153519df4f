"""Starts kernels inside the sandbox, and keeps their limits from outside."""

from examc.runner.kernel import Kernel, Ran
from examc.runner.launcher import Launcher, Settings
from examc.runner.limits import Allowance, Stopped
from examc.runner.session import Session

__all__ = ["Allowance", "Kernel", "Launcher", "Ran", "Session", "Settings", "Stopped"]
