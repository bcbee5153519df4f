"""The cells of one paper as they ran, with as much of their output as is worth keeping."""

from typing import Literal

from examc.model.result import Cell, Output
from examc.runner import Ran

Role = Literal["given", "setup", "answer", "added"]
_SHOWN = 8 << 20


class Transcript:
    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self._shown = 0

    def add(self, part: str, role: Role, source: str, ran: Ran | None = None) -> None:
        outputs = ran.outputs if ran else ()
        if ran and ran.stop:
            outputs = (*outputs, Output("error", f"This cell {ran.stop.reason}."))
        self._shown += sum(len(output.data) for output in outputs)
        if outputs and self._shown > _SHOWN:
            outputs = (Output("text", "The notebook has shown too much to keep this cell's output."),)
        self.cells.append(Cell(part, role, source, outputs))

    def sources(self, *roles: Role) -> tuple[str, ...]:
        return tuple(cell.source for cell in self.cells if not roles or cell.role in roles)
