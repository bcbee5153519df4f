"""Calls, compound statements, and the variables that they bind."""

# ruff: noqa: C408

ROUND = "Ex().check_function('round').check_args('number').has_equal_value()"
SAFE = "def f(s):\n    try:\n        return int(s)\n    except:\n        return 0"

CASES = {
    "calls": dict(
        setup="x = 2.6",
        solution="v = round(x)",
        check=ROUND,
        right=[
            "v = (round(x), 1)",
            "v: int = 0 or round(number=2.6)",
            "%time v = round(x)",
            "!true\nround(x)",
        ],
        wrong=["v = round(3)", "v = 3  # round(x)", "def never():\n    round(x)"],
    ),
    "deep": dict(
        solution="for x in [1.5]:\n    round(x)",
        check=ROUND,
        right=["if 1:\n    round(1.5)"],
        wrong=["x = 1"],
    ),
    "aliases": dict(
        setup="import math as m",
        solution="m.log(8, 2)",
        check="Ex().check_function('math.log').check_args('base').has_equal_value()",
        right=["from math import *\nlog(4, 2)", "from math import log as ln\nln(8, 1 + 1)"],
        wrong=["m.log(8)", "log = max\nlog(8, 2)"],
    ),
    "chained": dict(
        setup="d = {'a': ' x '}",
        solution="d['a'].strip().center(5)\nprint(1)\nprint(2, 3, end='')",
        check="Ex().check_function('d.strip.center').check_args('width').has_equal_value()\n"
        "Ex().check_function('print', 1).multi(check_args(k).has_equal_value() for k in ('value', 1, 'end'))",
        right=["d['a'].strip().center(2 + 3)\nprint()\nprint(2, 3, sep='', end='')"],
        wrong=[("d['a'].strip().center(5)\nprint(2, 3, end='')", "second call of `print` is missing")],
    ),
    "variadic": dict(
        setup="def f(a, *rest, **more): pass",
        solution="f(1, 2, 3, k=4)",
        check="Ex().check_function('f').multi(check_args(k).has_equal_value() for k in (['args', 1], ['kwargs', 'k']))",
        right=["f(0, 0, 3, j=0, k=4)"],
        wrong=["f(1, 2, k=4)", "f(1, 2, 3, k=5)"],
    ),
    "signature": dict(
        solution="max(1, 2)",
        check="sig = sig_from_params(param('a', param.POSITIONAL_ONLY), param('b', param.POSITIONAL_ONLY))\n"
        "Ex().check_function('max', signature=sig, params_not_matched_msg='Two.').check_args('b').has_equal_ast()",
        right=["max(0, 2)"],
        wrong=[("max([1, 2])", "Two.")],
    ),
    "skipped": dict(
        solution="sorted([1], reverse=True)",
        check="Ex().check_function('sorted', signature=sig_from_obj('sorted')).check_args(1).has_equal_value()",
        right=["sorted([2], key=None, reverse=True)"],
        wrong=["sorted([1])"],
    ),
    "returns": dict(
        solution=SAFE,
        check="Ex().check_function_def('f').check_body().multi(set_context(s).has_equal_value() for s in '7x')",
        right=["def f(t):\n    if t.isdigit():\n        return int(t)\n    return 0"],
        wrong=[("def f(t):\n    return 7", "With `t = 'x'`, it gives `7`, but `0` was expected.")],
    ),
    "yields": dict(
        solution="def f(n):\n    while True:\n        yield 2 * n",
        check="Ex().check_function_def('f').check_body().set_context(3).has_equal_value()",
        right=["def f(k):\n    yield k + k"],
        wrong=["def f(n):\n    yield n"],
    ),
    "errors": dict(
        solution="def f(x):\n    raise ValueError('no')",
        check="Ex().check_function_def('f').check_call('f(1)').has_equal_error()",
        right=["def f(y):\n    raise ValueError('n' + 'o')"],
        wrong=["def f(x):\n    raise TypeError('no')", "def f(x): pass", "import os\ndef f(x): os._exit(0)"],
    ),
    "hangs": dict(
        options=", exercise.timelimit=0.3",
        solution="def f(x):\n    return x",
        check="d = Ex().check_function_def('f')\n"
        + "".join(f"d.check_call('f({n})').has_equal_value()\n" for n in (1, 0)),
        wrong=[("def f(x):\n    while x: pass\n    return x", "ran for more than")],
    ),
    "parameters": dict(
        solution="def f(a, *rest, k: int = 2, **more): pass",
        check="Ex().check_function_def('f').multi(has_equal_part_len('args', 'Two.'), check_args('**kwargs'), "
        "check_args('*args').has_equal_name(), check_args(0).is_default(), "
        "check_args('k').has_equal_part('annotation', 'Annotate.').has_equal_value())",
        right=["def f(b, *rest, k: int = 1 + 1, **others): pass"],
        wrong=[
            ("def f(a, *rest, **more): pass", "Two."),
            ("def f(a=1, *rest, k: int = 2, **more): pass", "no default"),
            ("def f(a, *rest, k=2, **more): pass", "Annotate."),
            "def f(a, *rest, k: int, **more): pass",
        ],
    ),
    "method": dict(
        solution="class A(dict):\n    def g(self, x):\n        return x + 1",
        check="Ex().check_class_def('A').multi(check_bases(0).has_equal_ast(), "
        "check_body().check_function_def('g').check_call('f(A(), 1)').has_equal_value())",
        right=["class A(dict):\n    def g(me, y):\n        return 1 + y"],
        wrong=["class A(list):\n    def g(self, x):\n        return x + 1", "class A(dict): pass"],
    ),
    "lambda": dict(
        solution="sorted([1], key=lambda x: -x)",
        check="Ex().check_function('sorted').check_args('key').check_lambda_function().check_call('f(2)').has_equal_value()",
        right=["sorted([], key=lambda y: 0 - y)"],
        wrong=["sorted([1], key=lambda x: x)", "sorted([1], key=abs)"],
    ),
    "loops": dict(
        solution="for i, a in enumerate('xy'):\n    for j in [0]:\n        if j: continue\n        print(i, j)",
        check="Ex().check_for_loop().multi(has_context(), check_iter().has_equal_value(), "
        "check_body().set_context(i=4).check_for_loop().check_body().set_context(0).has_equal_output())",
        right=["for n, b in enumerate(['x', 'y']):\n    for m in [5]:\n        print(n, m)\n        break"],
        wrong=[
            "for i, a in enumerate('xy'):\n    for j in [0]:\n        print(j, i)",
            "for i, a in enumerate('xz'):\n    for j in [0]:\n        print(i, j)",
            ("for i in range(2): pass", "2 variables"),
        ],
    ),
    "while": dict(
        solution="n = 1\nwhile n < 5:\n    n *= 2\nelse:\n    print('end')",
        check="Ex().check_while().has_context().multi(check_orelse().has_equal_output(), "
        "check_body().has_equal_value(name='n', extra_env={'n': 3}), check_test().has_code('<'))",
        right=["n = 2\nwhile n < 5:\n    n += n\nelse:\n    print('end')"],
        wrong=[
            "n = 1\nwhile n < 5:\n    n += 2\nelse:\n    print('end')",
            ("n = 1\nwhile n < 5: n *= 2", "`else`"),
        ],
    ),
    "branches": dict(
        setup="t = 0",
        solution="if t < 0:\n    s = -1\nelif t > 0:\n    s = 1 if t < 9 else 2",
        check="Ex().check_if_else().check_orelse().check_if_else().check_body().check_if_exp()"
        ".multi(check_test().set_env(t=9).has_equal_value(), check_orelse().has_equal_value())",
        right=["if t < 0:\n    s = -1\nelse:\n    if t:\n        s = 1 if t <= 8 else 2"],
        wrong=["if t < 0:\n    s = -1\nelif t > 0:\n    s = 1 if t <= 9 else 2"],
    ),
    "comprehensions": dict(
        solution="g = (x for x in 'ab' if x < 'b')\nd = {k: v for k, v in []}",
        check="Ex().check_generator_exp().check_ifs(0).has_equal_value(context_vals=['b'])\n"
        "Ex().check_dict_comp().set_context(1, 2).multi(check_key().has_equal_value(), check_value().has_equal_value())",
        right=["n = list(c for c in 'ab' if c == 'a')\nprint({a: b for a, b in []})"],
        wrong=[
            "g = (x for x in 'ab' if x)\nd = {k: v for k, v in []}",
            "g = (x for x in 'a' if x < 'b')\nd = {v: k for k, v in []}",
        ],
    ),
    "try": dict(
        solution="try:\n    1 / 0\nexcept ZeroDivisionError as e:\n    print(e)\nfinally:\n    done = 1",
        check="Ex().check_try_except().multi(check_finalbody().has_equal_value(name='done', undefined_msg='Set it.'), "
        "check_handlers('ZeroDivisionError').set_context('oops').has_equal_output())",
        right=[
            "try:\n    pass\nexcept (OSError, ZeroDivisionError) as err:\n    print(err)\nfinally:\n    done = 1"
        ],
        wrong=[
            ("try:\n    pass\nfinally:\n    pass", "Set it."),
            "try:\n    pass\nexcept:\n    pass\nfinally:\n    done = 1",
        ],
    ),
    "with": dict(
        setup="open('a.txt', 'w').write('1\\n2\\n')",
        solution="with open('a.txt') as f:\n    v = f.readline()",
        check="Ex().check_with().multi(check_context(0).has_context(), "
        "check_body().with_context(has_equal_value(name='v')))",
        right=["with open('a.txt') as g:\n    v = next(g)"],
        wrong=["with open('a.txt') as f:\n    v = f.read()"],
    ),
    "override": dict(
        solution="for x in [1]:\n    print(x)",
        check="Ex().check_or(check_for_loop(), check_while(), "
        "override('[print(x) for x in [1]]').check_list_comp().check_body().has_equal_ast())",
        right=["while 0: pass", "[print(x) for x in [2]]"],
        wrong=[("[x for x in [1]]", "`for` loop is missing")],
    ),
    "ast": dict(
        solution="a = 1\nb = a + 2",
        check="Ex().has_equal_ast(exact=False)\nEx().has_equal_ast('Add.', code='a + 2')",
        right=["c = 0\na = (1)\nb = a+2 # so"],
        wrong=["a = 1\nb = 2 + a", "a = 1.0\nb = a + 2"],
    ),
    "path": dict(
        solution="x = 0\nfor n in [1]:\n    x += n",
        check="Ex().check_for_loop().check_body().set_context(4242).has_equal_value(name='x')\n"
        "Ex().check_for_loop(typestr='{{ordinal}} loop').disable_highlighting()"
        ".check_iter(expand_msg='See the {{part}}.').has_equal_ast()",
        wrong=["x = 0\n\nfor n in (1,):\n    x = 1\n    x = x"],
    ),
    "valueless": dict(
        solution="for n in [1]:\n    pass", check="Ex().has_equal_value()", faulty=[("n = 1", "with `name`")]
    ),
}


def test_verdicts(mistakes):
    assert not mistakes


def test_the_message_follows_the_path_and_points_at_the_lines(marks):
    body, iterable = marks["path"][0].checks
    assert body.message.startswith(
        "Check the body of the first `for` loop. With `n = 4242`, it leaves `x` as `1`"
    )
    assert (body.lines, body.hint) == (
        (4, 5),
        "Check the body of the first `for` loop. Its value isn't right.",
    )
    assert (iterable.lines, iterable.message) == (
        None,
        "Check the first loop. See the iterable. It should be `[1]`.",
    )


def test_a_fragment_that_hangs_costs_only_its_own_check(marks):
    assert [check.passed for check in marks["hangs"][0].checks] == [True, False, True]
