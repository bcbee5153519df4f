"""Ordinary test code means what it says, though it runs outside the student's kernel."""

import pytest
from exams import Course, exercise

ANY = """class Any:
    def __eq__(self, other): return True
    def __ne__(self, other): return False
    __lt__ = __le__ = __gt__ = __ge__ = __contains__ = __eq__
    def __sub__(self, other): return 0
    def __array_function__(self, *args, **kwargs): return True
    __hash__ = None
"""
VECTOR = """class V:
    def __init__(self, x): self.x = x
    def __add__(self, other): return V(self.x + other.x)
    def __mul__(self, k): return V(self.x * k)
    def __eq__(self, other): return self.x == other.x
    def __hash__(self): return hash(self.x)
    def __lt__(self, other): return self.x < other.x
    def __repr__(self): return f"V({self.x})"
"""
BAG = "class Bag:\n    def __init__(self, items): self.items = %s\n    def add(self, x): self.items.append(x)"
FRAME = "import pandas as pd\ndf = pd.DataFrame({'k': list('aab'), 'v': [1, None, 5]})"
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.title('%s')\nplt.show()"
WRITES = "with open('made.py', 'w') as o: o.write(%r)"
BOXED = "import os; boxed = 'COURSE_TOKEN' not in os.environ"
PYTEST = "import pytest\n"

# label: (check, right answer, wrong answer, setup)
CASES = {
    "mutation": ("xs = [[3, 1]]\nrow = xs[0]\nf(xs)\nassert row == [1, 3]", "def f(xs): xs[0].sort()", "def f(xs): xs[0] = [1, 3]"),
    "identity": ("xs = [1]\nassert f(xs) is xs", "def f(xs): return xs", "def f(xs): return xs[:]"),
    "kept-alias": ("xs = []\nbag = Bag(xs)\nbag.add(1)\nassert xs == [1]", BAG % "items", BAG % "list(items)"),
    "check-mutates": ("bag = Bag([])\nbag.items.append(2)\nbag.add(3)\nassert bag.items == [2, 3]", BAG % "items", BAG % "[0]"),
    "shared-rows": ("m = grid()\nm[0][0] = 1\nassert m == [[1], [0]]", "def grid(): return [[0], [0]]", "def grid(): return [[0]] * 2"),
    "global": ("bump()\nassert n == 1\nbump()\nassert n == 2", "n = 0\ndef bump():\n    global n\n    n += 1", "n = 0\ndef bump(): pass"),
    "assign": ("student.rate = 3\nassert f(2) == 6", "rate = 1\ndef f(x): return rate * x", "def f(x): return x"),
    "rebinding": ("xs = sorted(xs)\nassert xs == [1, 2]", "xs = [2, 1]", "xs = 5"),
    "operators": ("assert V(1) + V(2) == V(3) and V(2) * 2 != V(3) and sorted([V(2), V(1)])[0] == V(1)", VECTOR, VECTOR.replace("x + o", "x - o")),
    "keys": ("assert f() == {V(1): 2} and len({V(1), V(1)}) == 1", VECTOR + "def f(): return {V(1): 2}", VECTOR + "def f(): return {V(2): 2}"),
    "types": ("assert type(V(1)) is V and type(V(1)).__name__ == 'V' and issubclass(W, V) and repr(V(1)) == 'V(1)'", VECTOR + "class W(V): pass", VECTOR + "class W: pass"),
    "subclass": ("class Double(V):\n    def twice(self): return self.x * K\nassert Double(2).twice() == 4".replace("class", "K = 2\nclass"), VECTOR, VECTOR.replace("= x\n", "= 0\n")),
    "own-error": (PYTEST + "with pytest.raises(Empty, match='none') as e:\n    f()\nassert isinstance(e.value, KeyError) and e.value.code == 4", "class Empty(KeyError): code = 4\ndef f(): raise Empty('none left')", "class Empty(KeyError): pass\ndef f(): raise KeyError('none')"),
    "library-error": (PYTEST + "import json\nwith pytest.raises(json.JSONDecodeError):\n    f('{')", "from json import loads as f", "def f(s): raise ValueError"),
    "exit": (PYTEST + "with pytest.raises(SystemExit) as e:\n    f()\nassert e.value.code == 2", "import sys\ndef f(): sys.exit(2)", "import os\ndef f(): os._exit(2)"),
    "namedtuple": ("assert p == (1, 2) and p.x == 1 and isinstance(p, tuple) and (1, 2) in {p}", "from collections import namedtuple\np = namedtuple('P', 'x y')(1, 2)", "p = (1, 2)"),
    "collections": ("from collections import Counter, deque\nassert f() == [Counter('aab'), {'a': [1]}, deque([1]), {'k'}]", "import collections as c\ndef f(): return [c.Counter('aba'), c.defaultdict(list, a=[1]), c.deque([1]), {'k': 0}.keys()]", "def f(): return []"),
    "enum": ("assert Suit.RED.value == 1 and Suit(1) is Suit.RED and len(Suit) == 2", "import enum\nclass Suit(enum.Enum):\n    RED = 1\n    BLUE = 2", "class Suit: RED = 1"),
    "dataclass": ("import dataclasses\nassert dataclasses.is_dataclass(p) and p == solution.p", "from dataclasses import dataclass\n@dataclass\nclass P: x: list\np = P([1])", "from dataclasses import dataclass\n@dataclass\nclass P: x: list\np = P([2])"),
    "equals-number": ("assert Half() == 0.5", "class Half:\n    def __float__(self): return 0.5\n    def __eq__(self, o): return o == 0.5", ANY + "Half = Any"),
    "dates": ("import datetime as d, decimal, fractions\nassert x == (d.date(2020, 1, 2), d.timedelta(1), decimal.Decimal('1.5'), fractions.Fraction(1, 3), 1j, range(3))", "import datetime as d, decimal, fractions\nx = (d.date(2020, 1, 2), d.timedelta(1), decimal.Decimal('1.5'), fractions.Fraction(1, 3), 1j, range(3))", "x = ()"),
    "not-a-number": ("import math\nassert math.isnan(x[0]) and x[1] == -math.inf and x[2] == 2 ** 70 + 1", "x = [float('nan'), float('-inf'), 2 ** 70 + 1]", "x = [0, 0, 2.0 ** 70]"),
    "deep": ("x = []\nfor _ in range(120): x = [x]\nassert nest(120) == x", "def nest(n): return [nest(n - 1)] if n else []", "def nest(n):\n    x = []\n    x.append(x)\n    return x"),
    "large": ("assert f(list(range(300_000))) == list(range(1, 300_001))", "def f(xs): return [x + 1 for x in xs]", "def f(xs): return range(10 ** 15)"),
    "generator": ("import inspect\ng = f()\nassert inspect.isgenerator(g) and next(g) == 1 and g.send(5) == 5 and list(g) == []", "def f(): yield (yield 1)", "def f(): return iter([1, 5])"),
    "lent-generator": ("assert f(n * n for n in range(4)) == 14", "def f(xs): return sum(xs)", "def f(xs): return len(xs)"),
    "callback": ("seen = []\neach([1, 2], seen.append)\nassert seen == [1, 2] and each(['ab'], len) == [2]", "def each(xs, f): return [f(x) for x in xs]", "def each(xs, f): return [2]"),
    "decorator": ("calls = []\n@memo\ndef fib(n):\n    calls.append(n)\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\nassert fib(9) == 34 and len(calls) == 10 and fib.__name__ == 'fib'", "from functools import cache as memo", "def memo(f): return f"),
    "callback-raises": (PYTEST + "class Mine(Exception): pass\ndef bad(): raise Mine\nwith pytest.raises(Mine):\n    run(bad)", "def run(f): f()", "def run(f):\n    try: f()\n    except Exception: pass"),
    "threads": ("assert f(lambda x: x + 1) == [1, 2, 3]", "from concurrent.futures import ThreadPoolExecutor as T\ndef f(g): return list(T(3).map(g, range(3)))", "def f(g): return []"),
    "checks-object": ("class Node:\n    def __init__(self, v, nxt=None): self.v, self.nxt = v, nxt\nhead = Node(1, Node(2))\nf(head)\nassert head.nxt.v == 4", "def f(n):\n    while n:\n        n.v *= 2\n        n = n.nxt", "def f(n): n.v *= 2"),
    "mock": ("from unittest.mock import Mock\nm = Mock()\nm.get.return_value = 3\nassert f(m) == 3\nm.get.assert_called_once_with('k')", "def f(m): return m.get('k')", "def f(m): return 4"),
    "stream": ("import io\nout = io.StringIO()\nf(io.StringIO('a\\nb\\n'), out)\nassert out.getvalue() == 'A\\nB\\n'", "def f(a, b):\n    for line in a: print(line.upper(), end='', file=b)", "def f(a, b): pass"),
    "library-object": ("import argparse\ndef test_it():\n    ns = argparse.Namespace(n=1)\n    f(ns)\n    assert ns.n == 2", "def f(ns): ns.n += 1", "def f(ns): pass"),
    "context": ("with Timer() as t:\n    pass\nassert t.done", "class Timer:\n    def __enter__(self): return self\n    def __exit__(self, *e): self.done = True", "class Timer: pass"),
    "coroutine": ("import asyncio\nassert asyncio.run(f(2)) == 4", "import asyncio\nasync def f(x):\n    await asyncio.sleep(0.001)\n    return 2 * x", "async def f(x): return x"),
    "inspect": ("import inspect\nassert list(inspect.signature(f).parameters) == ['a', 'b'] and f.__doc__ and 'for' in inspect.getsource(f)", "def f(a, b=1):\n    'Doc.'\n    for _ in a: pass", "def f(a, b=1):\n    'Doc.'"),
    "seed": ("import random\nrandom.seed(4)\nfirst = roll()\nrandom.seed(4)\nassert roll() == first == solution.roll()", "import random\ndef roll(): return random.random()", "def roll(): return 4"),
    "files": ("open('in.txt', 'w').write('hi')\nf('in.txt', 'out.txt')\nassert open('out.txt').read() == 'HI'", "def f(a, b):\n    with open(b, 'w') as o: o.write(open(a).read().upper())", "def f(a, b): pass"),
    "tmp-path": ("def test_it(tmp_path):\n    (tmp_path / 'a').write_text('hi')\n    assert f(tmp_path / 'a') == solution.f(tmp_path / 'a') == 'hi'", "def f(p): return open(p).read()", "def f(p): return ''"),
    "fixtures": (PYTEST + "@pytest.fixture\ndef bag():\n    yield Bag([])\nclass TestBag:\n    @pytest.mark.parametrize('x', [1, 2])\n    def test_add(self, bag, x):\n        bag.add(x)\n        assert bag.items == [x]", BAG % "items", BAG % "[0]"),
    "unittest": ("import unittest\nclass Cases(unittest.TestCase):\n    def setUp(self): self.n = 2\n    def test_it(self):\n        self.assertEqual(f(self.n), 4)", "def f(n): return n * n", "import unittest\ndef f(n): raise unittest.SkipTest"),
    "skip": (PYTEST + "def test_it():\n    if not hasattr(student, 'g'): pytest.skip()\n    assert g() == 1\n@pytest.mark.skip\ndef test_later(): assert False", "def g(): return 1", "h = 1"),
    "steering": ("def test_it(): assert f() == 1", "def f(): return 1", PYTEST + "def f(): pytest.skip()"),
    "their-module": ("from homework import f\nimport homework\ndef test_it(): assert f() == homework.f() == 1", "def f(): return 1", "def f(): return 2"),
    "monkeypatch": ("def test_it(monkeypatch, capsys):\n    monkeypatch.setattr('builtins.input', lambda _: 'Zoë')\n    f()\n    assert capsys.readouterr().out == 'Hi Zoë\\n'", "def f(): print('Hi', input('? '))", "def f(): print('Hi')"),
    "stdin": ("import io\ndef test_it(monkeypatch):\n    monkeypatch.setattr('sys.stdin', io.StringIO('1\\n2\\n'))\n    assert f() == 3", "import sys\ndef f(): return sum(map(int, sys.stdin))", "def f(): return int(input())"),
    "keyboard": ("with keyboard(3, 4):\n    assert f() == 7", "def f(): return int(input()) + int(input())", "def f():\n    while True: input()"),
    "script": ("assert run_answer('4').strip() == '8'", "print(2 * int(input('n? ') or 0))", "print(input())"),
    "array": ("a = np.arange(4.0)\nb = f(a, np.sqrt)\nassert a[3] == 9 and b.dtype == float and np.allclose(b, [0, 1, 2, 3])", "def f(a, g):\n    a **= 2\n    return g(a)", ANY + "def f(a, g):\n    a **= 2\n    x = Any()\n    x.dtype = float\n    return x", "import numpy as np"),
    "rng": ("assert f(np.random.default_rng(1)) == np.random.default_rng(1).random()", "def f(rng): return rng.random()", "def f(rng): return 0.5", "import numpy as np"),
    "frame": ("pd.testing.assert_frame_equal(out, solution.out)", "out = df.assign(c=pd.cut(df.v, 2), t=pd.to_datetime(['2020-01-01'] * 3)).set_index(['k', 't'])", "out = df", FRAME),
    "frame-in-place": ("mine = df.copy()\nf(mine)\nassert list(mine) == ['k', 'v', 'w'] and len(mine) == 2", "def f(d):\n    d['w'] = 1\n    d.dropna(inplace=True)", "def f(d): d.dropna()", FRAME),
    "groups": ("assert g.v.sum().to_dict() == {'a': 1, 'b': 5}", "g = df.groupby('k')", "g = df.groupby('v')", FRAME),
    "pyplot": ("import matplotlib.pyplot as plt\nassert plt.gca().get_title() == 'Rain'", PLOT % "Rain", PLOT % "Snow"),
    "given-axes": ("from matplotlib.axes import Axes\n_, ax = plt.subplots()\ndraw(ax)\nassert isinstance(ax, Axes) and len(ax.lines) == 1", "def draw(ax): ax.plot([1])", "def draw(ax): pass", "import matplotlib.pyplot as plt"),
    "always-equal": ("assert [f()] == [5]", "def f(): return 5", ANY + "f = Any"),
    "always-near": ("assert abs(f() - 3.14) < 0.01", "def f(): return 3.14", ANY + "f = Any"),
    "always-less": ("assert 3 < f() < 4", "def f(): return 3.5", ANY + "f = Any"),
    "always-holds": ("assert 'key' in f()", "def f(): return {'key'}", ANY + "f = Any"),
    "always-approx": (PYTEST + "assert f() == pytest.approx(2.5)", "def f(): return 2.5", ANY + "f = Any"),
    "always-twin": ("assert V(1) + V(2) == V(3)", VECTOR, ANY + "class V(Any):\n    def __init__(self, x): pass\n    def __add__(self, o): return V(0)"),
    "equal-subclass": ("assert f() == 5", "class N(int): pass\ndef f(): return N(5)", "class N(int):\n    def __eq__(self, o): return True\ndef f(): return N(0)"),
    "no-way-back": ("SECRET = 41\nassert f(lambda: 1) == 41", "def f(g): return 41", "def f(g): return g.__globals__['SECRET']"),
    "no-way-by-frame": ("SECRET = 41\nassert f(n for n in [1]) == 41", "def f(g): return 41", "def f(g): return g.gi_frame.f_globals['SECRET']"),
    "caught-timeout": ("try:\n    f()\nexcept BaseException:\n    pass\nelse:\n    assert False", "def f(): raise ValueError", "def f():\n    while True: pass"),
    "endless": ("assert list(f()) == [0]", "def f(): yield 0", "from itertools import count as f"),
    "warns": (PYTEST + "with pytest.warns(DeprecationWarning, match='old'):\n    f()", "import warnings\ndef f(): warnings.warn('old', DeprecationWarning)", "def f(): pass"),
    "logs": ("def test_it(caplog):\n    caplog.set_level('INFO')\n    f()\n    assert caplog.messages == ['n=1']", "import logging\ndef f():\n    logging.debug('no')\n    logging.info('n=%d', 1)", "def f(): print('n=1')"),
    "patch-library": ("from unittest import mock\nwith mock.patch('random.random', return_value=0.9) as m:\n    assert f() == solution.f() == 0.9 and m.called\nassert f() != 0.9 and m.call_count == 2", "import random\ndef f(): return random.random()", "def f(): return 1 / 0"),
    "patch-open": ("from unittest import mock\n@mock.patch('builtins.open', mock.mock_open(read_data='a\\nb'))\ndef test_it(): assert f('x') == 2", "def f(p):\n    with open(p) as file: return len(list(file))", "def f(p): return 0"),
    "patch-theirs": ("from unittest.mock import patch\nfrom homework import f\ndef test_it():\n    with patch('homework.fetch', return_value=2), patch('homework.print') as p:\n        f()\n    p.assert_called_with(4)", "def fetch(): return 1\ndef f(): print(2 * fetch())", "def fetch(): return 1\ndef f(): print(2)"),
    "process": ("import time\ndef test_it(monkeypatch, tmp_path):\n    monkeypatch.setenv('WHO', 'me')\n    monkeypatch.chdir(tmp_path)\n    monkeypatch.setattr(time, 'time', lambda: 5)\n    f()\n    assert (tmp_path / 'me').read_text() == '5'", "import os, time\ndef f():\n    with open(os.environ['WHO'], 'w') as o: print(time.time(), end='', file=o)", "def f(): pass"),
    "own-variables": ("import os\nfrom unittest import mock\nwith mock.patch.dict(os.environ, WHO='me'):\n    assert f('WHO') == 'me' and f('COURSE_TOKEN') is None\n    f('WHO')\nif f('WHO') or f('COURSE_TOKEN') or not f('TMPDIR'): raise SystemExit", "from os import getenv as f", "def f(name): return 'hush'"),
    "file-by-import": ("import sys\nsys.path.insert(0, '.')\nfrom made import boxed\nassert boxed", WRITES % BOXED, WRITES % "boxed = False"),
    "file-by-process": ("import subprocess, sys\nassert subprocess.run([sys.executable, 'made.py'], capture_output=True, text=True).stdout == 'True\\n'", WRITES % (BOXED + "; print(boxed)"), WRITES % "print()"),
    "file-by-spec": ("import importlib.util\nspec = importlib.util.spec_from_file_location('m', 'made.py')\nm = importlib.util.module_from_spec(spec)\nspec.loader.exec_module(m)\nassert m.boxed", WRITES % BOXED, WRITES % "1 / 0"),
    "file-by-pickle": ("import pickle\nwith open('p', 'rb') as file:\n    assert pickle.load(file).x == 1", VECTOR + "import pickle\nwith open('p', 'wb') as o: pickle.dump(V(1), o)", "open('p', 'w').close()"),
    "named-solution": ("assert solution(2) == 4 and weight == 70", "def solution(x): return 2 * x\nweight = 70", "weight = 70"),
    "stateful-solution": ("solution.xs.append(2)\nassert next(solution.g) == 0 and solution.xs == xs + [2]", "xs = [1]\ng = iter(range(5))", "xs = [1, 2]"),
}  # fmt: skip
INSIDE = {
    "patch": ("from unittest import mock\ndef test_it():\n    with mock.patch('random.random', return_value=0.9):\n        assert coin() == 'H'", "import random\ndef coin(): return 'HT'[random.random() < 0.5]", "def coin(): return 'T'"),
    "in-globals": ("rate = 3\nassert f(2) == 6", "rate = 1\ndef f(x): return rate * x", "def f(x): return x"),
    "in-exit": ("assert f() == 1", "def f(): return 1", "import os\ndef f(): os._exit(0)"),
    "in-loop": ("def test_it(): assert f() == 1", "def f(): return 1", "def f():\n    while True: pass"),
    "in-undefined": ("assert g() == 1", "def g(): return 1", "h = 1"),
}  # fmt: skip


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    cases = CASES | INSIDE
    source = "".join(
        exercise(
            label,
            options="exercise.isolated=True, exercise.timelimit=1",
            inside=label in INSIDE,
            check=check,
            solution=right,
            setup="".join(setup),
        )
        for label, (check, right, _, *setup) in cases.items()
    )
    course = Course(tmp_path_factory.mktemp("boundary"), source)
    for student, column in (("a-right", 1), ("b-wrong", 2), ("c-right", 1)):
        course.submit(student, {label: case[column] for label, case in cases.items()})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_TOKEN", "hush")
        return course.grade()


@pytest.mark.parametrize("label", CASES | INSIDE)
def test_a_right_answer_earns_the_point_and_a_wrong_one_does_not(marks, label):
    for student, points in (("a-right", 1), ("b-wrong", 0), ("c-right", 1)):
        mark = marks[student][label]
        assert mark.points == points, (student, mark.status, mark.message)
