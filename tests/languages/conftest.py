import json
import shutil
import subprocess
import sys
from functools import cache
from importlib.util import find_spec

import pytest
from exams import Course, exercise

from examc.runner.policy import why_no_sandbox


@cache
def absence(language):
    if language == "r":
        asking = ["Rscript", "-e", "stopifnot(c('IRkernel', 'testthat') %in% dir(.libPaths()))"]
        if not shutil.which("Rscript") or subprocess.run(asking, capture_output=True).returncode:
            return "R with IRkernel and testthat isn't installed"
    elif language in ("bash", "unknown"):
        if not find_spec("bash_kernel"):
            return "bash_kernel isn't installed"
    elif not shutil.which("racket"):
        return "Racket isn't installed"
    return why_no_sandbox()


@pytest.fixture(scope="session")
def need():
    def skip_without(language):
        if reason := absence(language):
            pytest.skip(reason)

    return skip_without


@pytest.fixture(scope="module")
def bash_kernel(need, tmp_path_factory):
    need("bash")
    folder = tmp_path_factory.mktemp("jupyter") / "kernels/bash"
    folder.mkdir(parents=True)
    command = [sys.executable, "-m", "bash_kernel", "-f", "{connection_file}"]
    (folder / "kernel.json").write_text(
        json.dumps({"argv": command, "display_name": "Bash", "language": "bash"})
    )
    shutil.copytree(folder, folder.with_name("unknown"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(folder.parents[1]))
        yield


@pytest.fixture(scope="session")
def sit(need, tmp_path_factory):
    """Grades one student on a table of `label: (answer, check)` or `(answer, check, more)`, in one run."""

    def grade(language, cases, inside=False, **settings):
        need(language)
        text = "---\nexercise:\n  timelimit: 0.5\n  memory: 200 MiB\n---\n"
        for label, (_, check, *more) in cases.items():
            text += exercise(label, check=check, language=language, **{"inside": inside, **dict(*more)})
        course = Course(tmp_path_factory.mktemp(language), text)
        answers = {label: case[0].replace("FOLDER", str(course.folder)) for label, case in cases.items()}
        course.submit("ada", answers)
        return course.grade(**settings)["ada"]

    return grade
