"""R inside this process, through its C interface. R alone can fork, but has no way into the sandbox."""

import ctypes
import os
import signal
from collections.abc import Callable
from typing import Any

_OBJECT, _TEXT, _INT = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "R_CHAR": (_TEXT, _OBJECT),
    "R_MakeExternalPtrFn": (_OBJECT, _OBJECT, _OBJECT, _OBJECT),
    "R_ParseEvalString": (_OBJECT, _TEXT, _OBJECT),
    "R_PreserveObject": (None, _OBJECT),
    "Rf_defineVar": (None, _OBJECT, _OBJECT, _OBJECT),
    "Rf_install": (_OBJECT, _TEXT),
    "Rf_mkString": (_OBJECT, _TEXT),
    "STRING_ELT": (_OBJECT, _OBJECT, ctypes.c_ssize_t),
}


class R:
    """Needs the variables that `R CMD` sets. Code runs in an environment that a student's can't see."""

    def __init__(self) -> None:
        self._lib = lib = ctypes.CDLL(os.path.join(os.environ["R_HOME"], "lib", "libR.so"), os.RTLD_GLOBAL)
        for name, (result, *arguments) in _SIGNATURES.items():
            getattr(lib, name).restype, getattr(lib, name).argtypes = result, arguments
        words = [b"R", b"--no-echo", b"--no-save", b"--no-restore", b"--no-init-file", b"--no-readline"]
        lib.Rf_initialize_R(len(words), (_TEXT * len(words))(*words))
        _INT.in_dll(lib, "R_Interactive").value = 0
        lib.setup_Rmainloop()
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # R's handler would jump out of Python's own code.
        self._nil = _OBJECT.in_dll(lib, "R_NilValue")
        self._pending = _INT.in_dll(lib, "R_interrupts_pending")
        # As in a package: base R comes first, and the student's methods are still found.
        self._home = self._kept(lib.R_ParseEvalString(b"new.env()", _OBJECT.in_dll(lib, "R_BaseNamespace")))
        self._callbacks: list[object] = []

    def _kept(self, value: int) -> int:
        self._lib.R_PreserveObject(value)
        return value

    def _define(self, name: str, make: Callable[[], int]) -> None:
        symbol = self._lib.Rf_install(name.encode())
        self._lib.Rf_defineVar(symbol, self._kept(make()), self._home)

    def run(self, code: str, **texts: str) -> None:
        """Evaluate one expression of examc's own, with these variables. An error ends the process."""
        for name, text in texts.items():
            self._define(name, lambda text=text: self._lib.Rf_mkString(text.encode()))  # type: ignore[misc]
        self._lib.R_ParseEvalString(code.encode(), self._home)

    def lend(self, name: str, function: Callable[[bytes], bytes]) -> None:
        """Let R call `function`, from text to text, as `.Call(name, text)`."""
        lib = self._lib
        callback = ctypes.CFUNCTYPE(_OBJECT, _OBJECT)(
            lambda text: lib.Rf_mkString(function(lib.R_CHAR(lib.STRING_ELT(text, 0))))
        )
        self._callbacks.append(callback)
        self._define(
            name, lambda: lib.R_MakeExternalPtrFn(callback, lib.Rf_install(b"native symbol"), self._nil)
        )

    def forget_interrupt(self) -> None:
        self._pending.value = 0
