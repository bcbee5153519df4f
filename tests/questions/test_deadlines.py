from datetime import datetime, timedelta

import pytest
from exams import exercise

from examc.bundle import Bundle, pack, unpack
from examc.document import parse_exam
from examc.model.submission import Upload
from examc.questions import lateness

# Clocks in Paris go forward on 30 March 2031.
DAILY = "{due: 2031-03-29 17:00 Europe/Paris, grace: 10 min, penalty: 10%, per: day, most: 25%}"
FLAT = "{due: 2031-03-29 Africa/Accra, penalty: 0.5}"


def late(deadline, submitted=None, **record):
    exam = parse_exam(f"---\ndeadline: {deadline}\n---\n{exercise('q')}", "e.md")
    upload = Upload(
        "s", {"a.ipynb": b""}, submitted=submitted and datetime.fromisoformat(submitted), **record
    )
    return lateness(unpack(pack(Bundle(exam)), "b").exam.deadline, upload)


@pytest.mark.parametrize(
    ("submitted", "extension", "penalty"),
    [
        ("2031-03-29 17:10", None, None),
        ("2031-03-29 17:10:01", None, 0.1),
        ("2031-03-29 16:30Z", None, 0.1),
        ("2031-03-30 17:30", None, 0.1),
        ("2031-03-30 18:30", None, 0.2),
        ("2031-05-01 12:00", None, 0.25),
        ("2031-03-31 17:05", timedelta(days=2), None),
        ("2031-03-31 17:15", timedelta(days=2), 0.1),
        ("2031-04-02 08:00", datetime(2031, 4, 2, 9), None),
        (None, None, None),
    ],
)
def test_penalty(submitted, extension, penalty):
    result = late(DAILY, submitted, extension=extension)
    assert (result and result.penalty) == penalty


def test_a_day_lasts_to_its_end():
    assert late(FLAT, "2031-03-29 23:59") is None
    assert late(FLAT, "2031-03-31 01:29").note == "Handed in 1 d 1 h 30 min late."


def test_a_late_mark_without_a_time_costs_only_when_that_settles_it():
    assert late(FLAT, marked_late=True).penalty == 0.5
    assert late(FLAT, marked_late=True, extension=timedelta(days=1)).penalty == 0
    assert late(DAILY, marked_late=True).penalty == 0
