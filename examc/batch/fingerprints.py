"""A digest of all that decides a student's result. While it stands, they needn't be graded again."""

from hashlib import blake2b

import msgspec
from msgspec.structs import astuple

from examc import __version__
from examc.bundle import Bundle
from examc.model.exam import Exam, Exercise, Given
from examc.model.problems import ExamcError
from examc.model.submission import Upload
from examc.runner import Settings


def _digest(*values: object) -> str:
    return blake2b(msgspec.msgpack.encode(values), digest_size=16).hexdigest()


def _graded(paper: Exam) -> str:
    """Neither prose nor line numbers count: rewording a prompt reruns nobody."""
    parts: list[object] = []
    for part in paper.parts:
        if isinstance(part, Given):
            parts.append(part.chunk.source)
        elif isinstance(part, Exercise):
            chunks = (part.setup, part.starter, part.solution, part.check)
            parts += [
                part.label,
                part.options,
                part.question,
                *(c and (c.source, c.language, c.inside) for c in chunks),
            ]
    return _digest(parts, paper.kernel, paper.readable, paper.network, paper.deadline, paper.private)


class Fingerprints:
    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self._bundle = bundle
        self._common = _digest(__version__, settings.sandbox, settings.provisioner, bundle.files)
        self._shared = "" if bundle.students_differ else _graded(bundle.paper(""))

    def of(self, upload: Upload) -> str:
        try:
            paper = self._shared or _graded(self._bundle.paper(upload.student))
        except ExamcError:
            paper = ""
        files = [(ascii(name), content) for name, content in upload.files.items()]
        return _digest(
            self._common, paper, files, ascii([v for v in astuple(upload) if v is not upload.files])
        )
