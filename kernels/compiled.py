"""Compiles a language's adapter once for each machine: that takes longer than grading a small class."""

import atexit
import hashlib
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "examc")


def compiled(sources: list[Path], command: list[str], cache: Path) -> Path:
    """A folder with copies of `sources`, in which `command` has been run. That begins with a path."""
    program = os.stat(command[0])
    key = hashlib.sha256(repr((command, program.st_mtime_ns, program.st_size)).encode())
    for source in sorted(sources):
        key.update(source.read_bytes())
    final = cache / f"{sources[0].parent.name}-{key.hexdigest()[:16]}"
    if final.exists():
        return final
    try:
        cache.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=cache))
    except OSError:  # With a read-only home, each run compiles for itself.
        draft = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, draft, ignore_errors=True)
    for source in sources:
        shutil.copyfile(source, draft / source.name)
    subprocess.run(command, cwd=draft, stdin=subprocess.DEVNULL, check=True)
    with suppress(OSError):  # Another worker may have finished first.
        draft.rename(final)
    return final if final.exists() else draft
