"""Confines a process with Landlock and seccomp, which need neither privilege nor namespaces."""

import ctypes
import os
import signal
import sys
from importlib import import_module
from typing import NotRequired, TypedDict

from . import landlock, seccomp
from .libc import checked, libc, prctl

FILE_SIZE = 256 << 20
_SET_PDEATHSIG, _SET_NO_NEW_PRIVS = 1, 38
_CAP_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2


class Policy(TypedDict):
    """What a kernel may reach. `abi` is the version of Landlock to use.

    With `terminals` it can make pseudo-terminals, and still can't open one that it didn't make.
    """

    read: list[str]
    write: list[str]
    network: bool
    abi: int
    terminals: NotRequired[bool]


def die_with_parent() -> None:
    if sys.platform == "linux":
        prctl(_SET_PDEATHSIG, signal.SIGKILL)


def prepare(policy: Policy) -> None:
    """Do once, before forking, the part of `enter` that is the same for every kernel."""
    for module in ("resource", f"{__name__}.warden"):
        import_module(module)
    seccomp.confinement(policy["abi"], policy["network"])
    seccomp.referrals(policy["abi"], False)
    seccomp.number("seccomp")


def restrain() -> None:
    """The part of `enter` that needs no policy. It outlives `exec`."""
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_SIZE, FILE_SIZE))
    files = min(1024, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))
    prctl(_SET_NO_NEW_PRIVS, 1)
    _drop_capabilities()


def enter(policy: Policy) -> None:
    """Confine this single-threaded process, which leads its own process group, and all that it starts."""
    restrain()
    terminals = policy.get("terminals", False)
    if terminals or policy["abi"] < landlock.SCOPES_SOCKETS:
        from .warden import watch_over_child

        watch_over_child(policy["abi"], policy["write"], policy["network"], terminals)
        die_with_parent()
    landlock.restrict(policy["abi"], policy["read"], policy["write"] + ["/dev/ptmx"] * terminals)
    seccomp.install(seccomp.confinement(policy["abi"], policy["network"]))


def adoption(policy: Policy) -> dict[str, object]:
    """The system calls by which a restrained process that isn't Python finishes `enter`, given a ruleset.

    It has no warden, so it is refused whatever a warden would have judged, and it never has the network.
    """
    filters = (*seccomp.refusals(policy["abi"]), *seccomp.confinement(policy["abi"], False))
    return {
        "restrict": landlock.RESTRICT_SELF,
        "seccomp": seccomp.number("seccomp"),
        "flags": seccomp.SPEC_ALLOW,
        "filters": [code.hex() for code in filters],
    }


def _drop_capabilities() -> None:
    """Root keeps only the right to read what Landlock grants, as an installation may be another user's."""
    header = (ctypes.c_uint32 * 2)(_CAP_VERSION, 0)
    sets = (ctypes.c_uint32 * 6)()
    checked(libc.capget(header, sets))
    kept = sets[0] & _CAP_DAC_READ_SEARCH if os.geteuid() == 0 else 0
    checked(libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)))
