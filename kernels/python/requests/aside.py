"""Relays a conversation to a fork of this kernel, so that nothing done in it touches the original."""

import os
import shutil
import signal
import socket
import stat
import tempfile
from contextlib import suppress
from typing import Any

from ..frames import Frames
from ..surroundings import seed

_ENTRIES, _COPIED_BYTES, _LINKED_BYTES = 500, 8 << 20, 256 << 20
_DESCRIPTORS = range(3, 64)


class _Fork:
    def __init__(self, conversation: Any) -> None:
        self._folder, self._files = tempfile.mkdtemp(), _open_files()
        ours, theirs = socket.socketpair()
        self._pid = os.fork()
        if not self._pid:
            try:
                ours.close()
                self._frames = Frames(theirs)
                self._serve(conversation)
            finally:
                os._exit(0)
        theirs.close()
        self._frames = Frames(ours)

    def _serve(self, original: Any) -> None:
        with suppress(OSError):  # The original folder is better than part of a copy.
            _mirror(os.getcwd(), self._folder)
            os.chdir(self._folder)
        seed()
        conversation = type(original)(original.shell, self.exchange, lambda allowed: None)
        request = self._frames.receive()[1]
        while True:
            request = self.exchange(conversation.answer(request))

    def exchange(self, message: bytes) -> bytes:
        self._frames.connection.sendall(Frames.frame("", message))
        return self._frames.receive()[1]

    def close(self) -> None:
        self._frames.connection.close()
        with suppress(OSError):
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)
        # A fork shares its open files with the original, positions and all.
        for descriptor, position, size in self._files:
            with suppress(OSError):
                os.lseek(descriptor, position, os.SEEK_SET)
                if os.fstat(descriptor).st_size > size:
                    os.ftruncate(descriptor, size)
        shutil.rmtree(self._folder, ignore_errors=True)


def _open_files() -> list[tuple[int, int, int]]:
    found = []
    for descriptor in _DESCRIPTORS:
        with suppress(OSError):
            if stat.S_ISREG((status := os.fstat(descriptor)).st_mode) and status.st_nlink:
                found.append((descriptor, os.lseek(descriptor, 0, os.SEEK_CUR), status.st_size))
    return found


def _mirror(folder: str, copy: str) -> None:
    """Copy a folder, small files first, and link those too large to copy each time."""
    waiting, entries, size = [(folder, copy)], 0, 0
    for source, target in waiting:
        for entry in sorted(os.scandir(source), key=lambda entry: entry.stat().st_size):
            path = os.path.join(target, entry.name)
            entries, size = entries + 1, size + entry.stat().st_size
            if entries > _ENTRIES or size > _LINKED_BYTES:
                raise OSError("too much to copy")
            if entry.is_dir():
                os.mkdir(path)
                waiting.append((entry.path, path))
            elif entry.is_file():
                (shutil.copy if size <= _COPIED_BYTES else os.link)(entry.path, path)


_forks: list[_Fork] = []


def answer(conversation: Any, message: str, opening: bool) -> str:
    """The fork's reply to `message`. An empty message ends the fork."""
    if _forks and (opening or not message):
        _forks.pop().close()
    if not message:
        return ""
    if opening:
        _forks.append(_Fork(conversation))
    try:
        return _forks[0].exchange(message.encode()).decode()
    except BaseException as error:
        _forks.pop().close()
        if isinstance(error, EOFError | OSError):
            raise RuntimeError("the code ended its process") from None
        raise
