"""A solution written in place, between BEGIN SOLUTION and END SOLUTION lines."""

import re
from difflib import SequenceMatcher

from examc.document.blocks import Problems
from examc.model.problems import Place

_MARKER = re.compile(r"([ \t]*+)(?:[#;=%]++|//+|--)[ \t]*+(BEGIN|END)[ _-]?SOLUTION[ \t#;=]*", re.IGNORECASE)


def split_solution(source: str, place: Place, stub: str, problems: Problems) -> tuple[str, str | None]:
    """The starter, with `stub` in each gap, and the solution if there is one."""
    starter: list[str] = []
    solution: list[str] = []
    begun = None
    marked = damaged = False
    for number, line in enumerate(source.split("\n")):
        marker = _MARKER.fullmatch(line)
        if marker and (marker[2].upper() == "BEGIN") == (begun is None):
            marked, begun = True, (number if begun is None else None)
            if begun is not None:
                starter += [marker[1] + each for each in stub.splitlines()[: None if marker[1] else 1]]
        elif marker or _resembles_marker(line):
            fix = "Put `### BEGIN SOLUTION` and then `### END SOLUTION` on lines of their own."
            problems.add(place.below(number), "This solution marker is damaged or out of turn.", fix)
            damaged = True
        else:
            solution.append(line)
            starter += [line] if begun is None else []
    if begun is not None and not damaged:
        problems.add(place.below(begun), "This solution never ends.", "Add `### END SOLUTION` after it.")
    return "" if damaged else "\n".join(starter), "\n".join(solution) if marked else None


def _resembles_marker(line: str) -> bool:
    if re.search(r"(?:BEGIN|START|END)[ _-]*SOLUTION|#[^#]*\bSOLUTION[ _-]*(?:BEGIN|START|END)", line):
        return True
    words = re.sub("[^a-z]", "", line.lower())
    if not 6 <= len(words) <= 16 or re.search(r"\w[(=.]|\s=\s", line):
        return False
    return bool(re.fullmatch(r"(begin|start|end)(of)?(soln?|answer)|solution(begin|start|end)s?", words)) or (
        words[:3] != "sol"
        and any(
            SequenceMatcher(None, words, f"{m}solution").ratio() > 0.87 for m in ("begin", "start", "end")
        )
    )
