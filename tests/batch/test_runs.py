"""Resuming, regrading, and runs that are killed or collide."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from exams import Course, exercise

import examc

EXAM = exercise("q", check="assert x == 1", options="exercise.timelimit=600")


def test_only_what_changed_is_rerun(tmp_path):
    course = Course(tmp_path, EXAM)
    course.submit("ada", {"q": "x = 1"})
    course.submit("bo", {"q": "x = 2"})

    def again():
        report = examc.grade_exam(course.bundle, course.submissions, course.results, jobs=1)
        return report.graded, report.unchanged, len(report.moves)

    assert again() == (2, 0, 0)
    course.build("Reworded.\n\n" + EXAM.replace("Write", "Compose"))
    assert again() == (0, 2, 0)
    course.submit("cy", {"q": "x = 1"})
    assert again() == (1, 2, 0)
    course.build(EXAM.replace("== 1", "in (1, 2)"))
    assert again() == (3, 0, 1)


def test_a_check_that_hangs_in_native_code_is_the_authors_fault(tmp_path):
    hangs = exercise("hangs", check="assert sum(range(10 ** 13)) == x", options="exercise.timelimit=0.1")
    course = Course(tmp_path, hangs + EXAM)
    course.submit("ada", {"hangs": "x = 0", "q": "x = 1"})
    assert [mark.status for mark in course.grade()["ada"].values()] == ["check_error", "correct"]


def wait_until(holds):
    for _ in range(3000):
        if found := holds():
            return found
        time.sleep(0.02)
    pytest.fail("it never happened")


def living(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_nothing_behind_and_resumes(tmp_path, tmp_path_factory, how):
    course, scratch = Course(tmp_path, EXAM), tmp_path_factory.mktemp("t")
    course.submit("ada", {"q": "x = 1"})
    course.submit("bo", {"q": "!touch started; sleep 600"})
    command = [
        sys.executable,
        "-m",
        "examc",
        "grade",
        course.bundle,
        course.submissions,
        "-o",
        course.results,
        "-j1",
    ]
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        wait_until(
            lambda: list(scratch.glob("*/*/work/started")) and (course.results / "feedback/ada.html").exists()
        )
        with pytest.raises(examc.ExamcError, match=r"(?i)another"):
            course.grade()
        started = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(how)
    wait_until(lambda: not living(started) and not list(scratch.iterdir()))
    course.submit("bo", {"q": "x = 1"})
    report = examc.grade_exam(course.bundle, course.submissions, course.results)
    assert (report.graded, report.unchanged) == (1, 1)


def test_a_full_disk_stops_the_run_and_costs_no_marks(tmp_path):
    """A small file system, mounted in a namespace of the test's own, holds the results."""
    course = Course(tmp_path, EXAM)
    for number in range(30):
        course.submit(f"s{number}", {"q": f"x = 1\nimport os\nprint(os.urandom(9000).hex(), {number})"})
    course.results.mkdir()
    grade = f"'{sys.executable}' -m examc grade out/exam.bundle submissions -o results -j1"
    script = f"""mount -t tmpfs -o size=8m none results || exit 77
        head -c 7500000 /dev/zero > results/ballast; {grade} && exit 1
        rm results/ballast; {grade} && cp -r results copy"""
    try:
        done = subprocess.run(
            ["unshare", "-Urm", "sh", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False
        )
    except FileNotFoundError:
        pytest.skip("needs util-linux")
    if done.returncode == 77 or done.stderr.startswith("unshare"):
        pytest.skip("needs user namespaces")
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert [result.points for result in examc.read_results(tmp_path / "copy")] == [1] * 30
