"""Judges signals and Unix-socket connections where Landlock is too old to, and opens terminals.

The warden is the kernel's parent and stands outside its Landlock domain. If it dies, those calls fail.
"""

import ctypes
import errno
import fcntl
import os
import select
import signal
import socket
import struct
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from . import seccomp
from .libc import checked, libc, syscall

_RECEIVE, _SEND, _ADD_DESCRIPTOR, _CONTINUE = 0xC0502100, 0xC0182101, 0x40182103, 1
_NOTICE = struct.Struct("=QIIiIQ6Q")
_PIDFD_OPEN, _PIDFD_GETFD = 434, 438  # conda's Python has no `os.pidfd_open`.


def watch_over_child(abi: int, writable: list[str], network: bool, terminals: bool) -> None:
    """Fork. Only the child returns; the parent serves it, then exits as it did."""
    ours, theirs = socket.socketpair()
    child = os.fork()
    if not child:
        listener = seccomp.install(seccomp.referrals(abi, terminals), listen=True)
        socket.send_fds(theirs, [b"."], [listener])
        os.close(listener)
        ours.close()
        theirs.close()
        return
    try:
        theirs.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        listener = socket.recv_fds(ours, 1, 1)[1][0]
        # The kernel's channel must close when the kernel dies.
        os.closerange(3, listener)
        os.closerange(listener + 1, 1 << 16)
        ended = syscall(_PIDFD_OPEN, child, 0)
        while ended not in select.select([listener, ended], [], [])[0]:
            notice = bytearray(_NOTICE.size)
            with suppress(FileNotFoundError):  # The caller was killed meanwhile.
                fcntl.ioctl(listener, _RECEIVE, notice)
                # A connection can block, so each call gets a thread.
                threading.Thread(target=_answer, args=(listener, notice, writable, network)).start()
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        os._exit(code if code >= 0 else 128 - code)
    finally:
        os._exit(1)


def _answer(listener: int, notice: bytearray, writable: list[str], network: bool) -> None:
    key, caller, _, call, _, _, *args = _NOTICE.unpack(notice)
    result = error = flags = 0
    try:
        if call == seccomp.number("connect"):
            _connect(caller, args[0], args[1], args[2] & 0xFF, writable, network)
        elif call == seccomp.number("ioctl"):
            result = _open_terminal(listener, key, caller, args[0], args[2])
        else:
            _permit_signal(ctypes.c_int(args[0]).value)
            flags = _CONTINUE
    except OSError as refusal:
        error = refusal.errno or errno.EPERM
    except (OverflowError, ValueError):
        error = errno.EINVAL
    with suppress(FileNotFoundError):
        fcntl.ioctl(listener, _SEND, struct.pack("=QqiI", key, result, -error, flags))


def _permit_signal(target: int) -> None:
    group = os.getpgid(target) if target >= 0 else -target
    if group != os.getpgrp() or target == -1:
        raise PermissionError(errno.EPERM, "another's process")


def _connect(
    caller: int, descriptor: int, pointer: int, size: int, writable: list[str], network: bool
) -> None:
    """Connect on the caller's behalf, so that it can't swap the address once that has been judged."""
    with open(f"/proc/{caller}/mem", "rb", buffering=0) as memory:
        address = os.pread(memory.fileno(), size, pointer)
    if int.from_bytes(address[:2], sys.byteorder) == socket.AF_UNIX:
        name = os.fsdecode(address[2:].split(b"\0")[0])
        path = Path(f"/proc/{caller}/cwd", name).resolve()
        if not name or not any(path.is_relative_to(folder) and os.path.isdir(folder) for folder in writable):
            raise PermissionError(errno.EACCES, "another's socket")
        address = address[:2] + os.fsencode(path) + b"\0"
    elif not network:
        raise PermissionError(errno.EACCES, "no network")
    with _closing(_borrow(caller, descriptor)) as copy:
        checked(libc.connect(copy, address, len(address)))


def _open_terminal(listener: int, key: int, caller: int, descriptor: int, flags: int) -> int:
    """Landlock could grant only all of /dev/pts, which holds everyone's terminals."""
    with (
        _closing(_borrow(caller, descriptor)) as master,
        _closing(fcntl.ioctl(master, seccomp.OPEN_TERMINAL, os.O_RDWR | os.O_NOCTTY)) as terminal,
    ):
        order = bytearray(struct.pack("=QIIII", key, 0, terminal, 0, flags & os.O_CLOEXEC))
        return int(fcntl.ioctl(listener, _ADD_DESCRIPTOR, order))


def _borrow(caller: int, descriptor: int) -> int:
    leader = Path(f"/proc/{caller}/status").read_bytes().split(b"\nTgid:")[1].split()[0]
    with _closing(syscall(_PIDFD_OPEN, int(leader), 0)) as process:
        return syscall(_PIDFD_GETFD, process, descriptor, 0)


@contextmanager
def _closing(descriptor: int) -> Iterator[int]:
    try:
        yield descriptor
    finally:
        os.close(descriptor)
