"""Variables, and what counts as an equal value."""

# ruff: noqa: C408

V = "Ex().check_object('v').has_equal_value()"
NP, PD = "import numpy as np", "import pandas as pd"
POINT = "class P:\n    def __init__(self, x):\n        self.x = x\n"
LIAR = "class L:\n    def __eq__(self, other):\n        return True\nv = L()"


def value(solution, right, wrong, setup=""):
    return dict(setup=setup, solution=solution, check=V, right=right, wrong=wrong)


CASES = {
    "floats": value(
        "v = 0.1 + 0.2", ["v = 0.3"], ["v = 0.3001", "v = '0.3'", LIAR, ("w = 1", "isn't defined")]
    ),
    "whole": value("v = 10**12", ["v = 1e12"], ["v = 10**12 + 1", "v = 1e12 + 1"]),
    "noise": value("v = 0.1 + 0.2 - 0.3", ["v = 0"], ["v = 1e-9"]),
    "tiny": value("v = 6.6e-34", ["v = 66e-35"], ["v = 0.0", "v = 6.7e-34"]),
    "nan": value("v = [float('nan'), 1]", ["v = [1e999 - 1e999, 1.0]"], ["v = [0, 1]"]),
    "nested": value("v = {'a': [[1], 2]}", ["v = dict(a=[[1.0], 2])"], ["v = {'a': [(1,), 2]}", "v = {}"]),
    "array": value(
        "v = np.array([2, 2, 2])",
        ["v = np.ones(3) * 2", "v = [2, 2, 2]"],
        ["v = 2", ("v = np.array([[2, 2, 2]])", "shape"), "v = ['2'] * 3", "v = [[2], 2, 2]"],
        NP,
    ),
    "scalar": value(
        "v = 5", ["v = np.int8(5)", "v = np.array(5)"], ["v = np.array([])", "v = np.array([5])"], NP
    ),
    "frame": value(
        "v = pd.DataFrame({'a': [0.3, None]})",
        ["v = pd.DataFrame({'a': [0.1 + 0.2, None]})"],
        [("v = pd.DataFrame({'a': [0.3, None]}, [1, 2])", "index"), "v = pd.Series([0.3, None])", "v = 0.3"],
        PD,
    ),
    "instance": value("v = P(0.3)", ["v = P(0.1 + 0.2)"], ["v = P(1)", "v = 0.3", LIAR], POINT),
    "cycle": value("v = [1]\nv.append(v)", ["v = [1.0]\nv += [v]"], ["v = [2]\nv += [v]"]),
    "views": value("v = {'a': 1}.items()", ["v = dict(a=1).items()"], ["v = {'a': 2}.items()"]),
    "iterator": dict(
        solution="v = map(abs, [-1, 2])",
        check=f"{V}\n{V}\nassert list(v) == [1, 2]",
        right=["v = (x for x in (1, 2))"],
        wrong=[
            ("v = iter([1, 3])", "an iterator over [1, 3]"),
            "import itertools\nv = itertools.count()",
            "v = (1 / 0 for x in [1])",
        ],
    ),
    "type": dict(
        setup=POINT,
        solution="v = P(1)\nn = 2",
        check="Ex().check_object('v').is_instance(P)\nEx().check_object('n').is_instance((int, float), 'A number.')",
        right=["class Q(P): pass\nv = Q(3)\nn = 0.5"],
        wrong=[("v = 1\nn = 1", "`P`"), ("v = P(1)\nn = '2'", "A number.")],
    ),
    "keys": dict(
        solution="v = {'a': {'b': 1}}",
        check="Ex().check_object('v').check_keys('a').check_keys('b', missing_msg='No {{key}}.').has_equal_value()",
        right=["v = {'a': {'b': 1, 'c': 2}}"],
        wrong=["v = 3", ("import collections\nv = {'a': collections.defaultdict(lambda: 1)}", "No b.")],
    ),
    "df": dict(
        setup=PD,
        solution="v = pd.DataFrame({'a': [1]})",
        check="Ex().check_df('v', not_instance_msg='A frame.').check_keys('a').has_equal_value()",
        right=["v = pd.DataFrame({'b': [0], 'a': [1]})"],
        wrong=[("v = {'a': [1]}", "A frame."), "v = pd.DataFrame({'a': [1.0]})"],
    ),
    "converter": dict(
        setup=POINT,
        solution="v = [P(1.2)]",
        check=f"set_converter('__main__.P', lambda p: round(p.x))\n{V}",
        right=["v = [P(0.9)]"],
        wrong=["v = [P(2)]", "v = [P('a')]"],
    ),
    "func": dict(
        solution="v = [1, 2]",
        check="Ex().check_object('v').has_equal_value(func=lambda a, b: a.sort() or a == b)\nassert v[0] == 2",
        right=["v = [2, 1]"],
        wrong=["v = [2, 2]", "v = 1"],
    ),
    "several": dict(
        check="Ex().check_object('v').is_one_of(1.5, 'many')",
        right=["v = 3 / 2", "v = 'many'"],
        wrong=[("v = 2", "`1.5` or `'many'`"), LIAR],
    ),
    "expr": dict(
        solution="v = [1, 2]",
        check="Ex().check_object('v').has_equal_value(expr_code='len(__focus__) + k', extra_env={'k': 1}, "
        "error_msg='Broke.', incorrect_msg='{{stu_eval}} is not {{sol_eval}}.')",
        right=["v = 'ab'"],
        wrong=[("v = []", "1 is not 3."), ("v = 1", "Broke.")],
    ),
    "undisturbed": dict(
        setup="open('log.txt', 'w').write('a\\nb\\n')\nlog = open('log.txt')",
        solution="v = [1]",
        check='Ex().has_equal_value(pre_code=\'v.append(2); open("log.txt", "a").write(log.readline())\', '
        "expr_code='v', copy=False)\nassert v == [1]\nassert open('log.txt').read() == log.read() == 'a\\nb\\n'",
        right=["v = [1]"],
        wrong=["v = [2]"],
    ),
    "builtin": dict(solution="sum = 1", check="Ex().check_object('sum')", right=["sum = 0"], wrong=["s = 1"]),
    "function": dict(solution="def v(): pass", check=V, faulty=[("def v(): return 1", "`check_call`")]),
    "misspelt": dict(solution="v = 1", check="Ex().check_object('w')", faulty=[("w = 1", "solution lacks")]),
    "unknown": dict(solution="v = 1", check="Ex().check_objet('v')", faulty=[("v = 1", "`check_object`?")]),
    "argument": dict(
        solution="v = 1", check="Ex().check_object('v', 1, 2, 3, 4)", faulty=[("v = 1", "wrongly")]
    ),
    "modelless": dict(check=V, faulty=[("v = 1", "has none")]),
}


def test_verdicts(mistakes):
    assert not mistakes


def test_a_hint_holds_no_expected_value(marks):
    assert "0.3000" in marks["floats"][1].message
    assert marks["floats"][1].hint == "Check the variable `v`. Its value isn't right."
    assert marks["expr"][1].hint == "Its value isn't right."
    assert marks["df"][1].hint.endswith("A frame.")
