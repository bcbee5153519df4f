"""Text, output, errors, files, the logic steps, and which names are words."""

# ruff: noqa: C408

SCRIPT = "import os\nos.makedirs('app', exist_ok=True)\nopen('app/m.py', 'w').write({!r})"

CASES = {
    "code": dict(
        check=r"Ex().has_code(r'sum\(').has_code('[1]', pattern=False)",
        right=["v = '#' * sum([1])", "%pwd\nsum([1])"],
        wrong=["v = [1]  # sum(", "sum([2])", ("sum([1]", "can't be read")],
    ),
    "comment": dict(check=r"Ex().has_code(r'#\s*\w+')", right=["v = 1  # why"], wrong=["v = 1"]),
    "regex": dict(check="Ex().has_code('sum(')", faulty=[("sum([])", "regular expression")]),
    "printout": dict(
        solution="print(2 + 3)\nprint('cat')",
        check="Ex().has_printout(0).has_printout(1)",
        right=["print('A cat has', 5, end='.')", "print('cat', 10 / 2)"],
        wrong=[f"print({text!r})" for text in ("157 cat", "-5 cat", "5.5 cat", "0.5 cat", "5 cats")],
    ),
    "precode": dict(
        solution="x = 1\nprint(x)\nx = 2",
        check="Ex().has_printout(0, pre_code='x = 1')",
        right=["print(1)"],
        wrong=["print(2)"],
    ),
    "output": dict(
        check=r"Ex().has_output(r'a\d').has_output('5', pattern=False, no_output_msg='Five.')",
        right=["print('a1', 5)"],
        wrong=[("print('a1', 157)", "Five."), "'a1 5'"],
    ),
    "imports": dict(
        solution="from math import pi\nimport os.path as p",
        check="Ex().has_import('math.pi').has_import('os.path', same_as=True)",
        right=["from math import e, pi as π\nfrom os import path as p"],
        wrong=["import math\nimport os.path as p", ("from math import pi\nimport os.path", "as `p`")],
    ),
    "raising": dict(
        solution="v = 1",
        check="Ex().check_object('v')\nEx().has_no_error('No errors, please.')",
        right=["v = 2"],
        wrong=[("v = 1\n1 / 0", "No errors, please.")],
    ),
    "allowed": dict(
        solution="v = 1",
        check="Ex().allow_errors()\nEx().check_object('v').has_equal_value()\nsuccess_msg('Well done.')",
        right=[("v = 1\n1 / 0", "Well done.")],
        wrong=["v = 2", "v = 1)"],
    ),
    "chosen": dict(
        check="Ex().has_chosen(2, ['No.', 'Yes.'])",
        right=[("selected_option = 2", "Yes.")],
        wrong=[("selected_option = 1", "No."), "selected_option = 0", "selected_option = [2]", "x = 2"],
    ),
    "command": dict(
        check="Ex().has_command('ls +-l', 'List.').has_command('a.b', 'Fixed.', fixed=True, commands=['a.b'])",
        right=["files = !ls  -l"],
        wrong=[("!ls # ls -l", "List."), "'ls -l'"],
    ),
    "files": dict(
        check="Ex().has_dir('app').check_file('app/m.py', is_dir_msg='Not a folder.', solution_code='n = 2\\nprint(n)')"
        ".has_code('n =').run().has_printout(0).check_object('n').has_equal_value()",
        right=[SCRIPT.format("n = 1 + 1\nif __name__ == '__main__':\n    print(n)")],
        wrong=[
            SCRIPT.format("n = 3\nprint(2)"),
            "k = 2\n" + SCRIPT.format("n = k\nprint(n)"),
            (SCRIPT.format("n = ("), "can't be read"),
            ("import os\nos.makedirs('app/m.py')", "Not a folder."),
            ("import os\nos.mkdir('app')", "missing"),
        ],
    ),
    "large": dict(
        setup="open('big', 'wb').write(bytes(9 << 20))",
        solution="n = len(open('big').read())",
        check="Ex().has_equal_value(name='n', pre_code='open(\"new\", \"x\")')\n"
        "import os\nassert not os.path.exists('new')",
        right=["import os\nn = os.path.getsize('big')"],
    ),
    "folder": dict(
        check="Ex().check_file('m.py').run('in', run_solution=False).has_output('^in$')",
        right=["open('m.py', 'w').write('import pathlib\\nprint(pathlib.Path.cwd().name)')"],
        wrong=["open('m.py', 'w').write('print(1)')"],
    ),
    "logic": dict(
        solution="v = 4",
        check="value = F().check_object('v').has_equal_value()\n"
        "Ex() >> check_correct(value, multi([has_code('2', not_typed_msg='Start from 2.')], None))\n"
        "Ex().check_not(check_function('pow'), lambda chain: chain.has_code('eval'), msg='By hand.')",
        right=["v = 4", "v = 2 * 2"],
        wrong=[
            ("v = 3", "Start from 2."),
            ("v = 2", "`4` was expected"),
            ("if 1: v = pow(2, 2)", "By hand."),
        ],
    ),
    "diagnosing": dict(
        check="Ex(force_diagnose=True).check_correct(has_code('v'), fail('Always.'))",
        wrong=[("v = 1", "Always.")],
    ),
    "debug": dict(
        check="Ex()._debug('Here.', on_error=True).has_code('v')",
        right=["v = 1"],
        faulty=[("w = 1", "Here.")],
    ),
    "stored": dict(
        solution="for x in [1]:\n    print(x)",
        check="loop = Ex().check_for_loop()\nbody = loop.check_body()\nfor x in (2, 3):\n"
        "    body.set_context(x).has_equal_output()",
        right=["for y in []:\n    print(y)"],
        wrong=["for y in []:\n    print(2)"],
    ),
    "theirs": dict(
        check="assert run(2) == 4 and param == 1\nrecord(5)\nassert fail == [5]\nEx().has_code('def')",
        right=["fail, param = [], 1\nrecord = fail.append\ndef run(x): return 2 * x"],
    ),
    "ours": dict(
        solution="for record in [1]:\n    F = fail = record",
        check="record(n=1)\nEx().check_or(F().has_code('for'), fail('Loop.'))",
        right=["for record in [1]:\n    F = fail = record"],
        wrong=["F = 1"],
    ),
}


def test_verdicts(mistakes):
    assert not mistakes


def test_allowing_errors_earns_nothing(marks):
    assert marks["allowed"][1].points == 0


def test_a_word_outlasts_a_variable_of_its_name(marks):
    assert marks["ours"][0].records == {"n": 1}
