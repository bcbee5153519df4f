"""Dates, times and lengths of time as people type them. A ValueError's text is a cause and a fix."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_FIX = "Write it like 2025-03-14 17:00."
_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2}) ?([./-]) ?(\d{1,2}) ?\2 ?(\d{4}|\d{2})(?!\d)")
_UNITS = {
    "weeks": "w wk wks week weeks",
    "days": "d day days",
    "hours": "h hr hrs hour hours",
    "minutes": "m min mins minute minutes",
    "seconds": "s sec secs second seconds",
}
_AMOUNT = r"(\d{1,6}(?:[.,]\d{1,2})?|\.\d+) ?([a-z]+)"
# Only the abbreviations that mean one thing: CST, IST and BST each name several zones.
_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "EST": -5, "EDT": -4,
          "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "JST": 9, "AEST": 10, "AEDT": 11}  # fmt: skip


def parse_time(text: str, *, end_of_day: bool = False, day_first: bool | None = None) -> datetime:
    """The moment that `text` names, with a zone only if it gives one.

    A date alone means the start of that day, or its last second. 01/02/2025 needs `day_first`.
    """
    from dateutil import parser

    typed, text = text.strip(), " ".join(text.split())
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise ValueError(f"{typed!r} looks like a spreadsheet's count of days. {_FIX}")
    zone: tzinfo | None = None
    if named := re.search(r"[ \[(]+([A-Z][a-z]+(?:/[A-Za-z_-]+)+)[\])]?$", text):
        try:
            zone, text = ZoneInfo(named[1]), text[: named.start()]
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{named[1]!r} is not a time zone. Write one like Europe/Paris.") from None
    text = _NUMERIC.sub(lambda date: _year_first(date, day_first), text)
    # dateutil reads UTC+2 as POSIX does, two hours behind.
    text = re.sub(r"(?i)\(?(?:UTC|GMT) ?([+-]\d[\d:]*)\)?", r"\1", text)
    text = re.sub(r"(?i)\bnoon\b", "12:00", text)
    text = re.sub(r"(?<= )(\d{1,2})\.(\d\d)(?= ?[AaPp][Mm]|$)", r"\1:\2", text)
    if (short := text.rpartition(" ")[2]) in _HOURS:
        zone, text = _zone(short, None), text.removesuffix(short)
    text, midnight = re.subn(r"[ T]24:00(:00)?\b", " 23:59:59", text)
    try:
        if len(text) > 100 or not re.search(r"\d{4}|[A-Za-z]{3}", text):
            raise ValueError(text)
        # Whatever differs between two defaults was not in the text.
        early, late = (
            parser.parse(text, default=default, tzinfos=_zone)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 23))
        )
    except LookupError as error:
        fix = "Write an offset such as -06:00, or a name such as America/Chicago."
        raise ValueError(f"The time zone in {typed!r} is unclear. {fix}") from error
    except (ValueError, ArithmeticError) as error:
        raise ValueError(f"{typed!r} is not a date. {_FIX}") from error
    if early.date() != late.date() or not 1970 <= early.year < 2200:
        raise ValueError(f"{typed!r} doesn't give a day, a month and a year. {_FIX}")
    if early.hour != late.hour and end_of_day:
        early = early.replace(hour=23, minute=59, second=59)
    return (early.replace(tzinfo=zone) if zone else early) + timedelta(seconds=midnight)


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What a column's own dates show: 25/02/2025 settles 01/02/2025. None if they don't, or disagree."""
    dates = [date for text in texts if (date := _NUMERIC.search(text))]
    shown = {int(date[1]) > 12 for date in dates if max(int(date[1]), int(date[3])) > 12}
    return shown.pop() if len(shown) == 1 else None


def parse_duration(text: str) -> timedelta:
    """A length of time such as `2 days`, `90 min` or `1h 30m`."""
    words = re.sub(r"\band\b|, |^\+", " ", " ".join(text.lower().split())).strip()
    units = {word: unit for unit, spellings in _UNITS.items() for word in spellings.split()}
    amounts = re.findall(_AMOUNT, words)
    if not amounts or re.sub(_AMOUNT, "", words).strip() or any(unit not in units for _, unit in amounts):
        raise ValueError(f"{text.strip()!r} is not a length of time. Write it like 2 days or 90 min.")
    return sum((timedelta(**{units[u]: float(n.replace(",", "."))}) for n, u in amounts), timedelta())


def _year_first(date: re.Match[str], day_first: bool | None) -> str:
    first, second, year = int(date[1]), int(date[3]), int(date[4])
    if max(first, second) > 12 or first == second:
        day_first = first > 12
    elif date[2] == "." and day_first is None:
        day_first = True
    if day_first is None:
        raise ValueError(f"{date[0]!r} could have the day or the month first. {_FIX}")
    day, month = (first, second) if day_first else (second, first)
    if month > 12:
        raise ValueError(f"{date[0]!r} is not a date. {_FIX}")
    return f"{year + 2000 * (year < 100)}-{month:02}-{day:02}"


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset)) if offset else UTC
    return timezone(timedelta(hours=_HOURS[name])) if name else None
