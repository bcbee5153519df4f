"""Writing files whole or not at all."""

import errno
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from examc.model.problems import MachineError

PARTIAL = ".examc-partial"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{os.getpid()}-{threading.get_ident()}{PARTIAL}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except BaseException as error:
        if partial.exists():
            partial.unlink()
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise MachineError(
                f"{path}: the disk is full. What was saved is safe. "
                "Free some space and run the same command again."
            ) from error
        if isinstance(error, OSError) and error.filename == str(partial):
            raise MachineError(
                f"{path}: it can't be written ({error.strerror}). "
                "Close it if it is open, or choose another place."
            ) from error
        raise
