"""From what students handed in to their answers."""

from examc.intake.collection import Handle, collect
from examc.intake.recovery import recover

__all__ = ["Handle", "collect", "recover"]
