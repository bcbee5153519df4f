"""An exercise's options, each declared once: validation and defaults both come from here."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Points = Annotated[float, Meta(ge=0, le=1e6, description="a number of points, 0 or more")]
Seconds = Annotated[float, Meta(gt=0, le=86400, description="a number of seconds above 0, up to 86400")]
Size = Annotated[int, Meta(ge=1 << 20, le=1 << 50, description="a size such as 512 MiB or 2 GiB")]
Height = Annotated[int, Meta(ge=0, le=500, description="a whole number of lines, up to 500")]


class Options(Struct, frozen=True, omit_defaults=True):
    """On a student's paper, `title` is always filled in. `input` is what `input()` returns, line by line."""

    points: Points = 1
    timelimit: Seconds = 5
    memory: Size = 2 << 30
    scoring: Literal["partial", "all"] = "partial"
    isolated: bool = False
    title: str = ""
    lines: Height = 5
    button: str = "Run code"
    label: str = ""
    autocomplete: bool = True
    df_print: Literal["table", "text"] = "table"
    input: tuple[str, ...] = ()
