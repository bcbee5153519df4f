"""A kernel with no adapter."""

import os

import psutil
import pytest

from examc.model.exam import Exam
from examc.runner import Allowance, Launcher

CHECK = """set -e
mkdir -p scratch
[ "$(twice 2)" = 4 ]
out=$(twice 5)
test "$out" -eq 10 || exit 1
"""
CASES = {
    "right": ("twice() { echo $(($1 * 2)); }", CHECK, 1),
    "half": ("twice() { echo $(($1 * $1)); }", CHECK, 0.5),
    "exits": ("quit() { exit 0; }", "quit; [ 1 = 2 ]", 0),
    "early_turn": ("same() { echo 2; }", 'for n in 1 2; do\n\t[ "$(same $n)" = $n ]\ndone', 0),
    "status": ("refuse() { return 3; }", "refuse\n[ $? -eq 3 ]\nrefuse; [ $? -eq 3 ]", 1),
    "last_command": ("touch made", "cat <<END >list\n[ made\nEND\nls made", 1),
    "unreadable": ("true", "if true; then", None),
    "reads_exam": ("text=$(cat FOLDER/exam.md)", '[ -n "$text" ]', 0),
    "one_loops": ("twice() { while (($1 == 2)); do :; done; echo $(($1 * 2)); }", CHECK, 0.5),
    "output": ("echo hello", "assert 'hello' in run_answer()", 1, {"inside": False}),
    "chain": ("echo $((6 * 7))", "Ex().has_output('42')\nEx().has_code('echo')", 1, {"inside": False}),
    "comment": ("true # echo", "Ex().has_code('echo')", 0, {"inside": False}),
    "value": ("x=1", "assert x == 1", None, {"inside": False}),
    "loops": ("while :; do :; done", "true", 0),
}


@pytest.fixture(scope="module")
def results(bash_kernel, sit):
    return sit(
        "bash", {label: (a, check, *more) for label, (a, check, _, *more) in CASES.items()}, inside=True
    )


@pytest.mark.parametrize("label", CASES)
def test_points(results, label):
    assert results[label].points == CASES[label][2], results[label]


def test_a_loop_is_a_timeout(results):
    assert results["loops"].status == "timeout"


def test_an_unknown_kernel_must_say_ok(bash_kernel, sit):
    check = "[ $x = 1 ] && echo ok; true"
    cases = {"right": ("x=1", check), "silent": ("x=2", check), "mute": ("x=1", "[ $x = 1 ]")}
    statuses = [result.status for result in sit("unknown", cases, inside=True).values()]
    assert statuses == ["correct", "wrong", "check_error"]


def test_it_has_only_its_own_terminal_and_leaves_nothing_running(bash_kernel):
    master, theirs = os.openpty()
    with Launcher(Exam("", (), "bash", "bash"), {}) as launcher:
        kernel = launcher.start()
        cell = f"tty; echo hello >{os.ttyname(theirs)}; setsid nohup sleep 300 & echo pid $!"
        printed = kernel.run(cell, Allowance(5, 1 << 30)).printed
        left = psutil.Process(int(printed.split("pid")[-1]))
        greedy = kernel.run(
            "for n in $(seq 70); do exec {fd}<>/dev/ptmx; done; sleep 9", Allowance(5, 1 << 30)
        )
        kernel.close()
    assert "terminals" in greedy.stop.reason
    assert printed.startswith("/dev/pts/")
    assert f"{os.ttyname(theirs)}: Permission denied" in printed
    psutil.wait_procs([left], timeout=0.3)
    assert not left.is_running() or left.status() == psutil.STATUS_ZOMBIE
    os.close(master)
    os.close(theirs)
