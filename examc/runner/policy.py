"""Decides what a kernel may read and which variables it inherits."""

import ctypes.util
import glob
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

import examc_kernels
from examc.model.problems import MachineError
from examc_kernels.sandbox import Policy, landlock

KERNELS = Path(examc_kernels.__file__).resolve().parent
# Parts of an installation, never the whole prefix: a course's folder may be a virtual environment.
_INSTALLED = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "include", "fonts", "pyvenv.cfg")
_SYSTEM = """
    /etc/ld.so.cache /etc/localtime /etc/timezone /etc/passwd /etc/group /etc/nsswitch.conf /etc/os-release
    /etc/fonts /etc/mime.types /etc/magic /etc/locale.alias /etc/inputrc /etc/terminfo /etc/bash.bashrc
    /etc/matplotlibrc /etc/python3* /etc/R /etc/racket /etc/papersize /etc/ssl/openssl.cnf /etc/ssl/certs
    /var/cache/fontconfig /sys/devices/system/cpu /sys/fs/cgroup /proc/cpuinfo /proc/meminfo /proc/stat
    /dev/random /dev/urandom /nix/store
"""
_NETWORK = (
    "/etc/hosts",
    "/etc/resolv.conf",
    "/etc/services",
    "/etc/gai.conf",
    "/etc/pki/tls",
    "/etc/pki/ca-trust",
)


def why_no_sandbox() -> str:
    """Empty where there is one."""
    if sys.platform != "linux":
        return "it needs Linux"
    if not landlock.abi():
        return "this Linux has no Landlock (5.13 or later, with `landlock` in the `lsm=` boot option)"
    if not any(glob.glob(f"/usr/lib*/{depth}libseccomp.so.2") for depth in ("", "*/")):
        return "" if ctypes.util.find_library("seccomp") else "libseccomp is not installed"
    return ""


def require_sandbox() -> None:
    if reason := why_no_sandbox():
        raise MachineError(
            f"Students' code can't be sandboxed here: {reason}. Grade elsewhere, or pass --no-sandbox "
            "to let it run with your own rights."
        )


def _library_paths() -> list[str]:
    """The entries of PYTHONPATH that hold installed packages. Any other may hold the exam."""
    entries = map(os.path.abspath, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    return [entry for entry in entries if glob.glob("*.dist-info", root_dir=entry)]


def installation(*prefixes: str) -> Iterator[str]:
    return (os.path.join(prefix, part) for prefix in prefixes for part in _INSTALLED)


def _without(path: Path, secrets: list[Path]) -> Iterator[Path]:
    """Landlock only grants, so a folder with a secret inside is granted entry by entry."""
    if path in secrets:
        return
    if any(secret.is_relative_to(path) for secret in secrets):
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _without(entry, secrets)
    else:
        yield path


def policy_for(extra: Iterable[str], secrets: Iterable[str], network: bool, abi: int = 0) -> Policy:
    wanted = [
        *installation("/", "/usr", "/usr/local", sys.prefix, sys.base_prefix),
        *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
        *([site.getusersitepackages()] if site.ENABLE_USER_SITE else []),
        *_library_paths(),
        str(KERNELS),
        *(path for pattern in _SYSTEM.split() for path in glob.glob(pattern)),
        *(_NETWORK if network else ()),
        *extra,
    ]
    hidden = [Path(secret).resolve() for secret in secrets]
    roots: list[Path] = []
    for path in sorted({Path(path).resolve() for path in wanted if os.path.exists(path)}):
        if not roots or not path.is_relative_to(roots[-1]):
            roots.append(path)
    read = [str(path) for root in roots for path in _without(root, hidden)]
    write = ["/dev/null", "/dev/zero"]
    return Policy(read=[*read, "/proc/self"], write=write, network=network, abi=abi or landlock.abi())


def environment(home: Path) -> dict[str, str]:
    """The variables that differ from one kernel to the next."""
    names = ("HOME", "TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME", "USERPROFILE", "JOBLIB_TEMP_FOLDER")
    return dict.fromkeys(names, str(home / "tmp"))


def common_environment(*programs: str) -> dict[str, str]:
    """All that a kernel inherits, which is no secret of the grader's."""
    kept = ("TZ", "LD_LIBRARY_PATH", "SYSTEMROOT", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    threads = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
    folders = [
        *map(os.path.dirname, (sys.executable, *programs)),
        "/usr/local/bin",
        *os.defpath.split(os.pathsep),
    ]
    return {
        **{name: os.environ[name] for name in kept if name in os.environ},
        **dict.fromkeys(threads, "1"),
        "PATH": os.pathsep.join(filter(os.path.isabs, folders)),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONPATH": os.pathsep.join([str(KERNELS / "sandbox" / "site"), *_library_paths()]),
        "MPLBACKEND": "module://examc_kernels.python.plots",
    }
