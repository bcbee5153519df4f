"""Collects what a kernel shows, within fixed bounds, trusting none of it."""

import re
from typing import Any

from examc.model.result import Output

PRINTED = 8 << 20
_TEXT, _RICH, _COUNT = 20_000, 3 << 20, 100
_FORMATS: dict[str, Any] = {
    "image/png": "png",
    "image/jpeg": "jpeg",
    "image/svg+xml": "svg",
    "text/html": "html",
    "text/markdown": "markdown",
    "text/latex": "latex",
    "text/plain": "text",
}
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def clean(text: object, limit: int = _TEXT) -> str:
    """Text that can be stored and shown: bounded, with no lone surrogates, colours or NULs."""
    text = str(text)
    if len(text) <= limit and text.isprintable():
        return text
    if len(text) > limit:
        kept = limit // 2
        text = f"{text[:kept]}\n… {len(text) - 2 * kept:,} characters left out …\n{text[len(text) - kept :]}"
    return _COLOURS.sub("", text).replace("\0", "").encode(errors="replace").decode()


class Outputs:
    def __init__(self, tables: bool = True) -> None:
        self._items: list[tuple[Any, list[str]]] = []
        self._printed: dict[str, list[str]] = {"stdout": [], "stderr": []}
        self._printed_size = self._rich = 0
        self._tables = tables

    def printed(self, stream: str = "stdout") -> str:
        return "".join(self._printed[stream])

    def add(self, kind: str, content: dict[str, Any]) -> None:
        if kind == "stream" and self._printed_size < PRINTED:
            name, text = "stderr" if content.get("name") == "stderr" else "stdout", str(content.get("text"))
            self._printed_size += len(text) + 1
            self._printed[name].append(text)
            if self._items and self._items[-1][0] == name:
                self._items[-1][1].append(text)
            elif len(self._items) < _COUNT:
                self._items.append((name, [text]))
        elif kind == "error" and len(self._items) < _COUNT + 2:
            lines = content.get("traceback")
            text = "\n".join(map(str, lines)) if isinstance(lines, list) else ""
            self._items.append(("error", [text or f"{content.get('ename')}: {content.get('evalue')}"]))
        elif kind == "clear_output":
            self._items.clear()
            self._rich = 0
        elif kind in ("display_data", "execute_result") and len(self._items) < _COUNT:
            self._display(content.get("data"))

    def _display(self, data: object) -> None:
        for mime, kind in _FORMATS.items() if isinstance(data, dict) else ():
            body = data.get(mime)  # type: ignore[attr-defined]
            if not isinstance(body, str):
                continue
            if kind != "text":
                limit = (
                    _RICH - self._rich if mime.startswith("image") else min(_RICH - self._rich, 10 * _TEXT)
                )
                if len(body) > limit or (kind == "html" and not self._tables and "<table" in body):
                    continue
                self._rich += len(body)
            self._items.append((kind, [body]))
            return

    def shown(self) -> tuple[Output, ...]:
        share = max(_TEXT // max(1, len(self._items) // 2), 1000)
        texts = ("stdout", "stderr", "error", "text")
        return tuple(
            Output(kind, clean("".join(parts), share if kind in texts else _RICH))
            for kind, parts in self._items
        )
