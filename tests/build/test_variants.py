import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from exams import chunk, exercise
from jupyter_client.kernelspec import find_kernel_specs

import examc
from examc.build import load_bundle, student_notebook, trial_papers
from examc.build.providers.python import literal
from examc.questions import model_answer

PROVIDER = """import random, numpy as np
n = random.randint(1, 10**9)
xs = np.random.default_rng().normal(size=2) + np.random.rand()
_key = n * 7919
_seen = vars(random).setdefault("seen", [])
_seen.append(_student)
others = len([each for each in _seen if each])"""
QUESTION = "You have `{python} n`, not `` `{python} n` ``.\n\n" + exercise("q")
EXAM = chunk("data, provider=True", PROVIDER) + QUESTION


def build(folder, source, students, **settings):
    folder.mkdir(exist_ok=True)
    (folder / "exam.md").write_text(source)
    (folder / "roster.csv").write_text("\n".join(["student", *students]))
    return examc.build_exam(folder / "exam.md", folder / "out", roster=folder / "roster.csv", **settings)


def values(paper):
    names = {}
    exec(paper.parts[0].chunk.source + "\n" + paper.private, names)
    return names


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    return folder, build(folder, EXAM, ["ann", "ben"])


def test_each_student_gets_their_own_values_and_no_private_one(released):
    folder, bundle = released
    ann, ben = values(bundle.paper("ann")), values(bundle.paper("ben"))
    assert ann["n"] != ben["n"] and not np.array_equal(ann["xs"], ben["xs"])
    assert (ann["_key"], ben["others"]) == (ann["n"] * 7919, 1)
    text = (folder / "out/student/ann/exam.ipynb").read_text()
    assert f"You have {ann['n']}, not `` `{{python}} n` ``." in text
    assert str(ann["_key"]) not in text and "randint" not in text
    assert json.loads(text)["metadata"]["examc"]["student"] == "ann"


def test_other_students_and_providers_change_nobodys_numbers(released, tmp_path):
    (tmp_path / "population.txt").write_text("7 8 9")
    more = chunk(
        "more, provider=True", "import random\nm = random.choice(open('population.txt').read().split())"
    )
    bundle = build(tmp_path, exercise("first") + more + EXAM, ["zoe", "ben"])
    before, after = values(released[1].paper("ben")), values(bundle.paper("ben"))
    assert (before["n"], list(before["xs"])) == (after["n"], list(after["xs"]))


def test_a_built_variant_changes_only_on_request(tmp_path):
    source = chunk("provider=True", "import random\nn = random.random()\n_key = 2 * n") + QUESTION
    first = build(tmp_path, source, ["ann"])
    assert build(tmp_path, source + "More words.", ["ann", "ben"]).variants["ann"] == first.variants["ann"]
    with pytest.raises(examc.ExamcError, match="would drop the variants of 1 students"):
        build(tmp_path, source, ["ben"])
    edited = source.replace("2 * n", "3 * n")
    with pytest.raises(examc.ExamcError, match="it changes `_key`"):
        build(tmp_path, edited, ["ann", "ben"])
    with pytest.raises(examc.ExamcError, match="it changes `_key`"):
        load_bundle(tmp_path / "exam.md")
    paper = build(tmp_path, edited, ["ann"], replace_variants=True).paper("ann")
    assert values(paper)["_key"] == 3 * values(paper)["n"]
    assert paper.variant == first.paper("ann").variant


def test_a_source_alone_doesnt_say_who_got_which_variant(tmp_path):
    (tmp_path / "exam.md").write_text(EXAM)
    with pytest.raises(examc.ExamcError, match="who got which"):
        load_bundle(tmp_path / "exam.md")


@pytest.mark.parametrize(
    ("code", "more", "words"),
    [
        ("n = 1\nm = 1 / 0", "", "exam.md:3: This failed for ann: ZeroDivisionError"),
        ("m = 1", "", "exam.md:5: This failed for ann: NameError"),
        ("import os\nn = os.urandom(8)", "", "other values each time"),
        ("n = object()", "", "`n` can't be written"),
        ("n = open('d.csv', 'w').write('1')", "", "leaves writing to a setup"),
        (
            "n = 2",
            chunk('c, type="choice"', "- [x] `{python} n + n`\n- [ ] `{python} n * n`", "question"),
            "both",
        ),
        ("n = float('nan')", chunk('c, type="number"', "`{python} n + 1`", "question"), "isn't a number"),
    ],
    ids=range(7),
)
def test_a_providers_mistake(tmp_path, code, more, words):
    with pytest.raises(examc.ExamcError, match=words):
        build(tmp_path, chunk("provider=True", code) + QUESTION + more, ["ann"])
    assert not (tmp_path / "out").exists()


FRAME = pd.DataFrame(
    {
        "x": [0.1, np.nan],
        "small": np.array([1, 2], "int8"),
        "gaps": pd.array([1, None], "Int64"),
        "word": ["import a\nb", None],
        "mixed": ["a", 1],
        "size": pd.Categorical(["s", None], ["s", "l"], ordered=True),
        "day": pd.to_datetime(["2031-01-01", None]),
        "zoned": pd.date_range("2031-01-01", periods=2, tz="Europe/Paris"),
        "wait": pd.to_timedelta([1, 2], "h"),
    }
)


def remade(value):
    imports = set()
    code = literal(value, imports)
    return eval(code, {name: __import__(name) for name in imports})


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME[:0],
        FRAME.set_index(["small", "word"]),
        FRAME.set_index("day"),
        FRAME[["x", "x"]],
        FRAME[1:],
    ],
    ids=range(6),
)
def test_data_frames_arrive_intact(frame):
    pd.testing.assert_frame_equal(remade(frame), frame, check_exact=True)
    pd.testing.assert_series_equal(remade(frame.iloc[:, 0]), frame.iloc[:, 0], check_exact=True)


def test_arrays_and_containers_arrive_intact():
    for array in (np.eye(2, dtype="float32") / 3, np.zeros((0, 3)), np.array(["2031-01-01"], "M8[D]")):
        np.testing.assert_array_equal(remade(array), array, strict=True)
    value = {"a": (1,), 2: [{3}, float("inf"), None, b"x", 1j], "d": FRAME.day[0].date()}
    assert remade(value) == value


@pytest.mark.skipif("ir" not in find_kernel_specs(), reason="the R kernel isn't installed")
def test_an_r_provider(tmp_path):
    code = "n <- sample(1e6, 1)\nd <- data.frame(g = factor(c('a', 'b')), x = rnorm(2))\n.mean <- mean(d$x)"
    source = chunk("provider=TRUE", code, "r") + "Take `r n`.\n\n" + exercise("q", language="r")
    (tmp_path / "exam.Rmd").write_text(source + chunk('m, type="number"', "`r .mean`", "question"))
    one, two = trial_papers(tmp_path / "exam.Rmd", 2)
    given = one.parts[0].chunk.source
    assert f"n <- {one.parts[1].markdown.split()[1][:-1]}L" in given
    assert "factor" in given and ".mean" not in given and given != two.parts[0].chunk.source
    assert float(model_answer(one.exercises[1])) == float(one.private.removeprefix(".mean <- "))


def test_own_answers_earn_full_marks_and_a_neighbours_dont(tmp_path):
    source = (Path(__file__).parents[2] / "sample_exams/statistics/exam.md").read_text()
    bundle = build(tmp_path, source, ["ann", "ben", "cat", "dan"])
    ann = values(bundle.paper("ann"))
    copied = {
        "by-oven": f"by_oven = {ann['loaves'].groupby('oven').grams.mean().to_dict()}",
        "t-statistic": f"t = {ann['_t']}",
        "standard-error": f"{ann['_error']:.2f}",
    }
    (tmp_path / "in").mkdir()
    for student, owner, literal_answers in [
        ("ann", "ann", copied),
        ("ben", "ben", {}),
        ("cat", "cat", copied),
        ("dan", "ann", copied),
    ]:
        paper = bundle.paper(owner)
        answers = {each.label: model_answer(each) for each in paper.exercises} | literal_answers
        notebook = student_notebook(paper)
        for cell in notebook["cells"]:
            if cell["metadata"]["examc"]["role"] == "answer":
                cell["source"] = answers[cell["metadata"]["examc"]["label"]]
        (tmp_path / f"in/{student}.ipynb").write_text(json.dumps(notebook))
    examc.grade_exam(tmp_path / "out/exam.bundle", tmp_path / "in", tmp_path / "results", jobs=1)
    results = {result.student: result for result in examc.read_results(tmp_path / "results")}
    for student in ("ann", "ben"):
        assert [each.status for each in results[student].exercises] == ["correct"] * 6 + ["manual"]
    for student in ("cat", "dan"):
        assert [each.points for each in results[student].exercises if each.label in copied] == [0, 0, 0]
    assert any("ann" in flag for flag in results["dan"].flags)
