"""A student sits the sample exam in JupyterLab: runs it, types, saves, and is graded."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import examc

pytest.importorskip("jupyterlab")
playwright = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium isn't installed")

SAMPLE = Path(__file__).parents[2] / "sample_exams/intro_python/exam.md"
ANSWERS = {
    "leap": "from calendar import isleap as is_leap",
    "rain": "mean_rain = sum(r for r in readings if r >= 0) / 6",
    "keys": 'answer_keys = "C, a"',
    "aliasing": "Both names refer to one list.",
}


@pytest.fixture
def address(tmp_path):
    examc.build_exam(SAMPLE, tmp_path / "out")
    token = secrets.token_hex(16)
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
    ]
    command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly", "--expose-app-in-browser"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = {**os.environ, **{name: str(tmp_path / name) for name in homes}, "JUPYTER_TOKEN": token}
    with subprocess.Popen(
        command, cwd=tmp_path / "out/student", env=env, stderr=subprocess.PIPE, text=True
    ) as lab:
        try:
            port = next(
                found[1] for line in lab.stderr if (found := re.search(r"127\.0\.0\.1:([1-9]\d+)", line))
            )
            yield f"http://127.0.0.1:{port}/lab/tree/exam.ipynb?token={token}"
        finally:
            lab.terminate()
            lab.communicate()


def test_sitting_the_exam(address, tmp_path):
    saved = tmp_path / "out/student/exam.ipynb"
    marks = [cell["metadata"]["examc"] for cell in json.loads(saved.read_bytes())["cells"]]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 2200})
        page.set_default_timeout(90_000)
        page.goto(address)
        page.get_by_text(re.compile(r"Python 3.*\| Idle")).wait_for()

        def cell(role, label=None):
            index = next(
                n for n, mark in enumerate(marks) if (mark["role"], mark.get("label")) == (role, label)
            )
            return page.locator(".jp-Notebook .jp-Cell").nth(index)

        def run(name):
            page.evaluate("name => window.jupyterapp.commands.execute(name).then(() => null)", name)

        run("notebook:run-all-cells")
        cell("answer", "keys").get_by_text(re.compile(r"\[\d+\]:")).wait_for()
        assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 1
        assert "assert is_leap(2024)" in cell("examples", "leap").locator(".jp-OutputArea").inner_text()
        assert cell("setup", "rain").locator(".jp-InputPlaceholder").is_visible()
        page.screenshot(path=tmp_path / "untouched.png")

        for label, text in ANSWERS.items():
            if label == "aliasing":
                cell("answer", label).locator(".jp-RenderedMarkdown").dblclick()
            cell("answer", label).locator(".cm-content").click()
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.type(text)
            page.keyboard.press("ControlOrMeta+Enter")
        cell("examples", "leap").locator(".cm-content").click()
        page.keyboard.type("locked")
        page.keyboard.press("ControlOrMeta+Enter")
        cell("examples", "leap").locator(".jp-OutputArea").get_by_text("The examples pass.").wait_for()
        run("docmanager:save")
        page.screenshot(path=tmp_path / "answered.png")
        browser.close()

    examc.grade_exam(tmp_path / "out/exam.bundle", saved, tmp_path / "results", jobs=1)
    (result,) = examc.read_results(tmp_path / "results")
    assert [each.status for each in result.exercises] == [
        "correct",
        "correct",
        "unanswered",
        "correct",
        "manual",
    ]
    assert not result.flags
