import io
import json
import os
import stat
import zipfile
from datetime import datetime, timedelta

import pytest

from examc.intake import files
from examc.intake.collection import collect
from examc.model.problems import InputError
from examc.roster import read_roster


def notebook(source="x = 1"):
    return json.dumps({"cells": [{"cell_type": "code", "source": source}]}).encode()


def zipped(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def uploads(path, roster=None):
    with collect(path, roster) as handles:
        return {handle.student: handle.load() for handle in handles}


@pytest.fixture(params=["folder", "zip", "wrapped zip"])
def hand_in(request, tmp_path):
    def load(entries, roster=""):
        path = tmp_path / ("class" if request.param == "folder" else "class.zip")
        if request.param == "folder":
            for name, data in entries.items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_bytes(data)
        else:
            top = "submissions/" * (request.param != "zip")
            path.write_bytes(zipped({top + name: data for name, data in entries.items()}))
        (tmp_path / "roster.csv").write_text(roster, encoding="utf-8")
        return uploads(path, read_roster(tmp_path / "roster.csv") if roster else None)

    return load


def test_files_folders_and_zips_are_students(hand_in):
    found = hand_in(
        {
            "j.doe.ipynb": notebook(),
            "j.doe.pdf": b"%PDF",
            "Zoe\u0308/work/exam.ipynb": notebook(),
            "Zoe\u0308/.ipynb_checkpoints/exam-checkpoint.ipynb": notebook(),
            "cy.zip": zipped({"exam.ipynb": notebook(), "tools.py": b"", "__MACOSX/._exam.ipynb": b""}),
            "di.ipynb.txt": notebook(),
            "quiz_2025_1_ed.ipynb": notebook(),
            "quiz_2025_1_flo.ipynb": notebook(),
            "README.md": b"",
            "marks.csv": b"",
        }
    )
    assert {student: sorted(upload.files) for student, upload in found.items()} == {
        "j.doe": ["j.doe.ipynb", "j.doe.pdf"],
        "Zoë": ["work/exam.ipynb"],
        "cy": ["exam.ipynb", "tools.py"],
        "di": ["di.ipynb.txt"],
        "quiz_2025_1_ed": ["quiz_2025_1_ed.ipynb"],
        "quiz_2025_1_flo": ["quiz_2025_1_flo.ipynb"],
    }
    assert not any(upload.flags for upload in found.values())


def test_canvas(hand_in):
    found = hand_in(
        {
            "doejo_71_100_exam.ipynb": notebook("old"),
            "doejo_71_101_tools.py": b"old",
            "doejo_LATE_71_200_exam-1.ipynb": notebook("new"),
            "doejo_LATE_71_201_tools-1.py": b"new",
            "doejo_72_300_my_2_exam.ipynb": notebook(),
            "LATE_anon_a1B2c_400_exam.ipynb": notebook(),
            "núñezana_73_text.html": b"<p>",
        }
    )
    assert list(found) == ["anon_a1B2c", "doejo_71", "doejo_72", "núñezana_73"]
    assert found["doejo_71"].files == {"exam.ipynb": notebook("new"), "tools.py": b"new"}
    assert "2 attempts" in found["doejo_71"].flags[0]
    assert [upload.marked_late for upload in found.values()] == [True, True, False, False]


def test_moodle(hand_in):
    found = hand_in(
        {
            "Jo Doe_5_assignsubmission_file/exam.ipynb": notebook(),
            "Al B_6_assignsubmission_file_/exam.ipynb": notebook(),
            "Cy D_7_assignsubmission_file_exam.ipynb": notebook(),
        }
    )
    assert list(found) == ["Al B_6", "Cy D_7", "Jo Doe_5"]
    assert all(list(upload.files) == ["exam.ipynb"] for upload in found.values())


def test_blackboard_takes_the_last_whole_attempt(hand_in):
    prefix = "Mid_term_j_doe_attempt_2025-03-"
    found = hand_in(
        {
            f"{prefix}01-10-00-00_exam.ipynb": notebook("first"),
            f"{prefix}01-10-00-00_old.py": b"",
            f"{prefix}02-10-00-00_exam.ipynb": notebook("second"),
            f"{prefix}03-10-00-00_exam.ipynb": notebook("third")[:20],
            f"{prefix}03-10-00-00.txt": b"receipt",
            "Mid_term_al_attempt_2025-03-01-09-00-00_exam.ipynb": notebook(),
        }
    )
    assert list(found) == ["al", "j_doe"]
    assert found["j_doe"].files == {"exam.ipynb": notebook("second")}
    assert found["j_doe"].submitted == datetime(2025, 3, 2, 10)
    assert "no whole notebook" in found["j_doe"].flags[0]


def test_brightspace_orders_attempts_by_time(hand_in):
    found = hand_in(
        {
            "41-9 - Jo Doe-Li - Dec 5, 2024 949 AM - exam.ipynb": notebook("early"),
            "41-9 - Jo Doe-Li - Dec 5, 2024 102 PM - my - exam.ipynb": notebook("late"),
            "42-9 - Al B - Dec 5, 2024 1149 AM/exam.ipynb": notebook(),
            "index.html": b"",
        }
    )
    assert list(found) == ["Al B_42", "Jo Doe-Li_41"]
    assert found["Jo Doe-Li_41"].files == {"my - exam.ipynb": notebook("late")}
    assert found["Jo Doe-Li_41"].submitted == datetime(2024, 12, 5, 13, 2)


def test_a_roster_gives_its_ids_and_shows_who_is_absent(hand_in):
    roster = 'Student,ID,SIS Login ID,Section,Extension\n"Doe, Jo",71,jd,A,1 day\n"B, Al",72,ab,A,\n'
    found = hand_in({"doejo_71_1_exam.ipynb": notebook(), "guest_9_2_exam.ipynb": notebook()}, roster)
    assert list(found) == ["ab", "guest_9", "jd"]
    assert (found["ab"].files, found["ab"].refused) == ({}, "")
    assert (found["jd"].extension, found["jd"].identity["lms_id"]) == (timedelta(days=1), "71")
    assert "Not on the roster" in found["guest_9"].flags[0]


def test_namesakes_never_share_a_row(hand_in):
    entries = {f"Jo Doe_{n}_assignsubmission_file/exam.ipynb": notebook() for n in (1, 2)}
    found = hand_in(entries, "student,name\njd,Jo Doe\n")
    assert {student: bool(upload.files) for student, upload in found.items()} == {
        "Jo Doe_1": True,
        "Jo Doe_2": True,
        "jd": False,
    }


def test_one_file_is_one_student(tmp_path):
    (tmp_path / "ann.ipynb").write_bytes(notebook())
    (tmp_path / "bo.zip").write_bytes(zipped({"exam.ipynb": notebook(), "tools.py": b""}))
    assert list(uploads(tmp_path / "ann.ipynb")) == ["ann"]
    assert list(uploads(tmp_path / "bo.zip")["bo"].files) == ["exam.ipynb", "tools.py"]


def test_what_is_unsafe_is_refused_and_the_batch_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1 << 20)
    link = zipfile.ZipInfo("exam.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    archives = {
        "escape": zipped({"../../exam.ipynb": notebook()}),
        "absolute": zipped({"/exam.ipynb": notebook()}),
        "linked": zipped({link: "../fine.zip"}),
        "bomb": zipped({"exam.ipynb": bytes(2 << 20)}),
        "nested": zipped({"a.zip": zipped({"b.zip": zipped({"exam.ipynb": notebook()})})}),
        "cut": zipped({"exam.ipynb": notebook()})[:-30],
        "fine": zipped({"big.csv": bytes(2 << 20), "exam.ipynb": notebook()}),
    }
    for name, data in archives.items():
        (tmp_path / f"{name}.zip").write_bytes(data)
    (tmp_path / "alias.ipynb").symlink_to(tmp_path / "fine.zip")
    os.mkfifo(tmp_path / "pipe.ipynb")
    found = uploads(tmp_path)
    fine = found.pop("fine")
    assert list(fine.files) == ["exam.ipynb"]
    assert "`big.csv` was not read" in fine.flags[0]
    causes = {"escape": "leads out", "absolute": "leads out", "linked": "link", "bomb": "1 MB"}
    causes |= {"nested": "nested", "cut": "damaged", "alias": "link", "pipe": "not an ordinary file"}
    assert {name: (causes[name] in u.refused, u.files) for name, u in found.items()} == dict.fromkeys(
        causes, (True, {})
    )


def test_nothing_to_grade_is_an_error(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes(b"PK")
    for name, message in [("empty", "no submissions"), ("cut.zip", "can't be opened"), ("gone", "no such")]:
        with pytest.raises(InputError, match=message):
            uploads(tmp_path / name)
