"""How late a submission is, by the LMS's or the roster's record."""

import math
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from examc.model.exam import Deadline
from examc.model.result import Lateness
from examc.model.submission import Upload


def lateness(deadline: Deadline | None, upload: Upload) -> Lateness | None:
    """None for work that is on time, or of which no record says otherwise."""
    if deadline is None or not (upload.files or upload.refused):
        return None
    zone = ZoneInfo(deadline.zone) if deadline.zone else deadline.due.tzinfo

    def local(moment: datetime) -> datetime:
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)

    due = local(deadline.due)
    if isinstance(upload.extension, timedelta):
        due += upload.extension
    elif upload.extension:
        due = local(upload.extension)
    if upload.submitted is None:
        if not upload.marked_late:
            return None
        if upload.extension or deadline.grace or deadline.per:
            note = "The LMS marks this as late but gives no time, so no penalty was taken."
            return Lateness(_fixed(due), None, 0, note)
        return Lateness(
            _fixed(due), None, min(deadline.penalty, deadline.most), "The LMS marks this as late."
        )
    submitted = local(upload.submitted)
    seconds = (submitted.astimezone(UTC) - due.astimezone(UTC)).total_seconds()
    if seconds <= deadline.grace:
        return None
    periods = math.ceil(seconds / deadline.per) if deadline.per else 1
    penalty = round(min(periods * deadline.penalty, deadline.most), 9)
    return Lateness(_fixed(due), _fixed(submitted), penalty, f"Handed in {_span(seconds)} late.")


def _fixed(moment: datetime) -> datetime:
    return datetime.fromisoformat(moment.isoformat())


def _span(seconds: float) -> str:
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    amounts = zip((*divmod(hours, 24), minutes), ("d", "h", "min"), strict=True)
    return " ".join(f"{amount} {unit}" for amount, unit in amounts if amount)
