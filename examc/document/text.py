"""The author's text files."""

from pathlib import Path

from examc.document.blocks import Problems
from examc.model.problems import Place

LARGEST = 200 << 20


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
