"""Random tests, growth, rules about the code, records and result handlers."""

# ruff: noqa: C408

LISTS = "lambda rng: [[rng.randint(0, 99) for _ in range(rng.randint(1, 20))]]"
UNIQUE = "def f(xs):\n    seen = {}\n    for x in xs:\n        if x not in seen:\n            seen.{}(x)\n    return len(seen)"
HANDLER = "assert v > 0\nassert v > 1\ndef result_handler(results, failures, count, suite):\n    return {}"

CASES = {
    "agrees": dict(
        solution="def f(xs):\n    return max(xs)",
        check=f"Ex().agrees_with_solution('f', inputs={LISTS})",
        right=["def f(xs):\n    xs.sort()\n    return xs.pop()"],
        wrong=[
            ("def f(xs):\n    return xs[0]", "`f([0, 1])` returned `0`, but `1` was expected."),
            ("def f(xs):\n    return xs[3]", "`f([0])` raised IndexError"),
            ("f = 3", "should be a function"),
        ],
    ),
    "inplace": dict(
        solution="def f(xs):\n    if len(xs) > 15:\n        raise ValueError\n    xs.sort()",
        check=f"Ex().agrees_with_solution('f', {LISTS}, trials=30, seed=1)",
        right=["def f(xs):\n    if xs[15:]:\n        raise ValueError('long')\n    xs[:] = sorted(xs)"],
        wrong=[
            ("def f(xs):\n    pass", "left its argument"),
            ("def f(xs):\n    xs.sort()", "should raise ValueError"),
        ],
    ),
    "invalid": dict(
        solution="def f(xs):\n    return xs[0]",
        check="Ex().agrees_with_solution('f', lambda rng: [[]])",
        faulty=[("f = len", "IndexError")],
    ),
    "linear": dict(
        solution=UNIQUE.format("set()", "add"),
        check="Ex().has_complexity('f', at_most='O(n)', inputs=lambda n: [list(range(n))])",
        right=["def f(xs):\n    return len(set(xs))"],
        wrong=[
            (UNIQUE.format("[]", "append"), "faster than O(n)"),
            ("def f(xs):\n    return xs[99]", "IndexError"),
        ],
    ),
    "unbounded": dict(
        check="Ex().has_complexity('f', 'fast', lambda n: [n])", faulty=[("f = abs", "at_most")]
    ),
    "forbids": dict(
        check="Ex().forbids('sorted', 'sort', 'while', 'heapq', 'recursion')",
        right=["sorted = [1]  # while\nprint(sorted, 'xs.sort()')", "def sort(x): return x\nsort(1)"],
        wrong=[
            "order = sorted\norder([])",
            "[].sort()",
            "while 0: pass",
            "from heapq import merge",
            "f = lambda: f()",
        ],
    ),
    "requires": dict(
        check="Ex().check_function_def('f').requires('recursion', 'len', msg='Use {{name}}.')",
        right=["def g(x): return f(x[1:])\ndef f(x): return len(x) and g(x)"],
        wrong=[("def f(x): return len(x)", "Use recursion."), ("len('')\ndef f(x): return f(x)", "Use len.")],
    ),
    "methods": dict(
        check="Ex().requires('recursion').forbids('recursion')",
        right=["class T:\n    def size(self):\n        return self.left.size()"],
        wrong=["class T:\n    def size(self):\n        return self.size()"],
    ),
    "template": dict(
        check="Ex().matches_template('def f(___):\\n    ...\\n    for ___ in ___:\\n        ...\\n    return ___')",
        right=[
            "import os\ndef f(xs: list):\n    'Sum.'\n    t = 0\n    for x in xs:\n        t += x\n    return t"
        ],
        wrong=["def f(xs):\n    return sum(xs)"],
    ),
    "measured": dict(
        check="record_measures()\nrecord('v', 'absent', 'table', half=v / 2)\n"
        "Ex().has_measure('loop_depth', at_most=1).has_measure('lints:E711', at_most=0)",
        right=["v, table = 3, [1]\ndef f(p='/Users/me/a.csv'):\n    return [abs(x) for x in p]"],
        wrong=["v = 1\n[x for x in [] for y in x]", "%pwd\nv = 1\nv == None  # noqa"],
    ),
    "handled": dict(
        options=", exercise.points=4",
        check=HANDLER.format("4 - 3 * failures, f'{suite}: {failures} of {count}, {results[0][\"passed\"]}'"),
        right=["v = 2"],
        wrong=[("v = 1", "handled: 1 of 2, True")],
        faulty=[("v = 0", "gave -2")],
    ),
    "raising": dict(check=HANDLER.format("1 / 0"), faulty=[("v = 2", "ZeroDivisionError")]),
    "gathering": dict(check="record('v')", wrong=["v = 'text'"]),
}


def test_verdicts(mistakes):
    assert not mistakes


def test_a_hint_holds_no_input(marks):
    assert marks["agrees"][1].hint == "It gives the wrong result for some inputs."


def test_what_is_forbidden_is_pointed_at(marks):
    assert marks["forbids"][2].checks[0].lines == (1, 1)


def test_records_and_measures(marks):
    mark = marks["measured"][0]
    measures = {"lines": 3, "functions": 1, "calls": 1, "loop_depth": 1, "absolute_paths": 1, "lints": 0}
    assert mark.records == measures | {"v": 3, "absent": None, "table": None, "half": 1.5}
    assert mark.flags == ("measured: the answer uses the absolute path /Users/me/a.csv",)


def test_a_handler_sets_the_points_and_its_computed_comment_is_no_hint(marks):
    assert (marks["handled"][1].points, marks["handled"][1].hint) == (1, "")


def test_a_check_that_only_records_leaves_the_mark_to_a_person(marks):
    mark = marks["gathering"][0]
    assert (mark.status, mark.points, mark.records) == ("manual", None, {"v": "text"})
