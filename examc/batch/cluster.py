"""Runs the same jobs on Dask's workers, which need no file system in common with this machine."""

import queue
import threading
import uuid
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Self

from examc import __version__
from examc.batch.pool import Pool, Tag
from examc.model.problems import ExamcError, MachineError
from examc.model.result import Result
from examc.model.submission import Job
from examc.runner import Settings

try:
    import distributed
except ImportError:
    raise ExamcError("Grading on a cluster needs Dask. Install examc with its `cluster` extra.") from None

# A worker evaluates this before it unpickles our code, which a wrong version might not survive.
_INSPECTION = (
    "__import__('examc').__version__, __import__('examc.runner.policy', fromlist=['_']).why_no_sandbox()"
)
_PATIENCE = 120


class _Graders(distributed.WorkerPlugin):
    """The scheduler hands this, with the bundle inside, once to each worker, even one that joins later."""

    def __init__(self, name: str, bundle: bytes, settings: Settings) -> None:
        self.name, self.version, self._bundle, self._settings = name, __version__, bundle, settings
        self._pool: Pool | None = None

    def setup(self, worker: Any) -> None:
        self._worker, self._lock = worker, threading.Lock()

    def grade(self, job: Job) -> Result:
        with self._lock:
            if self._pool is None:
                from examc.runner.policy import why_no_sandbox

                if fault := _unfit((__version__, why_no_sandbox()), self.version, self._settings):
                    raise MachineError(f"The worker {self._worker.name} {fault}.")
                self._pool = Pool(self._bundle, self._settings, self._worker.state.nthreads)
        return self._pool.grade(job)

    def teardown(self, worker: Any) -> None:
        if self._pool:
            self._pool.close()


def _grade(name: str, job: Job) -> Result:
    graders: Any = distributed.get_worker().plugins[name]
    result: Result = graders.grade(job)
    return result


def _unfit(found: Any, version: str, settings: Settings) -> str:
    if isinstance(found, BaseException):
        return f"can't load examc ({found})"
    if found[0] != version:
        return f"has examc {found[0]}, not {version}"
    return f"has no sandbox: {found[1]}" if settings.sandbox and found[1] else ""


class Cluster:
    def __init__(self, address: Any, bundle: bytes, settings: Settings) -> None:
        self._name = f"examc-{uuid.uuid4().hex}"
        try:
            self._client = distributed.Client(address, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise MachineError(f"{address}: No Dask scheduler answers there. {error}") from None
        try:
            self._vet(address, settings)
            self._client.register_plugin(_Graders(self._name, bundle, settings), name=self._name)
        except BaseException:
            self._client.close()
            raise

    def _vet(self, address: Any, settings: Settings) -> None:
        try:
            self._client.wait_for_workers(1, _PATIENCE)
        except TimeoutError:
            raise MachineError(f"{address}: No worker joined within {_PATIENCE} s.") from None
        found = self._client.run(eval, _INSPECTION, {}, on_error="return")
        workers = self._client.scheduler_info(n_workers=-1)["workers"]
        faults = [
            f"The worker {workers.get(worker, {}).get('name', worker)} {fault}."
            for worker, answer in sorted(found.items())
            if (fault := _unfit(answer, __version__, settings))
        ]
        if faults:
            raise MachineError("\n".join(faults))

    def map(self, jobs: Iterable[tuple[Tag, Job]]) -> Iterator[tuple[Tag, Result]]:
        """Dask runs a lost worker's jobs again elsewhere. Only a few for each thread are sent ahead."""
        waiting = iter(jobs)
        running: dict[Any, Tag] = {}
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        received = 0
        while True:
            if not received % 50:  # Workers come and go.
                ahead = 4 * max(1, sum(self._client.nthreads().values()))
            for tag, job in islice(waiting, max(0, ahead - len(running))):
                future = self._client.submit(_grade, self._name, job, pure=False)
                running[future] = tag
                future.add_done_callback(finished.put)
            if not running:
                return
            future, received = finished.get(), received + 1
            try:
                result = future.result()
            except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
                raise MachineError(f"The cluster failed: {error}. The same command carries on.") from None
            yield running.pop(future), result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._client:
            if self._client.status == "running":
                self._client.unregister_worker_plugin(self._name)
