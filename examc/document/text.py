"""The author's text files."""

import re
from pathlib import Path

from examc.document.blocks import Problems
from examc.model.problems import Place

LARGEST = 200 << 20
_MARKUP_LINE = re.compile(r"(?m)^[ \t>\xa0\u200b]*(?:[#;:]|```|~~~|-[\xa0 -]).*")


def tidy(text: str) -> str:
    """One kind of line end, and plain spaces in markup, where a no-break one would silently undo it."""
    text = re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode())
    if "\xa0" not in text and "\u200b" not in text:
        return text
    return _MARKUP_LINE.sub(lambda line: line[0].replace("\xa0", " ").replace("\u200b", ""), text)


def read_text(path: Path, place: Place, problems: Problems) -> str | None:
    try:
        if path.stat().st_size <= LARGEST:
            return path.read_text(encoding="utf-8-sig")
        problems.add(place, f"`{path.name}` is over {LARGEST >> 20} MiB.", "Move its data into `files:`.")
    except UnicodeDecodeError:
        problems.add(place, f"`{path.name}` isn't UTF-8 text.", "Save it with the encoding UTF-8.")
    except (OSError, ValueError) as error:
        problems.add(
            place, f"`{path.name}` can't be read: {getattr(error, 'strerror', error)}.", "Correct the path."
        )
    return None
