"""A few bytes that a worker shares with the process that keeps it."""

import mmap
import struct
import time
from pathlib import Path

_STATE = struct.Struct("d1000s")


class Beacon:
    """Names the check that a worker is in, for the process that would have to kill it or find it dead."""

    def __init__(self, path: Path) -> None:
        with path.open("a+b") as file:
            file.truncate(_STATE.size)
            self._memory = mmap.mmap(file.fileno(), _STATE.size)

    def show(self, check: str, patience: float = 0) -> None:
        _STATE.pack_into(self._memory, 0, time.monotonic() + patience, check.encode(errors="replace"))

    def read(self) -> tuple[str, bool]:
        """The check, if any, and whether it has been silent too long."""
        deadline, name = _STATE.unpack_from(self._memory)
        check = name.rstrip(b"\0").decode(errors="ignore")
        return check, bool(check) and time.monotonic() > deadline
