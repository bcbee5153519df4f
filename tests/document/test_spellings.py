"""Every way of writing an exam gives the same exam."""

import json

import pytest
from exams import chunk, exercise

from examc.document import parse_exam, read_exam
from examc.model.exam import Given, Prose

OPTIONS = {"label": "q", "exercise": True, "exercise.check": "c", "exercise.points": 2.5}
CHUNKS = [(OPTIONS, "n = ..."), ({"label": "c"}, "assert n == 1")]
KNITR = chunk('q, exercise=True, exercise.check="c", exercise.points=2.5', "n = ...") + chunk(
    "c", "assert n == 1"
)


def lines(options, form):
    return "".join(form.format(key, str(value).lower()) for key, value in options.items())


def fenced(opening, form, around=""):
    return "".join(f"```{opening}\n{around}{lines(o, form)}{around}{body}\n```\n" for o, body in CHUNKS)


def notebook(*cells, **metadata):
    cells = [{"cell_type": kind, "source": source, "metadata": marks} for kind, source, marks in cells]
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


SPELLINGS = {
    "knitr.md": KNITR,
    "habits.Rmd": KNITR.replace("=True", " = T").replace('"', "'").replace("{python q", "{python, label=q"),
    "windows.md": "\ufeff" + KNITR.replace("\n", "\r\n"),
    "case.md": KNITR.replace("python", "Python").replace("exercise", "Exercise"),
    "tildes.md": KNITR.replace("```", "~~~~"),
    "list.md": "1. Task\n\n" + "".join(f"    {line}\n" for line in KNITR.splitlines()),
    "quote.md": "".join(f"> {line}\n" for line in KNITR.splitlines()),
    "quarto.qmd": fenced("{python}", "#| {}: {}\n"),
    "pasted.qmd": fenced("{python}\xa0", "#|\xa0{}:\xa0{} \n"),
    "formatted.qmd": fenced("{python}", "# | {}: {}\n"),
    "equals.Rmd": fenced("{python}", "#| {} = {}\n"),
    "myst.md": fenced("{code-cell} ipython3", ":{}: {}\n"),
    "myst-yaml.md": fenced("{code-cell}", "{}: {}\n", "---\n"),
    "lines.ipynb": notebook(*(("code", lines(o, "#| {}: {}\n") + body, {}) for o, body in CHUNKS)),
    "metadata.IPYNB": notebook(*(("code", body, {**o, "scrolled": True, "colab": {}}) for o, body in CHUNKS)),
    "tags.ipynb": notebook(*(("code", b, {"tags": [f"{k}={v}" for k, v in o.items()]}) for o, b in CHUNKS)),
    "fences.ipynb": notebook(("markdown", KNITR, {})),
    "misnamed.txt": notebook(*(("code", body, o) for o, body in CHUNKS)),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spelling(name):
    exam = parse_exam(SPELLINGS[name], name)
    (only,) = exam.exercises
    assert (only.label, only.options.points) == ("q", 2.5)
    assert (only.starter.source, only.check.source) == ("n = ...", "assert n == 1")
    assert [part.markdown for part in exam.parts if part is not only] in ([], ["1. Task"])


def test_a_chunk_overrides_the_exams_defaults():
    front = "---\nexercise:\n  points: 3\n  memory: 512 MB\n  scoring: all\n  input: [Ada, 007]\n---\n"
    text = front + exercise("a") + exercise("b", options='exercise.points=.5, exercise.input=c("x, y", "no")')
    a, b = (each.options for each in parse_exam(text, "e.md").exercises)
    assert (a.points, a.memory, a.scoring, a.input) == (3, 512 << 20, "all", ("Ada", "007"))
    assert (b.points, b.memory, b.input) == (0.5, 512 << 20, ("x, y", "no"))


def test_an_examinr_document_builds_as_it_stands():
    exam = parse_exam(
        """---
title: "Boxes: part 1"
date: "`r Sys.Date()`"
output:
  examinr::exam_document:
    id: boxes
runtime: shiny_prerendered
---

```{r setup, include=FALSE}
library(examinr)
```

```{r box-setup, include=FALSE}
write.csv(cars, "cars.csv")
```

```{r box, exercise=TRUE, exercise.solution=TRUE, exercise.setup=TRUE, echo=FALSE, fig.dim=c(4, 2*3)}
#| exercise.df_print="kable"
```

```{r box-solution}
boxplot(cars)
```
""",
        "exam.Rmd",
    )
    (box,) = exam.parts
    assert (exam.title, exam.language, exam.kernel) == ("Boxes: part 1", "r", "ir")
    assert (box.starter.source, box.solution.source) == ("", "boxplot(cars)")
    assert box.setup.source.startswith("write.csv")


@pytest.mark.parametrize(
    ("language", "front", "kernel"),
    [
        ("racket", "", "examc-racket"),
        ("scheme", "", "examc-racket"),
        ("bash", "", "bash"),
        ("julia", "---\nkernel: julia-1.10\n---\n", "julia-1.10"),
    ],
)
def test_python_checks_go_with_any_language(language, front, kernel):
    exam = parse_exam(front + exercise("q", language=language, check="assert x"), "e.md")
    assert (exam.language, exam.kernel, exam.exercises[0].check.language) == (language, kernel, "python")


def test_a_notebook_gives_its_language_and_front_matter():
    text = notebook(
        ("raw", "---\ntitle: Frames\n---", {}),
        ("code", "#| label: q\n#| exercise: true\n#| exercise.check: c", {}),
        ("code", "#| label: c\nassert x == 1", {}),
        kernelspec={"name": "ir", "language": "R"},
    )
    exam = parse_exam(text, "e.ipynb")
    assert (exam.title, exam.kernel, exam.exercises[0].check.language) == ("Frames", "ir", "python")
    assert str(exam.exercises[0].check.place) == "e.ipynb:cell 3, line 2"


def test_a_solution_in_place_gives_the_starter_too():
    body = "def f(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION\n"
    body += "#begin solution\ny = 1\n#end solution"
    (only,) = parse_exam(exercise("q", body), "e.md").exercises
    assert only.starter.source == "def f(x):\n    # Your code here\n    ...\n# Your code here"
    assert only.solution.source == "def f(x):\n    return x\ny = 1"


def test_files_samples_rubrics_and_grants(tmp_path):
    (tmp_path / "test_q.py").write_text("def test_it():\n    assert f()\n", encoding="utf-8-sig")
    (tmp_path / "exam.md").write_text(
        "---\nreadable: [big]\nnetwork: yes\n---\n"
        + chunk('q, exercise=True, exercise.check="c", exercise.rubric={"Tidy, short": 1, "Slow": -0.5}')
        + chunk('c, file="test_q.py", inside=True')
        + chunk('sample="q", points=0.5', "f = bool")
    )
    exam = read_exam(tmp_path / "exam.md")
    (q,) = exam.parts
    assert (exam.readable, exam.network) == ((str(tmp_path.resolve() / "big"),), True)
    assert (q.check.file, q.check.inside, q.check.source[:11]) == ("test_q.py", True, "def test_it")
    assert [(sample.chunk.source, sample.points) for sample in q.samples] == [("f = bool", 0.5)]
    assert [(item.text, item.points) for item in q.rubric] == [("Tidy, short", 1), ("Slow", -0.5)]


@pytest.mark.parametrize(
    "prose",
    [
        "````markdown\n```{python q-solution}\nx\n```\n````",
        "```python\nx = {1: 2}\n```",
        "```{note}\nTake care.\n```",
        "$$\\frac{a}{b} <c$$ and $x_1$, `<!-- this -->` and `r = 2`.",
        "Write ```` ```{python} ```` to open a chunk.",
        "```html\n<!-- a\n\ncomment -->\n```",
        "The set\n{r, g, b}\nhas three members.",
        "---\n\nNote: a rule is not front matter.\n\n---",
        "```racket\n#| a comment |#\n```",
    ],
)
def test_prose_is_kept_as_written(prose):
    assert parse_exam(f"{prose}\n\n{chunk('q, exercise=True')}", "e.md").parts[0].markdown == prose


@pytest.mark.parametrize("label", ["test-data", "console", "resolution", "api-key", "solve", "checkerboard"])
def test_an_ordinary_label_is_given(label):
    assert isinstance(parse_exam(chunk(label, "x = 1") + exercise("q"), "e.md").parts[0], Given)


def test_knitr_display_options():
    text = chunk("echo=FALSE", "a") + chunk("eval=FALSE", "b") + chunk("echo=F, eval=F", "c") + exercise("q")
    folded, shown, *rest = parse_exam(text, "e.md").parts
    assert (folded.collapsed, shown.markdown, len(rest)) == (True, "```python\nb\n```", 2)


def test_a_link_defined_elsewhere_still_works():
    exam = parse_exam("See [the manual][m].\n\n" + exercise("q") + "[m]: https://example.org/m\n", "e.md")
    assert exam.parts[0].markdown.endswith("\n\n[m]: https://example.org/m")


def test_ids_survive_edits_to_other_parts():
    before = parse_exam(chunk("", "x = 1") + exercise("a") + exercise("b"), "e.md")
    after = parse_exam(
        "New.\n\n" + chunk("", "x = 1") + exercise("c") + exercise("a", "1") + exercise("b"), "e.md"
    )
    assert {part.id for part in before.parts} < {part.id for part in after.parts}
    assert isinstance(after.parts[0], Prose)
