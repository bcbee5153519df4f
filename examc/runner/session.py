"""A namespace that outlives its kernel: after a kill, the cells that behaved are run again in a new one."""

from collections.abc import Callable
from typing import NamedTuple

from examc.model.options import Options
from examc.runner.kernel import Kernel, Ran
from examc.runner.limits import Allowance


class _Cell(NamedTuple):
    source: str
    options: Options
    lines: tuple[str, ...]


class Session:
    def __init__(self, start: Callable[[], Kernel]) -> None:
        self.peak_memory = 0
        self._start = start
        self._kernel: Kernel | None = None
        self._cells: list[_Cell] = []
        self._done = 0

    def copy(self, cells: bool = True) -> "Session":
        """Another session, which will have run the same cells and nothing else, or with no cells."""
        other = Session(self._start)
        other._cells = self._cells * cells
        return other

    def defer(self, source: str, options: Options, lines: tuple[str, ...] = ()) -> None:
        """Add a cell that is run only if the namespace is used again, and whose output nobody needs."""
        self._cells.append(_Cell(source, options, lines))

    def kernel(self) -> Kernel:
        """A live kernel that has run every cell."""
        while True:
            if self._kernel is None or not self._kernel.alive:
                self.close()
                self._kernel, self._done = self._start(), 0
            if self._done == len(self._cells):
                return self._kernel
            source, options, lines = self._cells[self._done]
            # It kept to its limit once, so a near miss now mustn't lose what it defined.
            self._kernel.run(source, Allowance(2 * options.timelimit, options.memory), lines)
            if self._kernel.alive:
                self._done += 1
            else:
                del self._cells[self._done]

    def run(
        self, source: str, options: Options, lines: tuple[str, ...] = (), allowance: Allowance | None = None
    ) -> Ran:
        kernel = self.kernel()
        allowance = allowance or Allowance(options.timelimit, options.memory)
        ran = kernel.run(source, allowance, lines, options.df_print == "table")
        if not ran.stop:
            self.defer(source, options, lines)
            self._done += 1
        return ran

    def close(self) -> None:
        if self._kernel:
            self._kernel.close()
            self.peak_memory = max(self.peak_memory, self._kernel.peak_memory)
