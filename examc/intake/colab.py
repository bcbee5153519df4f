"""Lines that work only on Colab. Left in, the first would stop the cell before the answer below it."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from examc.intake import code

_ONLY_THERE = re.compile(
    r"(?m)^(from google(\.colab\b| import colab)|import google\.colab|(google\.colab\.)?(drive\.(mount|flush)"
    r"|files\.(download|upload|view)|auth\.authenticate_user|output\.\w+able_|data_table\.)"
    r"|%load_ext google\.colab|%?cd +['\"]?/content|os\.chdir\(r?['\"]/content)"
)
_UPLOADED = "{p.name: p.read_bytes() for p in __import__('pathlib').Path().iterdir() if p.is_file()}"
_PATH = re.compile(r"""(?<=["'])(?:/content/|g?drive/My ?Drive/)(?:[^"'\n]{0,300}/)?([^"'\n/]*)(?=["'])""")


def uses_colab(source: str) -> bool:
    return any(sign in source for sign in ("colab", "/content", "drive.", "files.", "Drive/"))


def without_colab(source: str, files: Iterable[str]) -> str:
    """Colab's own statements become comments, and its paths point at the files in the working folder."""
    paths = {PurePosixPath(path).name: path for path in files}
    kept = []
    for statement in code.statements(source, "python"):
        if re.search(r"(?m)^\w+ *= *files\.upload\(\)", statement):
            statement = statement.replace("files.upload()", _UPLOADED)
        elif found := _ONLY_THERE.search(statement):
            statement = statement[: found.start()] + re.sub(r"(?m)^(?=.)", "# ", statement[found.start() :])
        else:
            statement = _PATH.sub(lambda path: paths.get(path[1], path[0]) if path[1] else "./", statement)
        kept.append(statement)
    return "".join(kept)
