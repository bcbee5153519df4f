"""The system calls that a kernel may make. Any other fails as if Linux didn't have it."""

import ctypes
import errno
import os
import socket
import struct
import tempfile
from contextlib import suppress
from functools import cache
from typing import Any

from . import landlock
from .libc import syscall

_ALLOWED = """
    accept accept4 access alarm arch_prctl bind brk capget chdir clock_getres clock_gettime clock_nanosleep
    clone close close_range connect copy_file_range creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl
    epoll_pwait epoll_pwait2 epoll_wait eventfd eventfd2 execve execveat exit exit_group faccessat faccessat2
    fadvise64 fchdir fcntl fdatasync fgetxattr flistxattr flock fork fstat fstatfs fsync ftruncate futex
    get_mempolicy get_robust_list getcpu getcwd getdents getdents64 getegid geteuid getgid getgroups getitimer
    getpeername getpgid getpgrp getpid getppid getpriority getrandom getresgid getresuid getrlimit getrusage
    getsid getsockname getsockopt gettid gettimeofday getuid getxattr ioctl lgetxattr link linkat listen
    listxattr llistxattr lseek lstat madvise mbind membarrier memfd_create mincore mkdir mkdirat mknod mknodat
    mlock mmap mprotect mremap msync munlock munmap nanosleep newfstatat open openat pause pidfd_open pipe
    pipe2 pkey_alloc pkey_free pkey_mprotect poll ppoll prctl pread64 preadv preadv2 pselect6 pwrite64 pwritev
    pwritev2 read readahead readlink readlinkat readv recvfrom recvmmsg recvmsg rename renameat renameat2
    restart_syscall rmdir rseq rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend
    rt_sigtimedwait sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getattr
    sched_getparam sched_getscheduler sched_yield select sendfile sendmmsg sendmsg sendto set_robust_list
    set_tid_address setitimer setrlimit setsockopt shutdown sigaltstack signalfd signalfd4 socket socketpair
    splice stat statfs statx symlink symlinkat sysinfo tee time timer_create timer_delete timer_getoverrun
    timer_gettime timer_settime timerfd_create timerfd_gettime timerfd_settime times umask uname unlink
    unlinkat vfork wait4 waitid write writev kill tgkill tkill
"""
# Landlock can't confine these, and honest programs such as `cp -p` stop if they fail: they do nothing.
# With no way into another process group, one signal ends everything that a student started.
_IGNORED = """
    chmod fchmod fchmodat chown fchown fchownat lchown utime utimes utimensat futimesat setxattr fsetxattr
    lsetxattr removexattr fremovexattr lremovexattr setsid setpgid setpriority sched_setaffinity
    sched_setscheduler setuid setgid setreuid setregid setresuid setresgid
"""
SIGNALLING = ("kill", "tgkill", "tkill")
OPEN_TERMINAL = 0x5441  # TIOCGPTPEER gives the other end of a pseudo-terminal that the caller holds.
# Without it, Linux before 5.16 turns on mitigations that halve Python's speed.
SPEC_ALLOW = 1 << 2

_OPTIMIZE = 8
_INT = 0xFFFFFFFF
_NEW_NAMESPACES = (1 << 17, 1 << 25, 1 << 26, 1 << 27, 1 << 28, 1 << 29, 1 << 30)
_CLONE_PARENT = 1 << 15
_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE = 8, 15, 1024
# PR_SET_PDEATHSIG and PR_SET_DUMPABLE would hide a process from the grader.
_PRCTL_HIDING = (1, 4)
_ADOPT_TERMINAL = 0x540E
_IOCTLS = (
    0x5423,  # TIOCSETD loads a line discipline into Linux
    0x5412,  # TIOCSTI types into a terminal
    0x8901, 0x8902,  # FIOSETOWN and SIOCSPGRP aim SIGIO at another process
    0x40086602, 0x401C5820,  # FS_IOC_SETFLAGS and FS_IOC_FSSETXATTR change a file that is open for reading
    0x40305828, 0x4030582A, 0x40305839,  # the old spellings of fallocate
)  # fmt: skip


def _compiled(rules: Any) -> bytes:
    # Linux tries a new filter on every call number, which a tree answers sooner than a list.
    with suppress(OSError, ValueError):
        rules.set_attr(_OPTIMIZE, 2)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


@cache
def confinement(abi: int, network: bool) -> tuple[bytes, ...]:
    """Two filters, of which Linux obeys the stricter: one lists calls, the other forbids arguments."""
    import pyseccomp as sc

    calls = sc.SyscallFilter(sc.ERRNO(errno.ENOSYS))
    allowed = _ALLOWED.split() + (["truncate"] if abi >= landlock.HANDLES_TRUNCATION else [])
    for names, action in ((allowed, sc.ALLOW), (_IGNORED.split(), sc.ERRNO(0))):
        for name in names:
            if sc.resolve_syscall(sc.Arch.NATIVE, name) > -1:
                calls.add_rule(action, name)
    calls.add_rule(sc.ALLOW, "prlimit64", sc.Arg(0, sc.EQ, 0))
    # It fills a disk faster than any watch could notice; libc writes the zeros itself instead.
    calls.add_rule(sc.ERRNO(errno.EOPNOTSUPP), "fallocate")

    arguments = sc.SyscallFilter(sc.ALLOW)

    def forbid(name: str, *tests: tuple[int, int, int], error: int = errno.EACCES) -> None:
        matches = (sc.Arg(index, sc.MASKED_EQ, mask, value) for index, mask, value in tests)
        arguments.add_rule(sc.ERRNO(error), name, *matches)

    families = {socket.AF_UNIX, *((socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK) if network else ())}
    for name in ("socket", "socketpair"):
        arguments.add_rule(sc.ERRNO(errno.EACCES), name, sc.Arg(0, sc.GT, socket.AF_NETLINK))
        for family in set(range(socket.AF_NETLINK + 1)) - families:
            # ZeroMQ aborts if listing the network's interfaces fails in any other way.
            forbid(
                name,
                (0, _INT, family),
                error=errno.EOPNOTSUPP if family == socket.AF_NETLINK else errno.EACCES,
            )
        if abi < landlock.SCOPES_SOCKETS:  # A datagram names its receiver without calling connect.
            for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
                forbid(name, (0, _INT, socket.AF_UNIX), (1, 0xF, kind))
    for flag in (*_NEW_NAMESPACES, _CLONE_PARENT):
        forbid("clone", (0, flag, flag))
    for command in (_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE):
        forbid("fcntl", (1, _INT, command))
    for request in _IOCTLS:
        forbid("ioctl", (1, _INT, request))
    # TIOCSCTTY needs a session, which `setsid` only pretended to make. A shell then does without job control.
    arguments.add_rule(sc.ERRNO(0), "ioctl", sc.Arg(1, sc.MASKED_EQ, _INT, _ADOPT_TERMINAL))
    for option in _PRCTL_HIDING:
        arguments.add_rule(sc.ERRNO(0), "prctl", sc.Arg(0, sc.MASKED_EQ, _INT, option))
    if abi < landlock.HANDLES_TRUNCATION:
        for name, index in (("open", 1), ("openat", 2)):
            for mode in (os.O_RDONLY, os.O_ACCMODE):
                forbid(name, (index, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode))
    return _compiled(arguments), _compiled(calls)


def _unscoped(abi: int) -> tuple[str, ...]:
    return (
        *(("connect",) if abi < landlock.SCOPES_SOCKETS else ()),
        *(SIGNALLING if abi < landlock.SCOPES_SIGNALS else ()),
    )


@cache
def referrals(abi: int, terminals: bool) -> tuple[bytes, ...]:
    """A filter that hands the warden those calls that this version of Landlock can't judge."""
    import pyseccomp as sc

    rules = sc.SyscallFilter(sc.ALLOW)
    for name in _unscoped(abi):
        rules.add_rule(sc.NOTIFY, name)
    if terminals:
        rules.add_rule(sc.NOTIFY, "ioctl", sc.Arg(1, sc.MASKED_EQ, _INT, OPEN_TERMINAL))
    return (_compiled(rules),)


def refusals(abi: int) -> tuple[bytes, ...]:
    """A filter that refuses those calls instead, for a kernel that needs none of them."""
    import pyseccomp as sc

    rules = sc.SyscallFilter(sc.ALLOW)
    for name in _unscoped(abi):
        rules.add_rule(sc.ERRNO(errno.EPERM), name)
    return (_compiled(rules),) if _unscoped(abi) else ()


@cache
def number(name: str) -> int:
    import pyseccomp as sc

    return int(sc.resolve_syscall(sc.Arch.NATIVE, name))


def install(filters: tuple[bytes, ...], listen: bool = False) -> int:
    """Apply filters for good. With `listen`, return the descriptor on which referrals arrive."""
    flags = SPEC_ALLOW | (1 << 3 if listen else 0)
    result = 0
    for code in filters:
        buffer = ctypes.create_string_buffer(code, len(code))
        result = syscall(
            number("seccomp"), 1, flags, struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
        )
    return result
