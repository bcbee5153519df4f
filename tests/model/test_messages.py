import re

import yaml
from click.testing import CliRunner
from exams import exercise

from examc.build import load_bundle, student_notebook
from examc.cli import main
from examc.model.messages import HOLE, Messages


def test_finished_sentences_are_translated_one_by_one():
    words = Messages(
        {
            "`{call}` returned {got}, but {wanted} was expected.": "{wanted} erwartet, {got} von `{call}`.",
            "Wrong.": "Falsch.",
        }
    )
    english = "Wrong. `f('a. b')` returned `'x. y'`, but 1.5 was expected. Not Wrong."
    assert words.translate(english) == "Falsch. 1.5 erwartet, `'x. y'` von `f('a. b')`. Not Wrong."


def test_a_phrase_in_a_hole_is_translated_too():
    words = Messages(
        {"Your code {reason}.": "Ihr Code {reason}.", "ran for {n} s": "lief {n} s", "{all}": "{all}"}
    )
    assert words.translate("Your code ran for 1.5 s.") == "Ihr Code lief 1.5 s."


def test_a_value_is_never_read_as_a_hole():
    assert Messages().say("{a} and {b}", a="{b}", b=1) == "{b} and 1"


def test_the_messages_file_covers_the_whole_notebook(tmp_path):
    assert CliRunner().invoke(main, ["new", str(tmp_path), "--messages"]).exit_code == 0
    english = yaml.safe_load((tmp_path / "messages.yaml").read_text(encoding="utf-8"))
    assert {"Your answer", "Your answer is not right."} < english.keys()
    reworded = {text: "§" + "".join(hole[0] for hole in HOLE.finditer(text)) for text in english}
    (tmp_path / "messages.yaml").write_text(yaml.safe_dump(reworded))
    source = exercise("q", "### BEGIN SOLUTION\n1\n### END SOLUTION", setup="1", examples="1").replace(
        "Write q.", ""
    )
    source += '```{question n, type="number", digits=1}\n1\n```\n```{question e, type="essay"}\n```\n'
    (tmp_path / "exam.md").write_text("---\ntitle: '1'\nmessages: messages.yaml\n---\n" + source)
    cells = student_notebook(load_bundle(tmp_path / "exam.md").paper(""))["cells"]
    shown = "".join(cell["source"] for cell in cells)
    code = {"answer", "n", "try", "print", "except", "Exception", "import", "traceback", "exc"}
    assert set(re.findall("[A-Za-z]+", shown)) == code
