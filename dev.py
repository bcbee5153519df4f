"""Sets up `.venv` with examc in it, then grades a sample exam (`demo`) or runs the tests (`test`)."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def python(*arguments: str) -> None:
    path = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    done = subprocess.run(
        [PROGRAMS / "python", "-m", *arguments], cwd=ROOT, env=os.environ | {"PATH": path}, check=False
    )
    if done.returncode:
        sys.exit(done.returncode)


def install(extra: str) -> None:
    if not PROGRAMS.exists():
        venv.create(PROGRAMS.parent, with_pip=True)
    stamp, wanted = (
        PROGRAMS.parent / f"{extra}.installed",
        hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest(),
    )
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing examc[{extra}] into .venv", flush=True)
        python("pip", "install", "--quiet", "--editable", f".[{extra}]")
        stamp.write_text(wanted)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("examc needs Python 3.11 or later.")
    task, *rest = sys.argv[1:] or [""]
    if task == "demo":
        install("data")
        sample = "sample_exams/intro_python"
        python("examc", "build", f"{sample}/exam.md", "-o", "out")
        python("examc", "grade", "out/exam.bundle", f"{sample}/submissions", "-o", "results", *rest)
    elif task == "test":
        install("test")
        python("pytest", "--quiet", "--numprocesses=auto", "--maxprocesses=8", "--dist=loadfile", *rest)
    else:
        sys.exit("usage: python3 dev.py demo | test [ARGUMENTS]")


if __name__ == "__main__":
    main()
