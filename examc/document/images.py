"""Images that the prose shows. They travel inside it, so feedback pages have them too."""

import mimetypes
import re
from base64 import b64encode
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from examc.document.blocks import Problems
from examc.model.exam import Prose
from examc.model.inline import CODE

_LINK = re.compile(
    rf"{CODE}|!\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\]\(\s*(?:<(?P<a>[^>\n]+)>|(?P<b>(?:[^\s()]|\([^\s()]*\))+))"
    r"|<img\b[^<>]*?\ssrc\s*=\s*(?:\"(?P<c>[^\"]+)|'(?P<d>[^']+)|(?P<e>[^\s>]+))"
    r"|^ {0,3}\[[^\]\n]+\]: *(?P<f>\S+\.(?:png|jpe?g|gif|svg|webp))(?!\S)",
    re.MULTILINE | re.IGNORECASE,
)


def with_images(prose: Prose, folder: Path, problems: Problems) -> Prose:
    # An image that was pasted and then deleted from the text lingers in the cell, and may be a worked answer.
    used = unquote(prose.markdown)
    attachments = {
        name: data for name, data in prose.attachments.items() if f"attachment:{unquote(name)}" in used
    }

    def attach(match: re.Match[str]) -> str:
        group = next((name for name in "abcdef" if match[name]), None)
        if not group or re.match(r"[a-zA-Z][\w+.-]+:|//|#|`", match[group]):
            return match[0]
        link = match[group]
        path = Path(unquote(re.split("[?#]", link)[0]))
        kind = mimetypes.guess_type(path.name)[0] or ""
        try:
            data = (folder / path).read_bytes()
        except (OSError, ValueError):
            place = prose.place.below(prose.markdown.count("\n", 0, match.start()))
            problems.add(place, f"The image `{link}` isn't there.", "Give its path from the exam's folder.")
            return match[0]
        if not kind.startswith("image/") and path.suffix.lower() != ".webp":
            return match[0]
        name = link
        if path.is_absolute() or ".." in path.parts:  # It can't lie at that path beside a student's notebook.
            name = f"{len(attachments)}{path.suffix}"
            link = f"attachment:{name}"
        attachments[name] = {kind or "image/webp": b64encode(data).decode()}
        return (
            match.string[match.start() : match.start(group)]
            + link
            + match.string[match.end(group) : match.end()]
        )

    return replace(prose, markdown=_LINK.sub(attach, prose.markdown), attachments=attachments)
