"""The student notebook, in stock kernels that know nothing of examc."""

import nbformat
import pytest
from exams import chunk, exercise
from jupyter_client.kernelspec import find_kernel_specs
from jupyter_client.manager import run_kernel

from examc.build import student_notebook
from examc.bundle import Bundle
from examc.document import parse_exam


def notebook_of(text):
    return student_notebook(Bundle(parse_exam(text, "e.md")).paper(""))


def test_each_option_shows():
    options = 'exercise.title="Sums", exercise.points=1.5, exercise.lines=8, exercise.button="Try it"'
    text = exercise("a b", "x = 1", f'{options}, exercise.label="Code that adds"', setup="y = 2") + exercise(
        "b"
    )
    notebook = notebook_of(text)
    nbformat.validate(notebook)
    heading, prompt, title, setup, answer, _, second, _ = notebook["cells"]
    assert heading["source"] == "# e\n\nTotal: 2.5 points"
    assert title["source"].startswith("**Sums** (1.5 points)\n\nCode that adds")
    assert "Try it: Shift+Enter" in title["source"]
    assert second["source"].startswith("**Exercise 2** (1 point)")
    assert (answer["source"], answer["metadata"]["examc"]["label"]) == ("x = 1" + "\n" * 7, "a b")
    assert setup["metadata"]["jupyter"] == {"source_hidden": True}
    assert [cell["metadata"].get("editable") for cell in (prompt, setup, answer)] == [False, False, None]


@pytest.mark.parametrize(
    ("language", "kernel", "frame"),
    [("python", "python3", "import pandas; pandas.DataFrame([1])"), ("r", "ir", "data.frame(a = 1)")],
)
def test_autocomplete_and_df_print_last_for_their_exercise(language, kernel, frame):
    if kernel not in find_kernel_specs():
        pytest.skip(f"the {kernel} kernel isn't installed")
    plain = 'exercise.autocomplete=False, exercise.df_print="text"'
    text = "".join(exercise(k, frame, o, language=language) for k, o in [("a", ""), ("b", plain), ("c", "")])
    text += chunk('d, type="number"', "1", "question")
    seen = []
    with run_kernel(kernel_name=kernel) as client:
        for cell in (cell for cell in notebook_of(text)["cells"] if cell["cell_type"] == "code"):
            shown = {}

            def note(message, shown=shown):
                shown.update(message["content"].get("data", {}))

            assert client.execute_interactive(cell["source"], output_hook=note)["content"]["status"] == "ok"
            if cell["source"].startswith(frame):
                matches = client.complete("prin", reply=True)["content"]["matches"]
                seen.append(("text/html" in shown, "print" in matches))
            else:
                assert not shown
    assert seen == [(True, True), (False, False), (True, True)]
