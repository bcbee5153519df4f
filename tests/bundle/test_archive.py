import io
import zipfile

import pytest
from exams import exercise

from examc.bundle import Bundle, pack, unpack
from examc.document import parse_exam
from examc.model.problems import InputError

BUNDLE = Bundle(parse_exam(exercise("q", solution="x = 'é'", check="assert x"), "e.md"), {"a/b.csv": b"\xff"})


def with_member(name, data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(pack(BUNDLE))) as old, zipfile.ZipFile(buffer, "w") as new:
        for each, content in {**{each: old.read(each) for each in old.namelist()}, name: data}.items():
            new.writestr(each, content)
    return buffer.getvalue()


def test_round_trip():
    again = unpack(pack(BUNDLE), "b")
    assert again == BUNDLE
    assert again.paper("ann") is again.paper("ben")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "isn't a whole examc bundle"),
        (pack(BUNDLE)[:-40], "isn't a whole examc bundle"),
        (with_member("exam.json", '{"title": 1}'), "isn't a whole examc bundle"),
        (with_member("bundle.json", '{"format": 2}'), "is in format 2"),
        (with_member("files/../x", ""), "outside its folder"),
    ],
    ids=range(5),
)
def test_a_damaged_bundle_is_refused(data, words):
    with pytest.raises(InputError, match=words):
        unpack(data, "b")
