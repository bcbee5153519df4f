"""Makes libraries behave in a kernel: repeatable, never installing, and content without /dev/shm."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

SEED = 0
_INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv", "pip3", "apt", "apt-get")
_NO_INSTALLS = "Nothing is installed during grading."
_hooks: dict[str, list[Callable[[Any], None]]] = {}


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _hooks else None
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_then_hook(module: ModuleType) -> None:
                load(module)
                for hook in _hooks.pop(name, ()):
                    hook(module)

            spec.loader.exec_module = load_then_hook  # type: ignore[method-assign]
        return spec


def when_imported(name: str, hook: Callable[[Any], None]) -> None:
    if name in sys.modules:
        hook(sys.modules[name])
        return
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    _hooks.setdefault(name, []).append(hook)


def seed() -> None:
    """Make unseeded randomness repeat, so that a regrade gives the same result."""
    import random

    def seed_numpy(module: Any) -> None:
        module.seed(SEED)
        module.bit_generator.randbits = random.Random(SEED).getrandbits

    random.seed(SEED)
    when_imported("numpy.random", seed_numpy)


def run_command(shell: Any, command: str, run: Callable[[str], int]) -> None:
    """`!command`. Installers are skipped, as they would spend the time limit waiting for a network."""
    words = [word for word in command.split() if word != "sudo"]
    if words and words[0] in _INSTALLERS and {"install", "update", "add"} & set(words):
        print(_NO_INSTALLS)
    else:
        shell.user_ns["_exit_code"] = run(shell.var_expand(command, depth=2))


def adapt(shell: Any) -> None:
    """Keep magics that only install or measure from using up the time limit."""
    shell.user_ns.pop("open", None)  # IPython's wrapper would hide a check's patch of the builtin.
    timeit = shell.find_line_magic("timeit")
    shell.register_magic_function(
        lambda line, cell=None: timeit("-n1 -r1 " + re.sub(r"^(\s*-[nr]\s*\d+)*", "", line), cell),
        "line_cell",
        "timeit",
    )
    for name in _INSTALLERS[:5]:
        shell.register_magic_function(lambda line: print(_NO_INSTALLS), magic_name=name)


def arrange() -> None:
    """Stop pip, and move semaphores and shared memory to TMPDIR: students would share /dev/shm."""
    if "install" in sys.orig_argv and any(
        os.path.basename(word) in ("pip", "pip3") for word in sys.orig_argv[:3]
    ):
        print(_NO_INSTALLS, flush=True)
        os._exit(0)
    sys.breakpointhook = lambda *args, **kwargs: None
    if os.name != "posix":
        return
    when_imported("multiprocessing.context", _prefer_fork)
    when_imported("multiprocessing.synchronize", _move_semaphores)
    when_imported("multiprocessing.shared_memory", _move_shared_memory)
    when_imported("multiprocessing.resource_tracker", _move_clean_up)
    when_imported("multiprocessing.heap", lambda heap: setattr(heap.Arena, "_dir_candidates", []))


def _prefer_fork(module: Any) -> None:
    """Since Python 3.14, a pool's workers would otherwise not find the functions that a notebook defines."""
    if sys.platform == "linux":
        module._default_context._default_context = module._concrete_contexts["fork"]


def _path(name: str) -> str:
    return os.path.join(os.environ["TMPDIR"], "shm" + name.replace("/", "-"))


def _unlink(name: str) -> None:
    os.unlink(_path(name))


def _move_clean_up(tracker: Any) -> None:
    tracker._CLEANUP_FUNCS.update(semaphore=_unlink, shared_memory=_unlink)


def _move_shared_memory(module: Any) -> None:
    module._posixshmem.shm_open = lambda name, flags, mode=0o600: os.open(_path(name), flags, mode)
    module._posixshmem.shm_unlink = _unlink


def _move_semaphores(module: Any) -> None:
    import ctypes
    import mmap

    native: Any = module._multiprocessing.SemLock
    size = 64

    def attach(cls: Any, name: str, kind: int, maxvalue: int, value: int | None) -> Any:
        with open(_path(name), "r+b" if value is None else "x+b") as file:
            file.truncate(size)
            memory = mmap.mmap(file.fileno(), size)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        if value is not None:
            ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
        lock = native.__dict__["_rebuild"].__get__(None, cls)(address, kind, maxvalue, None)
        lock.memory, lock.name = memory, name
        return lock

    class SemLock(native):  # type: ignore[misc]
        name: str | None = None

        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            lock = attach(cls, name, kind, maxvalue, value)
            if unlink:
                _unlink(name)
                lock.name = None
            return lock

        @classmethod
        def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: str) -> Any:
            return attach(cls, name, kind, maxvalue, None)

    module._multiprocessing.SemLock = SemLock
    module.sem_unlink = module._multiprocessing.sem_unlink = _unlink
