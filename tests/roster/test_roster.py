from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examc.model.problems import InputError
from examc.roster import parse_duration, parse_time, read_roster, read_table


@pytest.fixture
def roster(tmp_path):
    def read(text):
        (tmp_path / "class.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_roster(tmp_path / "class.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "student,name\nann,Ann A\nzoë,Zoë Z\n",
        "\ufeffstudent,name\r\nann,Ann A\r\nzoë,Zoë Z",
        "sep=;\nStudent ;Name\nann;Ann A\n;\n\n zoe\u0308 ;Zoë Z\n",
        "Class list, spring, 2025\n\nname\tSTUDENT\t\nAnn A\tann\t\nZoë Z\tzoë\n",
        '"student", "name"\r"ann", "Ann A"\r"student", "name"\r"zoë", "Zoë Z"\r',
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(roster, text):
    assert [(e.student, e.identity["name"]) for e in roster(text)] == [("ann", "Ann A"), ("zoë", "Zoë Z")]


@pytest.mark.parametrize(
    ("text", "student", "identity"),
    [
        (
            'Student,ID,SIS User ID,SIS Login ID,Section\n    Points Possible,,,,\n"Doe, Jo",71,s1,jd,A\n'
            '"Student, Test",99,,abc,A\n',
            "jd",
            {"name": "doejo", "lms_id": "71"},
        ),
        ('Student,ID,Section\n"Doe, Jo",71,A\n', "71", {"name": "doejo", "lms_id": "71"}),
        (
            "Identifier,Full name,Email address\nParticipant 5,Jo Doe,jo@x.test\n",
            "jo@x.test",
            {"lms_id": "5"},
        ),
        (
            "First name,Last name,ID number,Email address\nJo,Doe,,jo@x.test\n",
            "jo@x.test",
            {"name": "Jo Doe", "lms_id": "5"},
        ),
        ('"Last Name","First Name","Username","Student ID"\nDoe,Jo,j_d,1\n', "j_d", {"username": "J_D"}),
        (
            "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#007,#jd,Doe,Jo,#\n",
            "jd",
            {"name": "Jo Doe", "lms_id": "4411"},
        ),
    ],
)
def test_an_lms_export_names_the_students_of_its_download(roster, text, student, identity):
    found = roster(text)
    assert [entry.student for entry in found] == [student]
    assert found.find("from-download", identity).student == student


@pytest.mark.parametrize("student", ["Jo Doe", "doejo", "jo.doe", "71234"])
def test_a_bare_list_of_names_or_numbers_matches_a_download(roster, student):
    found = roster(f"student\n{student}\nal\n").find("doejo_71234", {"name": "doejo", "lms_id": "71234"})
    assert found.student == student


def test_namesakes_are_not_guessed_at(roster):
    assert roster("student,name\na,Jo Doe\nb,Jo Doe\n").find("x", {"name": "Jo Doe"}) is None
    canvas = roster('Student,ID,Section\n"Doe, Jo",71,A\n')
    assert canvas.find("doejo_72", {"name": "doejo", "lms_id": "72"}) is None


def test_extensions_and_times(roster):
    a, b, c = roster("student,extension,submitted\na,2 days,25/02/2025 9:00\nb,01/03/2025,-\nc,,\n")
    assert (a.extension, a.submitted) == (timedelta(days=2), datetime(2025, 2, 25, 9))
    assert (b.extension, b.submitted) == (datetime(2025, 3, 1, 23, 59, 59), None)
    assert c.extension is None
    assert roster("Extension (hours),student\n1.5,a\n").entries[0].extension == timedelta(minutes=90)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("student\n", "No student is listed"),
        ("a,b\n1,2\n", ":1: No column identifies"),
        ("student\nann\nAnn\n", ":3: 'Ann' is also on line 2"),
        ("student\n../up\n", ":2: '../up' can't name"),
        ("student,name\n,Jo\n", ":2: This row has no student id"),
        ("student,name\njo,Doe, Jo\n", ":2: This row has 3 cells"),
        ('student,name\njo,"Doe\nann,Ann\n', ":2: This row runs to the end"),
        ("student,Student\na,b\n", "Two columns"),
        ("student,extension\na,3\n", "2 days"),
        ("student,submitted\na,01/02/2025\n", "day or the month first"),
        ("student\nzoë\n".encode("cp1252"), "CSV UTF-8"),
        ("student\nann\n".encode("utf-16"), "CSV UTF-8"),
        (b"PK\3\4...", "workbook"),
    ],
)
def test_mistakes_name_their_line_and_cause(roster, text, message):
    with pytest.raises(InputError, match=message):
        roster(text)


@pytest.mark.parametrize(
    "text",
    [
        "2025-03-14 17:00",
        "2025-03-14T17:00:00",
        "2025/3/14 5pm",
        "14/03/2025 17:00",
        "3/14/25 5:00 PM",
        "14.03.2025 17.00",
        "14-Mar-25 17:00",
        "Friday, 14 March 2025, 5:00 PM",
        "March 14th, 2025 at 5\u202fp.m.",
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_time(text) == datetime(2025, 3, 14, 17)


@pytest.mark.parametrize("zone", ["+02:00", " UTC+2", " EET", " Europe/Athens"])
def test_zones(zone):
    assert parse_time(f"2025-03-14 17:00{zone}") == datetime(2025, 3, 14, 15, tzinfo=UTC)


@pytest.mark.parametrize("text", ["March 14", "17:00", "45730", "soon", "2025-03-14 17:00 CST", "31/02/2025"])
def test_half_a_date_is_refused(text):
    with pytest.raises(ValueError, match="Write"):
        parse_time(text)


def test_a_day_ends_in_its_own_zone():
    assert parse_time("2025-03-14 UTC", end_of_day=True) == datetime(2025, 3, 14, 23, 59, 59, tzinfo=UTC)


def test_durations():
    assert parse_duration("1h 30m") == parse_duration("+90 Minutes") == parse_duration("1,5 hours")
    with pytest.raises(ValueError, match="length of time"):
        parse_duration("2 months")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1)), st.integers(-11, 12))
def test_iso_times_come_back_as_written(moment, hours):
    moment = moment.replace(tzinfo=timezone(timedelta(hours=hours)))
    assert parse_time(moment.isoformat()) == moment


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text('student,;"\n\r\t 1/:aé', max_size=60))
def test_any_text_is_a_table_or_a_clear_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text, encoding="utf-8")
    try:
        table = read_table(path)
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert all(len(row.cells) == len(table.header) for row in table.rows)
