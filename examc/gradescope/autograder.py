"""One run in Gradescope's container: `submission/` in, `results/results.json` out."""

import csv
import json
import os
import shutil
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from examc.batch import grade_exam
from examc.build import load_bundle
from examc.bundle import Bundle
from examc.gradebook import read_results
from examc.gradescope.results import results_of
from examc.gradescope.settings import Settings
from examc.model.problems import MachineError
from examc.roster import Entry, read_roster
from examc.runner.policy import why_no_sandbox


class _Assignment(Struct):
    due_date: datetime | None = None


class _User(Struct):
    email: str | None = None
    sid: str | int | None = None
    assignment: _Assignment | None = None


class _Metadata(Struct):
    users: list[_User] = []
    created_at: datetime | None = None
    assignment: _Assignment | None = None


def run_autograder(root: Path | str) -> None:
    """A fault of the machine's writes nothing, which Gradescope reports as an error and not a zero."""
    root = Path(root)
    source, results = root / "source", root / "results"
    settings = msgspec.json.decode((source / "settings.json").read_bytes(), type=Settings)
    described = root / "submission_metadata.json"
    metadata = (
        msgspec.json.decode(described.read_bytes(), type=_Metadata) if described.exists() else _Metadata()
    )
    bundle = load_bundle(source / "exam.bundle")
    entry = _student(metadata, bundle, source / "roster.csv")
    results.mkdir(exist_ok=True)
    (results / "results.json").unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        submissions, roster, marks = (Path(scratch, name) for name in ("submissions", "roster.csv", "marks"))
        shutil.copytree(root / "submission", submissions / entry.student, symlinks=True)
        _write_roster(roster, entry, metadata)
        confinement = _confinement(bundle, [source, results, described])
        grade_exam(source / "exam.bundle", submissions, marks, jobs=1, roster=roster, **confinement)
        (grade,) = read_results(marks)
    written = results_of(bundle, grade, settings)
    # Only staff see what is printed. A hidden test would hide the total from the student too.
    print(*written["extra_data"]["for_the_marker"], sep="\n")
    (results / "results.json").write_text(json.dumps(written, indent=1), encoding="utf-8")


def _student(metadata: _Metadata, bundle: Bundle, roster: Path) -> Entry:
    """The first member of a group who is known to the roster or has a variant."""
    known = read_roster(roster) if roster.exists() else None
    for user in metadata.users:
        email = user.email or ""
        # Never by name, which students can change for themselves.
        identity = {"email": email, "name": ""} | ({"number": str(user.sid)} if user.sid else {})
        if known and (entry := known.find(email, identity)):
            return entry
        if known and (entry := known.find(email.partition("@")[0], {"name": ""})):
            return entry
        if owner := next((s for s in bundle.students if s.casefold() == email.casefold()), None):
            return Entry(owner)
    return Entry("student")


def _write_roster(path: Path, entry: Entry, metadata: _Metadata) -> None:
    extension = entry.extension
    # An extension granted on Gradescope shows as a later due date of the student's own.
    common = metadata.assignment.due_date if metadata.assignment else None
    own = [
        user.assignment.due_date for user in metadata.users if user.assignment and user.assignment.due_date
    ]
    if common and own and max(own) > common:
        extension = max(own)
    extra = f"{extension.total_seconds() / 60:.2f} min" if isinstance(extension, timedelta) else extension
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [("student", "submitted", "extension"), (entry.student, metadata.created_at, extra)]
        )


def _confinement(bundle: Bundle, private: list[Path]) -> dict[str, Any]:
    reason = why_no_sandbox()
    if not reason:
        return {}
    if os.geteuid() != 0:
        raise MachineError(
            f"Students' code can't be confined here: {reason}, and this isn't running as root."
        )
    for path in filter(Path.exists, private):
        path.chmod(0o700)
    if bundle.exam.network:
        os.environ["EXAMC_NETWORK"] = "1"
    print(f"There is no sandbox here ({reason}), so each kernel runs as an unprivileged user.")
    return {"sandbox": False, "provisioner": "examc-user"}
