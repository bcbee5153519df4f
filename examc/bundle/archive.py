"""A bundle as a value and as bytes: a zip of JSON and the exam's data files."""

import io
import zipfile
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath, PureWindowsPath

import msgspec

from examc.bundle.paper import Variant, make_paper
from examc.model.exam import Exam
from examc.model.problems import ExamcError, InputError, Place, Problem

FORMAT = 1
LARGEST = 4 << 30


class _Version(msgspec.Struct):
    format: int


@dataclass
class Bundle:
    """`variants` holds what each student was handed, as `Variant.packed`; under "", what everyone was."""

    exam: Exam
    files: dict[str, bytes] = field(default_factory=dict)
    variants: dict[str, bytes] = field(default_factory=dict)

    @property
    def students(self) -> list[str]:
        """Those who have a variant of their own."""
        return [student for student in self.variants if student]

    def paper(self, student: str) -> Exam:
        """The exam as this student was handed it."""
        if not self.students_differ:
            return self._common
        owner = student if student in self.variants else self._folded.get(student.casefold())
        if not owner:
            raise ExamcError(
                f"No variant was handed out to {student}. Grade with the roster that built the exam, "
                "or name the submission after the student's id in it."
            )
        return make_paper(self.exam, owner, Variant.unpacked(self.variants[owner]))

    @property
    def students_differ(self) -> bool:
        return bool(self.variants) and "" not in self.variants

    @cached_property
    def _common(self) -> Exam:
        return make_paper(self.exam, "", Variant.unpacked(self.variants[""]) if self.variants else Variant())

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {student.casefold(): student for student in self.variants}


def pack(bundle: Bundle) -> bytes:
    members = {
        "bundle.json": msgspec.json.encode(_Version(FORMAT)),
        "exam.json": msgspec.json.encode(bundle.exam),
        "variants.json": msgspec.json.encode(bundle.variants, order="sorted"),
        **{f"files/{name}": data for name, data in sorted(bundle.files.items())},
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            entry = zipfile.ZipInfo(name)  # Dated 1980, whenever it is built.
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def unpack(data: bytes, name: str) -> Bundle:
    def refusal(cause: str, fix: str = "Build it again with `examc build`.") -> InputError:
        return InputError([Problem(Place(str(name)), cause, fix)])

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > LARGEST:
                raise refusal(f"This bundle holds more than {LARGEST >> 30} GiB.")
            version = msgspec.json.decode(archive.read("bundle.json"), type=_Version).format
            if version != FORMAT:
                cause = f"This bundle is in format {version}, and this examc reads format {FORMAT}."
                raise refusal(cause, "Use the examc that built it, or build it again.")
            files = {
                n[6:]: archive.read(n) for n in archive.namelist() if n.startswith("files/") and n[-1] != "/"
            }
            exam = msgspec.json.decode(archive.read("exam.json"), type=Exam)
            variants = msgspec.json.decode(archive.read("variants.json"), type=dict[str, bytes])
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError) as error:
        raise refusal(f"This isn't a whole examc bundle: {error}.") from None
    for path in files:
        if any(".." in p.parts or p.anchor for p in (PurePosixPath(path), PureWindowsPath(path))):
            raise refusal(f"The bundle's file `{path}` lies outside its folder.")
    return Bundle(exam, files, variants)
