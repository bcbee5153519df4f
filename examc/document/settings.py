"""The names that a chunk's options may have, and how their text becomes typed values."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from examc.document.blocks import Block, Problems, Setting, Settings
from examc.model.options import Options, Size
from examc.model.problems import Place

LINKS = ("setup", "solution", "check", "examples")
EXERCISE_OPTIONS = (*Options.__struct_fields__, *LINKS, "rubric")
QUESTION_OPTIONS = ("shuffle", "show", "floor", "tolerance", "relative", "digits", "figures", "match_case")
CHUNK_OPTIONS = (
    *("label", "exercise", "include", "echo", "eval", "provider", "inside", "file", "language", "tags"),
    *("sample", "points", "question", "type", *QUESTION_OPTIONS),
)
# knitr's, Quarto's and MyST's options for how a rendered page looks. A notebook has no use for them.
_FOREIGN = re.compile(
    r"(?:fig|out|tbl|lst|code|cache|dev|tidy|class|attr|layout|engine|resize|df|cap|r)[.-][\w.-]+"
    r"|results|message|warning|error|collapse|comment|prompt|highlight|tidy|cache|dependson|autodep|dev|dpi"
    r"|size|background|purl|strip\.white|paged\.print|(?:rows|cols|max)\.print|context|output|classes|column"
    r"|layout|panel|id|name|class|caption|linenos|number-lines|emphasize-lines|mystnb|slideshow|editable"
    r"|deletable|collapsed|scrolled|jupyter|vscode"
)
_YES_NO = {"true": True, "t": True, "yes": True, "on": True, "1": True}
_YES_NO |= {"false": False, "f": False, "no": False, "off": False, "0": False}
_DF_PRINT = {"default": "text", "tibble": "text", "kable": "table", "paged": "table"}
_UNSET = ("", "null", "none", "na", "~")


def check_names(block: Block, problems: Problems) -> None:
    known = [*CHUNK_OPTIONS, *(f"exercise.{name}" for name in EXERCISE_OPTIONS)]
    for key, setting in block.options.items():
        if key not in known and not _FOREIGN.fullmatch(key):
            if " " in key:
                problems.add(setting.place, f"`{key}` isn't an option.", "Put a comma between the two words.")
            else:
                unknown(
                    key, setting, [f"exercise.{key}"] if key in EXERCISE_OPTIONS else known, problems, 0.4
                )


def unknown(
    key: str, setting: Setting, known: Collection[str], problems: Problems, cutoff: float = 0.6
) -> None:
    close = get_close_matches(key, known, 1, cutoff)
    fix = f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."
    problems.add(setting.place, f"`{key}` isn't an option.", fix)


def nested(setting: Setting, known: Collection[str], problems: Problems) -> Settings:
    """The entries of a mapping, each of which must be `known`."""
    assert isinstance(setting.value, dict)
    places = dict(setting.inner)
    entries = {}
    for key, value in setting.value.items():
        name = key.lower().removeprefix("exercise.")
        entries[name] = Setting(value, places.get(key, setting.place))
        if name not in known:
            unknown(key, entries[name], known, problems)
    return entries


def traits(text: str, place: Place, known: Collection[str], problems: Problems) -> Settings:
    """What stands in the braces after a heading or an option: `draw=3 shuffle`."""
    pairs = re.findall(r"([^\s,=:]+)(?:\s*[=:]\s*([^\s,]*))?", text)
    return nested(
        Setting({key: value.strip("\"'") or "true" for key, value in pairs}, place), known, problems
    )


def is_unset(setting: Setting) -> bool:
    return str(setting.value).lower() in _UNSET


def yes_or_no(setting: Setting) -> bool | None:
    return _YES_NO.get(str(setting.value).lower())


def read(settings: Settings, key: str, kind: Any, default: Any, problems: Problems) -> Any:
    """The value of `key` as a `kind`; or `default` if it is absent, or is wrong and has been reported."""
    if key not in settings:
        return default
    value: Any = settings[key].value
    try:
        if kind is bool:
            return _YES_NO[str(value).lower()]
        if kind == tuple[str, ...] and isinstance(value, str):
            return tuple(value.splitlines())
        if isinstance(value, str) and kind is not str:
            value = _size(value) if kind is Size else _tidy(value)
        return msgspec.convert(value, kind, strict=False)
    except (KeyError, ValueError):
        shown = f"`{settings[key].value}`" if isinstance(value, str | int) else "a list"
        problems.add(settings[key].place, f"`{key}` can't be {shown}.", f"Give {_expected(kind)}.")
        return default


def read_options(settings: Settings, defaults: Options, problems: Problems) -> Options:
    if "df_print" in settings:
        value, place, _ = settings["df_print"]
        settings = {**settings, "df_print": Setting(_DF_PRINT.get(str(value), value), place)}
    values = {
        name: read(settings, name, kind, getattr(defaults, name), problems)
        for name, kind in Options.__annotations__.items()
        if name in settings
    }
    return msgspec.structs.replace(defaults, **values)


def _tidy(text: str) -> str:
    """Numbers as R and people write them: 2L, .5, 2., 50%."""
    if number := re.fullmatch(r"([+-]?(?:\d{1,20}\.?\d*|\.\d+))(?:L| ?(%))?", text.strip()):
        return repr(float(number[1]) / (100 if number[2] else 1))
    return text.strip().lower()


def _size(text: str) -> int:
    size = re.fullmatch(r"(\d{1,16}(?:\.\d+)?(?:e\d\d?)?) *(?:([kmgt])i?b?)?", text.strip().lower())
    if not size:
        raise ValueError(text)
    # No program runs in less than a mebibyte, so a small bare number counts those.
    unit = size[2] or ("m" if float(size[1]) < 1 << 20 else " ")
    return int(float(size[1]) * 1024 ** " kmgt".index(unit))


def _expected(kind: Any) -> str:
    if get_origin(kind) is Annotated:
        return str(get_args(kind)[1].description)
    if get_origin(kind) is Literal:
        return " or ".join(f"`{choice}`" for choice in get_args(kind))
    return {bool: "true or false", str: "text"}.get(kind, "a list of texts")
