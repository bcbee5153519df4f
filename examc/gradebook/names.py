"""File names for students, whose own names can be anything."""

import re
import unicodedata

from examc.gradebook.answers import digest

_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f%/\\:*?"<>|]|^\.|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).', re.IGNORECASE
)
_LONGEST = 150


def file_stem(student: str) -> str:
    stem = _UNSAFE.sub(lambda match: "%" + match[0].encode().hex("%").upper(), student)
    if not stem or len(stem.encode()) > _LONGEST:
        return f"{stem.encode()[:_LONGEST].decode(errors='ignore')}~{digest(student)[:8]}"
    return stem


def folded(stem: str) -> str:
    """Equal for names that macOS or Windows would take for one file."""
    return unicodedata.normalize("NFD", stem).casefold()
