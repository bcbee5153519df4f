"""The front matter's `deadline`."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from msgspec import Meta

from examc.document import settings
from examc.document.blocks import Problems, Setting, Settings
from examc.model.exam import Deadline
from examc.roster import parse_duration, parse_time

_KEYS = ("due", "grace", "penalty", "per", "most")
_Share = Annotated[float, Meta(ge=0, le=1, description="a share of the marks, such as 10%")]


def read_deadline(setting: Setting, problems: Problems) -> Deadline | None:
    own = settings.nested(setting, _KEYS, problems) if isinstance(setting.value, dict) else {"due": setting}
    grace, per = _seconds(own, "grace", problems), _seconds(own, "per", problems)
    penalty = settings.read(own, "penalty", _Share, 0, problems)
    most = settings.read(own, "most", _Share, 1, problems)
    place = own.get("due", setting).place
    try:
        due = parse_time(settings.read(own, "due", str, "", problems), end_of_day=True)
    except ValueError as error:
        problems.add(place, f"`due`: {error}", "")
        return None
    if not due.tzinfo:
        problems.add(place, "The deadline has no time zone.", "Add one, such as Europe/Paris or +01:00.")
        return None
    zone = due.tzinfo.key if isinstance(due.tzinfo, ZoneInfo) else ""
    # A fixed offset is what a bundle can hold.
    return Deadline(datetime.fromisoformat(due.isoformat()), zone, grace, penalty, per, most)


def _seconds(own: Settings, key: str, problems: Problems) -> float:
    text = settings.read(own, key, str, "0", problems)
    try:
        return 0 if text == "0" else parse_duration(f"1 {text}" if text.isalpha() else text).total_seconds()
    except ValueError as error:
        problems.add(own[key].place, f"`{key}`: {error}", "")
        return 0
