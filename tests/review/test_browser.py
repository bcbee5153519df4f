"""An instructor's hour in a real browser: from the LMS's zip, through marking and a regrade, to its file."""

import csv
import io
import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from exams import Course, chunk, exercise

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")

ATTACK = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"
SHOWS = f"""from IPython.display import HTML, SVG, Javascript, display
display(HTML({ATTACK!r}), SVG('<svg onload="document.title=1"/>'), Javascript("document.title='run'"))
"""
PAPERS = {
    "ashann_1_91": ("def double(x): return 2 * x", "Both names  share one list."),
    "birchbo_2_92": ("def double(x): return 2 * abs(x)", "Both names share one list.\n"),
    "cedarcy_3_93": (SHOWS + "def double(x): return x", rf"{ATTACK} $\text{{{ATTACK}}}$"),
}
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Midterm (8)
Points Possible,,,,,5
"Ash, Ann",1,,ann,A,
"Birch, Bo",2,,bo,A,
"Cedar, Cy",3,,cy,A,
"Elm, Di",4,,di,A,
"Fir, Ed",5,,ed,A,
"""


def source(check):
    essay = 'why, type="essay", exercise.points=3, exercise.rubric={"One list": 2, "In place": 1}'
    code = exercise(
        "double", options="exercise.points=2", solution="def double(x): return x + x", check=check
    )
    return f"---\ntitle: Midterm\n---\n\n{code}Why is $a = b$?\n\n{chunk(essay, 'Aliasing.', 'question')}"


def examc(course, *words):
    command = [sys.executable, "-m", "examc", *words]
    done = subprocess.run(command, cwd=course.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def grade(course, papers):
    with zipfile.ZipFile(course.folder / "download.zip", "w") as download:
        download.writestr("elmdi_4_94_exam.ipynb", "{")
        for name, (double, why) in papers.items():
            download.writestr(
                f"{name}_exam.ipynb", json.dumps(course.notebook({"double": double, "why": why}))
            )
    done = examc(
        course, "grade", "out/exam.bundle", "download.zip", "-o", "results", "--roster", "canvas.csv"
    )
    return done.stdout + done.stderr


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path, source("assert double(2) == 4"))
    (tmp_path / "canvas.csv").write_text(CANVAS)
    grade(course, PAPERS)
    return course


@pytest.fixture
def server(course):
    command = [sys.executable, "-m", "examc", "review", course.results]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield process
        process.terminate()


@pytest.fixture
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context()


def test_from_the_lms_and_back(course, server, browser):
    home, faults, fetched = server.stdout.readline().strip(), [], []
    browser.on("weberror", lambda error: faults.append(error.error))
    browser.on("requestfinished", lambda request: fetched.append(request.url))
    page = browser.new_page()
    page.goto(home)
    expect(page.get_by_role("rowheader").first).to_have_text("Elm, Di (di)")

    # Two answers are alike, and are marked at once from the keyboard.
    page.get_by_role("link", name="why: 3 to mark").click()
    expect(page.get_by_role("checkbox", name="Mark all 2 matching answers")).to_be_checked()
    expect(page.locator("math").first).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.type("12cWell put.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", name="Cedar, Cy")).to_be_visible()
    page.wait_for_load_state()

    # A second tab can't overwrite the first.
    other = browser.new_page()
    other.goto(page.url)
    page.keyboard.press("0")
    expect(page.get_by_role("status")).to_have_text("Saved 0")
    other.keyboard.press("f")
    expect(other.get_by_role("alert")).to_contain_text("marked or regraded elsewhere")
    other.get_by_role("button", name="Drop my change").click()
    expect(other.get_by_label("Set the points")).to_have_value("0")

    # An item is worth less after all, for everyone who has it.
    page.keyboard.press("a")
    page.get_by_label("Points of item 2").fill("0,5")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.get_by_role("checkbox", name="+0.5 In place")).to_be_visible()

    # Nothing that Cy wrote or displayed runs, in the app or in the feedback.
    paper = home + "paper/" + page.url.rpartition("paper=")[2]
    for address in (page.url, paper, f"{paper}/feedback", (course.results / "feedback/cy.html").as_uri()):
        other.goto(address)
        assert "Midterm" in other.title()
        expect(other.locator(".written").first).to_contain_text("<script>")

    # A check is added, and Cy hands in another essay.
    course.build(source("assert double(2) == 4\nassert double(-2) == -4"))
    assert "bo: 4.5 -> 3.5" in grade(course, PAPERS | {"cedarcy_3_93": ("def double(x): return x", "Later.")})
    page.goto(home)
    expect(page.get_by_role("row", name="Cedar")).to_contain_text("The answer has changed")
    with page.expect_navigation():
        page.get_by_label("Hide names").check()
    page.get_by_role("link", name="why: 1 to mark").click()
    expect(page.get_by_role("button", name="Keep this mark")).to_be_visible()
    assert "Cedar" not in page.content()
    page.wait_for_load_state()
    page.keyboard.type("p1\n")
    expect(page.get_by_text("Answers to mark: 0")).to_be_visible()

    server.terminate()
    assert server.wait() == 0
    assert "Well put." in (course.results / "feedback/bo.html").read_text()
    done = examc(course, "export", "results", "--format", "canvas", "--roster", "canvas.csv")
    marks = {row["SIS Login ID"]: row["Midterm (8)"] for row in csv.DictReader(io.StringIO(done.stdout))}
    assert marks == {"": "5", "ann": "4.5", "bo": "3.5", "cy": "1", "di": "", "ed": ""}
    assert "unreadable: di" in done.stderr and "missing: ed" in done.stderr
    assert not faults and all(url.startswith((home, "file:", "data:")) for url in fetched)
