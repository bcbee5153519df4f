import csv
import io
import json
import resource
import signal
import zipfile
from datetime import datetime

import nbformat
import pytest
from gradebook.books import Book, source
from msgspec.structs import replace

from examc.model.messages import Messages
from examc.model.problems import MachineError
from examc.model.result import CheckResult, ExerciseResult, Lateness, Output
from examc.reports import export_results
from examc.reports.feedback import feedback_page


@pytest.fixture
def book(tmp_path):
    return Book(tmp_path)


def exported(book, format):
    export_results(book.folder, format, stream := io.BytesIO())
    return stream.getvalue()


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_hints_show_nothing_of_the_checks_rubric_solution_or_answer(book):
    check = CheckResult(False, "SECRET1", "A hint.", "SECRET2", lines=(2, 2))
    found = ExerciseResult(
        "double", "wrong", 0, 2, "SECRET3", "Overall.", (check,), {"n": "SECRET4"}, ("SECRET5",)
    )
    book.save("ann", code="right_line\nb", found=found, flags=("SECRET6",))
    book.mark("ann", items=(1,), comment="Well put.")
    book.publisher.refresh()
    hidden = [
        "SECRET1",
        "SECRET2",
        "SECRET3",
        "# model",
        "right_line",
        "Because.",
        "Model essay",
        "Names the cause",
    ]
    assert all(text in book.page("ann") for text in hidden)
    assert not any(f"SECRET{n}" in book.page("ann") for n in (4, 5, 6))
    book.begin(source(), "hints")
    book.publisher.refresh()
    for page in (
        book.page("ann"),
        zipfile.ZipFile(io.BytesIO(exported(book, "feedback"))).read("ann.html").decode(),
    ):
        assert not any(text in page for text in [*hidden, "SECRET"])
        assert all(text in page for text in ("A hint.", "Overall.", "Well put.", ">b\n</mark>", "<msup>"))


def test_someone_who_has_not_sat_the_exam_sees_none_of_it(book):
    book.absent("bo")
    book.publisher.refresh()
    assert "No submission was found." in book.page("bo")
    assert "double" not in book.page("bo") and "Model essay" not in book.page("bo")


def test_only_missing_or_stale_pages_are_rewritten(book):
    for student in ("ann", "bo", "cy"):
        book.save(student)
    untouched = book.publisher.path("ann").stat().st_ino
    book.publisher.path("bo").unlink()
    book.mark("cy", points=1, comment="See me.")
    book.publisher.refresh()
    assert book.publisher.path("ann").stat().st_ino == untouched
    assert "bo" in book.page("bo") and "See me." in book.page("cy")
    book.begin(source().replace("Why is", "How is"))
    book.publisher.refresh()
    assert "How is" in book.page("ann")


def test_floods_are_cut_and_output_stays_text(book):
    attack = "<script>alert(1)</script>"
    outputs = [Output(kind, attack) for kind in ("html", "markdown", "latex", "svg", "error", "text")]
    book.save("ann", attack, outputs=[*outputs, Output("png", '"><script>'), Output("stdout", "x" * 10**6)])
    assert "<script" not in book.page("ann") and len(book.page("ann")) < 50_000


def test_the_pages_words_can_be_replaced(book):
    book.save("ann", share=0)
    words = Messages({"Your answer": "Ta réponse", "Expected `{value}`.": "Attendu : `{value}`.", "en": "fr"})
    paper = replace(book.book.paper("ann"), messages=words)
    page = feedback_page(paper, book.book.grade("ann"), book.book.cells("ann"), full=True)
    assert all(text in page for text in ("Ta réponse", "Attendu : <code>42</code>.", 'lang="fr"'))


def test_any_name_gets_its_own_page_and_stays_text(book):
    students = ["=1+1", "../x", "Zoë", "Zoe\u0308", "ANN", "ann", "<b>", "x" * 300, "\x1b[2J", "-2", "@a"]
    for student in students:
        book.save(student, flags=("=cmd",))
    assert "\x1b" not in book.publisher.finish()
    assert len(list((book.folder / "feedback").glob("*.html"))) == len(students)
    assert "<bdi>&lt;b&gt;</bdi>" in book.page("<b>")
    table = rows((book.folder / "grades.csv").read_bytes())
    assert not any(cell.startswith(tuple("=+-@")) for row in table for cell in row.values())
    names = zipfile.ZipFile(io.BytesIO(exported(book, "feedback"))).namelist()
    assert len({name.casefold() for name in names}) == len(students) and not any(
        "/" in name for name in names
    )


def test_the_tables_and_json(book):
    found = ExerciseResult("double", "partial", 0.5, 2, checks=(CheckResult(True),), records={"loops": -2})
    late = Lateness(datetime(2025, 1, 1), datetime(2025, 1, 2), 0.5, "A day late.")
    book.save("ann", found=found, late=late, seconds=1.5, peak_memory=3 << 20, identity={"name": "Ann A"})
    book.mark("ann", points=3)
    book.absent("bo")
    ann, bo = rows(exported(book, "csv"))
    assert ann == {
        "student": "ann",
        "name": "Ann A",
        "double": "0.5",
        "why": "3",
        "points": "3.5",
        "max_points": "5",
        "late_penalty": "0.5",
        "final_points": "1.75",
        "late_note": "A day late.",
        "status": "graded",
        "seconds": "1.5",
        "peak_memory_mb": "3",
        "flags": "",
        "double.loops": "-2",
    }
    assert [bo[name] for name in ("double", "why", "points", "final_points", "status")] == [
        *[""] * 4,
        "missing",
    ]
    assert [
        (r["exercise"], r["status"], r["points"], r["record.loops"]) for r in rows(exported(book, "long"))
    ] == [
        ("double", "partial", "0.5", "-2"),
        ("why", "correct", "3", ""),
        ("double", "missing", "", ""),
        ("why", "missing", "", ""),
    ]
    ann, bo = json.loads(exported(book, "json"))["students"]
    assert ann["exercises"][0]["checks"] == [{"passed": True, "message": ""}]
    assert (ann["points"], bo["points"], ann["exercises"][0]["message"]) == (3.5, None, "")


def test_the_summary_says_who_needs_a_look(book):
    book.save("ann")
    book.save("bo", found=ExerciseResult("double", "check_error", None, 2))
    book.absent("cy", "unreadable", flags=("Not a notebook.",))
    book.absent("di")
    lines = [" ".join(line.split()) for line in book.publisher.finish().split("\n")]
    assert lines[0] == "4 students: 2 graded, 1 unreadable, 1 missing."
    assert {"double 2 / 2 1 1", "bo double: the check itself failed.", "Missing: di."} <= set(lines)
    assert "cy Unreadable. Not a notebook." in lines and not any(line.startswith("ann") for line in lines)


def test_a_write_that_fails_leaves_the_old_file(book):
    book.save("ann")
    target = book.folder / "out/all.json"
    export_results(book.folder, "json", target)
    before, limits = target.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(MachineError, match="disk is full"):
            export_results(book.folder, "json", target)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert [path.read_bytes() for path in target.parent.iterdir()] == [before]


def test_executed_notebooks_are_valid_and_hold_no_solution(book):
    outputs = [Output("stdout", "4\n"), Output("png", "QUJD"), Output("error", "Traceback\nKeyError: 1")]
    book.save("ann", outputs=outputs, identity={"name": "Ann_A", "lms_id": "71"})
    book.absent("bo")
    archive = zipfile.ZipFile(io.BytesIO(exported(book, "notebooks")))
    assert archive.namelist() == ["ann.ipynb"]
    text = archive.read("ann.ipynb").decode()
    nbformat.validate(notebook := nbformat.reads(text, 4))
    code, essay = (cell for cell in notebook.cells if cell.metadata.examc.role == "answer")
    assert (code.source, essay.source, essay.cell_type) == ("return 2 * x", "Because.", "markdown")
    assert [output.output_type for output in code.outputs] == ["stream", "display_data", "error"]
    assert "model" not in text.lower()
    assert zipfile.ZipFile(io.BytesIO(exported(book, "moodle-feedback"))).namelist() == [
        "Ann A_71_assignsubmission_file_/feedback.html"
    ]
