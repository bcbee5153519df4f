"""Runs jobs on this machine's cores, each result as soon as it is ready."""

import os
import queue
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Self, TypeVar

from examc.batch.worker import Worker
from examc.model.result import Result
from examc.model.submission import Job
from examc.runner import Settings

Tag = TypeVar("Tag")
# Results are saved faster a few at a time, while the code that saves them is still in the CPU's cache.
_GATHER, _AHEAD = 0.12, 12
_AHEAD_BYTES = 32 << 20


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Workers start when there is work for them, so a run with nothing to regrade starts none."""

    def __init__(self, bundle: bytes, settings: Settings, jobs: int | None = None) -> None:
        settings.verify()
        self._bundle, self._settings, self._size = bundle, settings, jobs or usable_cores()
        self._threads = ThreadPoolExecutor(self._size)
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        self._workers: list[Worker] = []

    def grade(self, job: Job) -> Result:
        """Grade one job on an idle worker. Any number of threads may call this."""
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            self._workers.append(worker := Worker(self._bundle, self._settings))
        try:
            return worker.grade(job)
        finally:
            self._idle.put(worker)

    def map(self, jobs: Iterable[tuple[Tag, Job]]) -> Iterator[tuple[Tag, Result]]:
        """Only a few jobs are read ahead, so memory doesn't grow with the class."""
        waiting = iter(jobs)
        running: dict[Future[Result], tuple[Tag, int]] = {}
        while True:
            while self._has_room(running.values()) and (entry := next(waiting, None)):
                tag, job = entry
                running[self._threads.submit(self.grade, job)] = tag, sum(map(len, job.work.files.values()))
            if not running:
                return
            for future in wait(running, _GATHER).done:
                yield running.pop(future)[0], future.result()

    def _has_room(self, running: Collection[tuple[object, int]]) -> bool:
        light = sum(size for _, size in running) < _AHEAD_BYTES
        return len(running) < (_AHEAD if light else 2) * self._size

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()
