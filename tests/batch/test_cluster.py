"""A real Dask scheduler and two workers on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest
from exams import Course, exercise

import examc

distributed = pytest.importorskip("distributed")
EXAM = exercise(
    "q", solution="def f(x): return 2 * x", check="assert f(2) == solution.f(2)\nassert f(0) == 0"
)


@contextmanager
def dask(*arguments, cwd):
    command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen(
        command, cwd=cwd, env=os.environ | {"TMPDIR": str(cwd)}, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    with ExitStack() as stack:
        stack.enter_context(dask("scheduler", "--port", 0, "--scheduler-file", "where.json", cwd=folder))
        for _ in range(1200):
            if (folder / "where.json").exists() and (text := (folder / "where.json").read_text()).endswith(
                "}"
            ):
                break
            time.sleep(0.05)
        address = json.loads(text)["address"]
        workers = [
            stack.enter_context(
                dask("worker", address, "--name", name, "--nthreads", 1, "--no-nanny", cwd=folder)
            )
            for name in ("left", "right")
        ]
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, 120)
        yield address, workers, client


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path, EXAM)
    for number in range(40):
        course.submit(f"s{number}", {"q": f"def f(x): return {number % 3} * x + {number % 2}"})
    return course


@pytest.mark.parametrize(
    ("module", "name", "value", "words"),
    [
        ("examc", "__version__", "'0.0'", "The worker right has examc 0.0"),
        (
            "examc.runner.policy",
            "why_no_sandbox",
            "lambda: 'too old'",
            "The worker right has no sandbox: too old",
        ),
    ],
)
def test_an_unfit_worker_is_refused_by_name(cluster, course, module, name, value, words):
    address, _, client = cluster
    right = [at for at, about in client.scheduler_info()["workers"].items() if about["name"] == "right"]
    load = f"import importlib; m = importlib.import_module({module!r}); "
    client.run(exec, load + f"m.kept, m.{name} = m.{name}, {value}", {}, workers=right)
    try:
        with pytest.raises(examc.ExamcError, match=words):
            course.grade(cluster=address)
    finally:
        client.run(exec, load + f"m.{name} = m.kept", {}, workers=right)


def test_results_equal_the_local_runs_even_when_a_worker_is_killed(cluster, course):
    address, workers, _ = cluster
    local = course.grade()
    course.results = course.folder / "remote"
    remote = course.grade(cluster=address, progress=lambda done, _: done >= 15 and workers[0].kill())
    assert workers[0].wait() == -9
    assert remote == local
    assert {marks["q"].points for marks in remote.values()} == {0, 0.5, 1}
