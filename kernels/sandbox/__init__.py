"""Confines a process with Landlock and seccomp, which need neither privilege nor namespaces."""

import ctypes
import os
import signal
import sys
from importlib import import_module
from typing import TypedDict

from . import landlock, seccomp
from .libc import checked, libc, prctl

FILE_SIZE = 256 << 20
_SET_PDEATHSIG, _SET_NO_NEW_PRIVS = 1, 38
_CAP_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2


class Policy(TypedDict):
    """What a kernel may reach. `abi` is the version of Landlock to use."""

    read: list[str]
    write: list[str]
    network: bool
    abi: int


def die_with_parent() -> None:
    if sys.platform == "linux":
        prctl(_SET_PDEATHSIG, signal.SIGKILL)


def prepare(policy: Policy) -> None:
    """Do once, before forking, the part of `enter` that is the same for every kernel."""
    for module in ("resource", f"{__name__}.warden"):
        import_module(module)
    seccomp.confinement(policy["abi"], policy["network"])
    seccomp.referrals(policy["abi"])
    seccomp.number("seccomp")


def enter(policy: Policy) -> None:
    """Confine this single-threaded process, which leads its own process group, and all that it starts."""
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_SIZE, FILE_SIZE))
    files = min(1024, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))
    prctl(_SET_NO_NEW_PRIVS, 1)
    _drop_capabilities()
    if policy["abi"] < landlock.SCOPES_SOCKETS:
        from .warden import watch_over_child

        watch_over_child(policy["abi"], policy["write"], policy["network"])
        die_with_parent()
    landlock.restrict(policy["abi"], policy["read"], policy["write"])
    seccomp.install(seccomp.confinement(policy["abi"], policy["network"]))


def _drop_capabilities() -> None:
    """Root keeps only the right to read what Landlock grants, as an installation may be another user's."""
    header = (ctypes.c_uint32 * 2)(_CAP_VERSION, 0)
    sets = (ctypes.c_uint32 * 6)()
    checked(libc.capget(header, sets))
    kept = sets[0] & _CAP_DAC_READ_SEARCH if os.geteuid() == 0 else 0
    checked(libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)))
