"""Limits the time that a check's own code takes, apart from any wait for a kernel."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from examc.runner.beacon import Beacon

_TICK = 0.25


class Overtime:
    """A timer raises `expired()` in a check that overruns. In native code, the beacon goes stale."""

    def __init__(self, beacon: Beacon, limit: float, expired: Callable[[], BaseException]) -> None:
        self._beacon, self._expired = beacon, expired
        self._limit = max(2 * limit, 2)
        self._check = ""
        self._cpu: float | None = None
        self._wall = 0.0
        self.waiting = False

    def start(self, check: str) -> None:
        self._check, self._cpu, self._wall = check, None, 0.0
        self._beacon.show(check, 3 * self._limit + 4 if hasattr(signal, "setitimer") else 20 * self._limit)

    def stop(self) -> None:
        self._check = ""
        self._beacon.show("")

    def _tick(self, _: int, frame: FrameType | None) -> None:
        if not self._check:
            return
        self._beacon.show(self._check, 3 * self._limit + 4)
        if self._cpu is None or _importing(frame):
            self._cpu, self._wall = time.process_time(), 0.0
        elif not self.waiting:
            self._wall += _TICK
            if time.process_time() - self._cpu > self._limit or self._wall > 3 * self._limit:
                raise self._expired()

    @contextmanager
    def ticking(self) -> Iterator[None]:
        if not hasattr(signal, "setitimer"):
            yield
            return
        handler = signal.signal(signal.SIGALRM, self._tick)
        timer = signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *timer)
            signal.signal(signal.SIGALRM, handler)


def _importing(frame: FrameType | None) -> bool:
    while frame and "importlib" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None
