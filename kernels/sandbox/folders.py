"""Measures and removes folders that a student's code has had the run of."""

import errno
import os
import shutil
import subprocess


def disk_use(folder: str, limit: int) -> int:
    """Bytes held below `folder`, counted no further than `limit`. Each entry counts as 16 KiB at least."""
    total, waiting = 0, [folder]
    while waiting and total <= limit:
        path = waiting.pop()
        try:
            if not os.access(path, os.R_OK | os.X_OK):
                os.chmod(path, 0o700)
            with os.scandir(path) as entries:
                for entry in entries:
                    total += max(getattr(entry.stat(follow_symlinks=False), "st_blocks", 0) * 512, 16 << 10)
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except OSError as error:
            if error.errno == errno.ENAMETOOLONG:  # Nested too deep to measure.
                return limit + 1
    return total


def remove(folder: str) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        if os.name == "posix" and os.path.exists(folder):  # These cope with any depth and any mode.
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, "--", folder], capture_output=True, check=False)
