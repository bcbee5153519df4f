"""Points, statuses, blame and wording: one small case for each."""

import pytest
from exams import Course, exercise

SEARCH = "def search(x, xs): return 2"
PICKY = "def f(x):\n    while x < 0: pass\n    if x == 0: import os; os._exit(1)\n    return x"
ROW = """import enum
def f(n):
    if n == 2: raise KeyError
    if n == 4: return input('?') + 'a'
    if n == 5: return enum.IntEnum('E', {'five': 5}).five
    while n == 7: pass
    return {3: [3], 8: None}.get(n, n)"""
NEAR = "import pytest\n@pytest.mark.parametrize('x', [1, -1, 0, 2])\ndef test_f(x): assert f(x) == x"

# label: (check, answer, status, points, words in the message, other parts of the exercise)
CASES = {
    "call": ("assert search(5, [1, 5]) == 1", SEARCH, "wrong", 0, "`search(5, [1, 5])` returned `2`, but `1` was expected."),
    "swapped": ("assert 1 == search(5, [])", SEARCH, "wrong", 0, "`search(5, [])` returned `2`, but `1` was expected."),
    "loop": ("for xs in [[3], [4]]:\n    assert f(xs) == 3", "def f(xs): return xs.pop()", "wrong", 0, "`f([4])` returned `4`"),
    "remark": ("assert x > 3, 'Aim higher.'", "x = 1", "wrong", 0, "Aim higher.\n`x` is `1`, but it should be more than `3`."),
    "no-return": ("assert f() == 1", "def f(): print(1)", "wrong", 0, "Is a `return` missing?"),
    "raises": ("n = 0\nassert f(n) == 1", "def f(n): return 1 / n", "wrong", 0, "`f(0)` raised ZeroDivisionError: division by zero"),
    "undefined": ("assert total == 1", "totl = 1", "wrong", 0, "`total` isn't defined."),
    "shape": ("assert f()[0] == 1", "def f(): pass", "wrong", 0, "`f()[0]` failed with TypeError"),
    "half": ("assert x == 1\nassert x == 2", "x = 1", "partial", 0.5, "`2` was expected"),
    "all": ("assert x == 1\nassert x == 2", "x = 1", "wrong", 0, "", {"options": "exercise.scoring='all'"}),
    "weights": ("with weight(3):\n    assert x == 1\n@weight(4)\ndef test_x(): assert x == 2\nassert x", "x = 1", "partial", 0.5, ""),
    "helper": ("def test_case(n): assert f(n) == n\ntest_case(1)\ntest_case(2)", "def f(n): return 1", "partial", 0.5, ""),
    "prepares": ("a = f()\nassert a == 1\nassert g() == 1", "def g(): return 1", "partial", 0.5, "`f` isn't defined"),
    "spoils": ("xs = []\nf(xs)\nassert xs == []", "def f(xs): 1 / 0", "wrong", 0, "ZeroDivisionError"),
    "keeps": ("assert x == 1", "x = 1\n1 / 0", "correct", 1, ""),
    "error": ("assert x == 1", "1 / 0\nx = 1", "error", 0, "ZeroDivisionError"),
    "stops": ("assert f(1) == 1\nassert f(-1) == -1\nassert f(0) == 0\nassert f(2) == 2", PICKY, "partial", 0.5, "ran for more than"),
    "row": ("assert f(1) == 1\nassert f(2) == 0\nassert f(3) == [3]\nassert f(4) == 'a'\nassert f(5) == 5\nassert f(6)\nassert f(7) == 7\nassert not f(8)", ROW, "partial", 0.75, "`f(2)` raised KeyError"),
    "row-rebinds": ("assert f() == 1\nassert f() == 2\nassert f() == 2\nassert g(n) == 3", "n = 0\ndef g(x): return x\ndef f():\n    global f, n\n    f, n = lambda: 2, 3\n    return 1", "correct", 1, ""),
    "row-undefined": ("assert f() == 1\nassert g() == 1\nassert x() == 1\nassert f() == 1", "def f(): return 1\nx = 1", "partial", 0.5, "`g` isn't defined"),
    "stops-in-tests": (NEAR, PICKY, "partial", 0.5, "ran for more than"),
    "stops-inside": (NEAR, PICKY, "partial", 0.5, "ran for more than", {"inside": True}),
    "state-after-crash": ("xs = make()\nassert f(0) == 0\nassert next(xs) == 1", PICKY + "\ndef make(): yield 1", "partial", 0.5, "ended the kernel"),
    "memory-in-call": ("assert f() == 1", "def f(): return bytearray(5 << 30)", "memory", 0, "2 GiB"),
    "garbled": ("assert f() == 1\nassert g() == 1", "import gc, socket\ndef g(): return 1\ndef f():\n    s = next(o for o in gc.get_objects() if type(o) is socket.socket and o.fileno() > 0)\n    s.sendall(b'\\0\\0\\0\\x0fexamc_reply\\n[[[')", "partial", 0.5, "can't read"),
    "untouched": ("assert f(1) is False\nassert f(2)", "def f(n): return False", "unanswered", 0, "", {"starter": "def f(n): return False"}),
    "typed": ("assert n == 7", "n = int(input())", "correct", 1, "", {"options": "exercise.input=['7']"}),
    "manual": ("", "x = 1", "manual", None, ""),
    "author-raises": ("assert x == 1 / 0", "x = 1", "check_error", None, "ZeroDivisionError"),
    "author-in-test": ("def test_x():\n    assert x == 1\n    raise RuntimeError", "x = 1", "check_error", None, "RuntimeError"),
    "author-imports": ("import no_such_library\nassert x == 1", "x = 1", "check_error", None, "no_such_library"),
    "author-misspells": ("assert x == helpr()", "x = 1", "check_error", None, "solution too", {"solution": "x = 1"}),
    "author-misuses": ("assert x.lenght == 1", "x = [1]", "check_error", None, "solution too", {"solution": "x = [1]"}),
    "author-loops": ("while True: pass\nassert x == 1", "x = 1", "check_error", None, "too long"),
    "author-exits": ("import os\nos._exit(0)\nassert x == 1", "x = 1", "check_error", None, "crashed the grader"),
    "author-fixture": ("def test_x(nowhere): assert x", "x = 1", "check_error", None, "nowhere"),
    "author-asserts-nothing": ("x == 1", "x = 1", "check_error", None, "asserts nothing"),
    "author-setup": ("assert x == 1", "x = len(rows)", "check_error", None, "setup raised", {"setup": "rows = open('gone.csv')"}),
    "author-solution": ("assert x == solution.x", "x = 1", "check_error", None, "solution raised", {"solution": "x = 1 / 0"}),
    "author-no-solution": ("assert x == solution.x", "x = 1", "check_error", None, "has none"),
    "author-inside": ("assert x == 1 / 0", "x = 1", "check_error", None, "ZeroDivisionError", {"inside": True}),
}  # fmt: skip


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    source = "---\nexercise: {isolated: true, timelimit: 0.4}\n---\n\n" + "".join(
        exercise(label, check=case[0], **(case[5] if case[5:] else {})) for label, case in CASES.items()
    )
    course = Course(tmp_path_factory.mktemp("verdicts"), source)
    course.submit("ada", {label: case[1] for label, case in CASES.items()})
    return course.grade()["ada"]


@pytest.mark.parametrize("label", CASES)
def test_verdict(marks, label):
    status, points, words = CASES[label][2:5]
    assert (marks[label].status, marks[label].points) == (status, points), marks[label].message
    assert words in marks[label].message


def test_hints_hold_nothing_of_the_check(marks):
    assert marks["call"].hint == ""
    assert marks["remark"].hint == "Aim higher."
    assert marks["raises"].hint == "Your code raised ZeroDivisionError."
    assert "1 / 0" not in marks["author-raises"].hint
