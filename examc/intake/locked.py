"""What a student changed in a locked cell. Lines that they added are theirs; the rest is the bundle's."""

from difflib import SequenceMatcher

from examc.intake import code
from examc.intake.cells import Cell
from examc.intake.layout import Layout
from examc.intake.matching import alike, is_copy

_NAMES = {"given": "given cell", "setup": "setup", "examples": "examples", "title": "title", "prose": "text"}


def additions(layout: Layout, slot: int, cell: Cell, flags: list[str]) -> Cell | None:
    released = layout.slots[slot]
    if is_copy(layout, slot, cell):
        return None
    what = f"{_NAMES.get(released.role, 'cell')} " + (
        f"of `{released.label}`" if released.label else f"that begins {quote(released.source)}"
    )
    if cell.intact:
        # The author's later corrections to the wording are nobody's concern.
        if released.role == "given":
            flags.append(f"The {what} is from another student's variant, or from an earlier release.")
        return None
    if not released.code:
        known = set(layout.texts[slot])
        lines = cell.source.split("\n")
        new = "\n".join(lines[at] for at, line in layout.lines(cell, False) if line not in known)
        flags.append(f"The locked {what} was edited" + (f": {quote(new)}." if new else "."))
        whole = known <= {line for _, line in layout.lines(cell, False)}
        return Cell(new, cell.code) if new and (whole or cell.code) else None
    kept, ignored = _new_statements(layout, slot, cell.source)
    flag = f"The locked {what} was edited. The exam's own copy was run."
    if ignored:
        flag += f" This change was ignored: {quote(ignored)}. Is it from another student's variant?"
    flags.append(flag + (f" These added lines were run too: {quote(kept)}." if kept else ""))
    return Cell(kept) if kept else None


def quote(text: str) -> str:
    line = " ⏎ ".join(line.strip() for line in text[:1000].splitlines() if line.strip()).replace("`", "'")
    return f"`{line[:120]}…`" if len(line) > 120 else f"`{line}`"


def _new_statements(layout: Layout, slot: int, source: str) -> tuple[str, str]:
    language, released = layout.language, layout.slots[slot]
    old = [code.essence(statement, language) for statement in code.statements(released.source, language)]
    theirs = code.statements(source, language)
    new = [code.essence(statement, language) for statement in theirs]
    protected = code.defines(released.source, language)
    # An answer typed at the foot of its setup may change what the setup defined.
    answering = layout.names.get(released.label, frozenset()) if released.role == "setup" else frozenset()
    kept: list[str] = []
    ignored: list[str] = []
    for change, i, j, start, end in SequenceMatcher(None, old, new).get_opcodes():
        for at in range(start, end):
            if change == "equal" or not new[at] or new[at] in old:
                continue
            rebinds = code.defines(theirs[at], language) & (protected - answering if i == j else protected)
            reworded = not code.defines(theirs[at], language) and any(
                alike(new[at], s) for s in old[i:j][:20]
            )
            own = code.is_import(theirs[at], language) or not (rebinds or reworded)
            (kept if own else ignored).append(theirs[at])
    return "".join(kept).strip("\n"), "".join(ignored)
