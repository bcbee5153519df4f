"""The zip that an instructor uploads."""

import re
import sys
from importlib import metadata, resources
from pathlib import Path

import msgspec

from examc.build import load_bundle
from examc.bundle import pack
from examc.gradescope.settings import Feedback, Settings, Visibility
from examc.gradescope.wheel import own_wheel, zipped
from examc.model.exam import Exam, Given
from examc.model.problems import ExamcError
from examc.roster import read_roster

_APT = {
    "python": "",
    "r": "r-cran-irkernel r-cran-testthat",
    "racket": "racket",
    "scheme": "racket",
    "bash": "",
}
# Students reach for these whether or not the exam imports them.
_USUAL = ("numpy", "pandas", "matplotlib")


def export_autograder(
    exam: Path | str,
    out: Path | str,
    *,
    visibility: Visibility = "after_published",
    feedback: Feedback | None = None,
    roster: Path | str | None = None,
    requirements: Path | str | None = None,
) -> list[str]:
    """Write the zip, and return the Python packages that it will install beside examc."""
    bundle = load_bundle(exam, roster=roster)
    if bundle.exam.readable:
        raise ExamcError(
            f"{exam}: Gradescope won't have the `readable` folders. List the data under `files`."
        )
    if bundle.exam.language not in _APT:
        raise ExamcError(f"{exam}: The autograder can't install a {bundle.exam.language} kernel.")
    if bundle.students and not roster and not all("@" in student for student in bundle.students):
        raise ExamcError(
            f"{exam}: Gradescope knows students by email. Give the --roster, with an email column."
        )
    # Until marks are published, students may still be handing in.
    settings = Settings(
        visibility, feedback or ("full" if visibility in ("after_published", "hidden") else "hints")
    )
    packages = (
        Path(requirements).read_text(encoding="utf-8-sig").splitlines()
        if requirements
        else _pinned(bundle.exam, bundle.files)
    )
    name, wheel = own_wheel()
    holes = {
        "@PYTHON@": "{}.{}".format(*sys.version_info),
        "@APT@": _APT[bundle.exam.language],
        "@WHEEL@": name,
    }
    files = {}
    for script in ("setup.sh", "run_autograder"):
        text = resources.files("examc.gradescope").joinpath("scripts", script).read_text(encoding="utf-8")
        files[script] = re.sub(r"@[A-Z]+@", lambda hole: holes[hole[0]], text).encode()
    files |= {name: wheel, "exam.bundle": pack(bundle), "settings.json": msgspec.json.encode(settings)}
    files["requirements.txt"] = "".join(f"{line}\n" for line in packages).encode()
    if roster:
        read_roster(roster)
        files["roster.csv"] = Path(roster).read_bytes()
    Path(out).parent.mkdir(parents=True, exist_ok=True)
    Path(out).write_bytes(zipped(files))
    return packages


def _pinned(exam: Exam, files: dict[str, bytes]) -> list[str]:
    """The installed versions of what the exam imports, so that Gradescope gives this machine's marks."""
    sources = [part.chunk.source for part in exam.parts if isinstance(part, Given)]
    sources += [c.source for e in exam.exercises for c in (e.starter, e.setup, e.solution, e.check) if c]
    sources += [data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")]
    lines = re.findall(r"(?m)^[ \t]*(?:from +(\w+)|import +([\w., ]+))", "\n".join(sources))
    modules = {name for one, many in lines for name in re.findall(r"(?:^|,) *(\w+)", one or many)}
    modules |= set({"python": _USUAL, "bash": ["bash_kernel"]}.get(exam.language, ()))
    owners = metadata.packages_distributions()
    names = {name for module in modules - sys.stdlib_module_names for name in owners.get(module, ())} - {
        "examc"
    }
    return [f"{name}=={metadata.version(name).partition('+')[0]}" for name in sorted(names)]
