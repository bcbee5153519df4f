"""The front matter's `deadline`."""

import re
import warnings
from datetime import datetime, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta

from examc.document import settings
from examc.document.blocks import Problems, Setting, Settings
from examc.model.exam import Deadline

_KEYS = ("due", "zone", "grace", "penalty", "per", "most")
_Share = Annotated[float, Meta(ge=0, le=1, description="a share of the marks, such as 10%")]
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_SPAN = r"(\d{1,6}(?:\.\d+)?)? *(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ou)?r?s?|d(?:ays?)?|w(?:eeks?)?)(?![a-z]) *"


def read_deadline(setting: Setting, problems: Problems) -> Deadline | None:
    given = setting.value if isinstance(setting.value, dict) else {"due": setting.value}
    own = {key.lower(): Setting(value, setting.place) for key, value in given.items()}
    for key in own.keys() - set(_KEYS):
        settings.unknown(key, own[key], _KEYS, problems)
    grace, per = _span(own, "grace", problems), _span(own, "per", problems)
    penalty, most = (
        settings.read(own, key, _Share, usual, problems) for key, usual in [("penalty", 0), ("most", 1)]
    )
    text, zone = (settings.read(own, key, str, "", problems) for key in ("due", "zone"))
    if named := re.search(r"\s([A-Za-z_]+/[A-Za-z_/+\d-]+)$", text):
        text, zone = text[: named.start()], named[1]
    try:
        return Deadline(_moment(text, zone), zone, grace, penalty, per, most)
    except (ValueError, OverflowError, ZoneInfoNotFoundError, Warning, OSError) as error:
        fix = "Write it like `2031-05-09 17:00 Europe/Paris`."
        problems.add(setting.place, f"The deadline can't be read: {error.args[0]}.", fix)
        return None


def _moment(text: str, zone: str) -> datetime:
    from dateutil.parser import parse

    # A day with no time lasts to its end. Whatever else differs between two readings was left open.
    with warnings.catch_warnings(action="error"):
        due = parse(text, default=datetime(2001, 1, 1))
        other = parse(text, default=datetime(2004, 3, 3, 1), dayfirst=not re.match(r"\s*\d{4}", text))
    if due.date() != other.date():
        raise ValueError(f"`{text}` could be more than one day")
    if due.hour != other.hour:
        due += timedelta(days=1, seconds=-1)
    if due.tzinfo and not re.search(r"(?i)(?:\dZ|\bZ|UTC|GMT|[+-]\d\d:?(?:\d\d)?)\s*$", text):
        raise ValueError("a zone's abbreviation can mean several zones")
    if not due.tzinfo and not zone:
        raise ValueError("it has no time zone")
    if not zone:
        return datetime.fromisoformat(due.isoformat())
    return due.astimezone(ZoneInfo(zone)) if due.tzinfo else due.replace(tzinfo=ZoneInfo(zone))


def _span(own: Settings, key: str, problems: Problems) -> float:
    text = str(own[key].value).lower() if key in own else "0"
    if text != "0" and not re.fullmatch(f"(?:{_SPAN})+", text):
        problems.add(
            own[key].place,
            f"`{key}` can't be `{text}`.",
            "Give a time with its unit, such as 10 min or 1 day.",
        )
        return 0
    return sum(float(amount or 1) * _UNITS[unit[0]] for amount, unit in re.findall(_SPAN, text))
