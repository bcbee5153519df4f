"""The author's choices, as they travel in the zip."""

from typing import Literal

from msgspec import Struct

Visibility = Literal["after_published", "after_due_date", "visible", "hidden"]
Feedback = Literal["full", "hints"]


class Settings(Struct, frozen=True):
    visibility: Visibility
    feedback: Feedback
