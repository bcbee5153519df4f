"""Build again whenever something that the exam is made from changes."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from examc.build.files import BUNDLE

INTERVAL = 0.3
MOST_FILES = 5000


def changes(source: Path, out: Path, roster: Path | None) -> Iterator[None]:
    """Yields at once, and then after each change, when the files have come to rest."""
    built = _state(source, out, roster)
    yield
    seen = built
    while True:
        time.sleep(INTERVAL)
        seen, before = _state(source, out, roster), seen
        if seen == before != built:
            built = seen
            yield


def _state(source: Path, out: Path, roster: Path | None) -> dict[Path, tuple[int, int]]:
    """The whole folder counts: a file that the exam lacks so far may be the next to appear."""
    own = {out.resolve() / "student", out.resolve() / BUNDLE}
    paths = [source, roster or source]
    for folder, inner, names in os.walk(source.parent.resolve()):
        inner[:] = sorted(n for n in inner if n[0] != "." and Path(folder, n) not in own)
        paths += [Path(folder, name) for name in names if name[0] != "." and not name.endswith((".log", "~"))]
        if len(paths) > MOST_FILES:
            break
    state = {}
    for path in set(paths) - own:
        with contextlib.suppress(OSError):  # Editors save by removing and renaming.
            status = path.stat()
            state[path] = status.st_mtime_ns, status.st_size
    return state
