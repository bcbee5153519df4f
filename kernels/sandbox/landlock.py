"""Files, and on newer kernels signals and Unix sockets. See landlock(7)."""

import ctypes
import os
import struct
import sys

from .libc import checked, libc, syscall

# The ABI versions that brought what the rest of the sandbox must otherwise make up for.
HANDLES_TRUNCATION, SCOPES_SIGNALS, SCOPES_SOCKETS = 3, 6, 9

_CREATE_RULESET, _ADD_RULE, RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 1 << 1, 1 << 2, 1 << 3
_MAKE_CHAR, _MAKE_FIFO, _MAKE_BLOCK, _MAKE_SYM = 1 << 6, 1 << 10, 1 << 11, 1 << 12
_TRUNCATE, _IOCTL_DEV = 1 << 14, 1 << 15
_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}

_READ = _EXECUTE | _READ_FILE | _READ_DIR
_FOR_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _IOCTL_DEV
# Checks open the student's files from outside the sandbox: a link would misdirect them, a pipe hang them.
_WRITE = ~(_MAKE_CHAR | _MAKE_BLOCK | _MAKE_FIFO | _MAKE_SYM)


def abi() -> int:
    """The Landlock version in force here, or 0."""
    if sys.platform != "linux":
        return 0
    try:
        return syscall(_CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def restrict(version: int, read: list[str], write: list[str]) -> None:
    rules = ruleset(version, read, write)
    syscall(RESTRICT_SELF, rules, 0)
    os.close(rules)


def ruleset(version: int, read: list[str], write: list[str]) -> int:
    """A descriptor with which any process can restrict itself."""
    handled = (1 << max(count for since, count in _RIGHTS_BY_ABI.items() if since <= version)) - 1
    scopes = 0b11 if version >= SCOPES_SIGNALS else 0
    attributes = struct.pack("=QQQ", handled, 0, scopes)
    rules = syscall(_CREATE_RULESET, attributes, len(attributes), 0)
    # A kernel pays for this loop, so it calls libc directly.
    add, call = libc.syscall, (ctypes.c_long(_ADD_RULE), ctypes.c_long(rules), ctypes.c_long(1))
    none = ctypes.c_long(0)
    for paths, rights in ((read, _READ & handled), (write, _WRITE & handled)):
        for path in paths:
            try:
                target = os.open(path, os.O_PATH)
            except (FileNotFoundError, PermissionError):
                continue
            if add(*call, struct.pack("=Qi", rights, target), none):  # A folder's rights don't fit a file.
                checked(add(*call, struct.pack("=Qi", rights & _FOR_FILES, target), none))
            os.close(target)
    return rules
