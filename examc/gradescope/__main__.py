"""What `run_autograder` runs, with Gradescope's folder as its argument."""

import sys

from examc.gradescope import run_autograder
from examc.model.problems import ExamcError

try:
    run_autograder(sys.argv[1])
except ExamcError as error:
    sys.exit(str(error))
