"""The system calls that Python's own library lacks."""

import ctypes
import os
import sys

libc = ctypes.CDLL(None, use_errno=True) if sys.platform != "win32" else ctypes.cdll.msvcrt


def checked(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result


def syscall(number: int, *args: object) -> int:
    words = (ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in (number, *args))
    return checked(libc.syscall(*words))


def prctl(option: int, value: int) -> None:
    checked(libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))
