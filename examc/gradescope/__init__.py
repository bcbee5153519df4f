"""An exam as a Gradescope autograder."""

from examc.gradescope.autograder import run_autograder
from examc.gradescope.export import export_autograder

__all__ = ["export_autograder", "run_autograder"]
