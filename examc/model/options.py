"""An exercise's options, each declared once."""

from typing import Literal

from msgspec import Struct


class Options(Struct, frozen=True, omit_defaults=True):
    points: float = 1
    timelimit: float = 5
    memory: int = 2 << 30
    scoring: Literal["partial", "all"] = "partial"
    isolated: bool = False
    title: str = ""
    lines: int = 5
    button: str = "Run code"
    label: str = ""
    autocomplete: bool = True
    df_print: Literal["table", "text"] = "table"
