"""Cores, class size, memory and the sandbox's own cost: `python benchmarks/scale.py`."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from classes import GRADE, make_course, plain_exam, timed

from examc.model.exam import Exam
from examc.runner import Allowance, Launcher, Settings


def grade(folder, *options):
    """Seconds, and the peak of the resident memory of examc's main process and its workers together."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([*GRADE, "--force", *options], cwd=folder, stdout=subprocess.DEVNULL) as run:
        while True:
            with suppress(psutil.Error):
                peak = max(peak, sum(process.memory_info().rss for process in (run, *run.children())))
            with suppress(psutil.TimeoutExpired):
                assert run.wait(0.5) == 0
                return time.perf_counter() - start, peak


def kernel_cost(settings, count):
    """Seconds to start a kernel, run ten small cells and end it."""
    with Launcher(Exam("", ()), {}, settings) as launcher:
        launcher.start().close()
        start = time.perf_counter()
        for _ in range(count):
            kernel = launcher.start()
            for _ in range(10):
                kernel.run("x = 1\ny = x + 1", Allowance(5, 1 << 30))
            kernel.close()
        return (time.perf_counter() - start) / count


def main():
    cores = sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (
            make_course(Path(scratch, str(count)), plain_exam(), count) for count in (1000, 10_000)
        )
        os.sched_setaffinity(0, cores[:2])
        times = {}
        for folder in (small, large):
            times[folder], peak = grade(folder)
            count = int(folder.name)
            print(
                f"{count} students, two cores: {times[folder] / count * 1000:.1f} ms each, {peak >> 20} MiB",
                flush=True,
            )
        print(f"the same 10000 again, unchanged: {timed(*GRADE, cwd=large):.1f} s", flush=True)
        os.sched_setaffinity(0, cores[:1])
        one = timed(*GRADE, "-o", "again", cwd=small)
        print(
            f"1000 students, one core: {one:.1f} ms each; two cores are {one / times[small]:.2f}x", flush=True
        )
    for name, settings, count in (
        ("forked, sandboxed", Settings(), 300),
        ("forked, no sandbox", Settings(sandbox=False), 300),
        ("forked, sandboxed as on Linux 6.8", Settings(landlock=4), 300),
        ("forked, through jupyter_client and ZeroMQ", Settings(provisioner="examc-fork"), 20),
        ("stock ipykernel", Settings(provisioner="examc-sandbox"), 5),
    ):
        print(f"a kernel and ten cells, {name}: {kernel_cost(settings, count) * 1000:.1f} ms", flush=True)


if __name__ == "__main__":
    main()
