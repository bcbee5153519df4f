"""Watches a kernel's processes from outside: CPU, sleep, memory, processes and disk."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil

from examc_kernels.sandbox import folders

DISK = 512 << 20
PROCESSES = 64 + 2 * (os.cpu_count() or 1)
THREADS = 8 * PROCESSES
TERMINALS = 64
SLEEP_FACTOR = 2.5
_PTMX = 5 << 8 | 2


class Stopped(BaseException):
    """A kernel was stopped. It isn't an Exception, so that no `pytest.raises` takes it for an answer."""

    def __init__(self, status: Literal["timeout", "memory", "crashed", "error"], reason: str) -> None:
        super().__init__(status, reason)
        self.status, self.reason = status, reason

    def __str__(self) -> str:
        return self.reason


def size(count: int) -> str:
    return f"{count / (1 << 30):.3g} GiB" if count >= 1 << 30 else f"{count / (1 << 20):.0f} MiB"


def out_of_memory(limit: int) -> Stopped:
    return Stopped("memory", f"used more than {size(limit)} of memory")


class Allowance:
    """What one cell or one check may use. Time spent queueing for a busy CPU is never counted."""

    def __init__(self, seconds: float, memory: int) -> None:
        self.seconds, self.memory = seconds, memory
        self.cpu = self.asleep = 0.0
        self.started = time.monotonic()
        self.interval = min(0.05, max(0.01, seconds / 5))


class Watch:
    """Takes stock of one process group. With no `leader`, as in a container, it has only the wall clock."""

    def __init__(self, leader: int | None, pid: int | None, home: Path, given: int) -> None:
        self.peak = 0
        self._quota = DISK + given
        self._leader, self._home, self._pid = leader, home, pid
        self._allowance: Allowance | None = None
        self._looked = self._cpu = 0.0
        self._memory = self._resident = 0

    def members(self) -> list[psutil.Process]:
        found = []
        for pid in psutil.pids() if self._leader else ():
            with suppress(OSError, psutil.Error):
                if (os.getpgid(pid) if os.name == "posix" else pid) == self._leader:
                    found.append(psutil.Process(pid))
        return found

    def limit_memory(self, memory: int) -> None:
        """Allow `memory` on top of what is in use now. Past it, allocations fail before a look is due."""
        if memory == self._memory:
            return
        self._memory, self._resident = memory, 0
        with suppress(OSError, psutil.Error):
            for pid in [self._pid] if self._pid else [process.pid for process in self.members()]:
                if sys.platform == "linux":
                    import resource

                    pages = Path(f"/proc/{pid}/statm").read_bytes().split()
                    resident, data = (int(pages[field]) * resource.getpagesize() for field in (1, 5))
                    hard = resource.prlimit(pid, resource.RLIMIT_DATA)[1]
                    soft = data + memory if hard < 0 else min(data + memory, hard)
                    resource.prlimit(pid, resource.RLIMIT_DATA, (soft, hard))
                else:
                    resident = psutil.Process(pid).memory_info().rss
                self._resident += resident

    def note_peak(self) -> None:
        if self._pid and sys.platform == "linux":
            with suppress(OSError, IndexError):
                status = Path(f"/proc/{self._pid}/status").read_bytes()
                self.peak = max(self.peak, int(status.split(b"\nVmHWM:")[1].split(None, 1)[0]) << 10)

    def look_if_due(self, allowance: Allowance) -> None:
        if time.monotonic() - max(self._looked, allowance.started) >= allowance.interval:
            self.look(allowance)

    def settle(self, allowance: Allowance) -> None:
        """A last look at a long cell, so that what it left behind isn't blamed on the next."""
        if self._allowance is allowance:
            self.look(allowance, timing=False)

    def look(self, allowance: Allowance, timing: bool = True) -> None:
        members = self.members()
        if len(members) > PROCESSES:
            raise Stopped("error", f"started more than {PROCESSES} processes")
        cpu, resident, threads, hidden, terminals = 0.0, 0, 0, 0, 0
        for process in members:
            with suppress(psutil.Error, OSError), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                threads += process.num_threads()
                resident += process.memory_info().rss
                files = _open_files(process.pid)
                hidden += sum({f.st_ino: f.st_blocks * 512 for f in files if not f.st_nlink}.values())
                terminals += sum(file.st_rdev == _PTMX for file in files)
        if resident - self._resident > allowance.memory and len(members) > 1:
            resident = sum(map(_own_memory, members))
        self.peak = max(self.peak, resident if len(members) == 1 else 0)
        if terminals > TERMINALS:
            raise Stopped("error", f"opened more than {TERMINALS} terminals")
        if threads > THREADS:
            raise Stopped("error", f"started more than {THREADS} threads")
        if resident - self._resident > allowance.memory:
            raise out_of_memory(allowance.memory)
        if hidden + folders.disk_use(str(self._home), self._quota) > self._quota:
            raise Stopped("error", f"wrote more than {size(DISK)} of files")
        now = time.monotonic()
        if self._allowance is allowance:
            used = max(0.0, cpu - self._cpu)
            allowance.cpu += used
            if not any(map(_runnable, members)):
                # A longer gap was the grader's own delay, and the kernel may have been waiting for it.
                allowance.asleep += max(0.0, min(now - self._looked, 2 * allowance.interval) - used)
        self._allowance, self._looked, self._cpu = allowance, now, cpu
        if timing:
            _check_time(allowance, now)


def _check_time(allowance: Allowance, now: float) -> None:
    limit = allowance.seconds
    if allowance.cpu > limit:
        raise Stopped("timeout", f"ran for more than {limit:.3g} s")
    if allowance.asleep > SLEEP_FACTOR * limit or now - allowance.started > 100 * limit + 60:
        raise Stopped("timeout", f"waited for more than {SLEEP_FACTOR * limit:.3g} s")


def _own_memory(process: psutil.Process) -> int:
    """Forks share most of their pages, which a sum of resident sizes would count many times."""
    try:
        info = process.memory_full_info()
    except psutil.Error:
        return 0
    return int(getattr(info, "pss", info.uss))


def _open_files(pid: int) -> list[os.stat_result]:
    with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as entries:
        return [entry.stat() for entry in entries]
    return []


def _runnable(process: psutil.Process) -> bool:
    with suppress(OSError):
        for thread in Path(f"/proc/{process.pid}/task").iterdir():
            if (thread / "stat").read_bytes().rpartition(b") ")[2][:1] in b"RD":
                return True
    return False
