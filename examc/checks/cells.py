"""`inside=True` on a kernel with no adapter: the chunk runs as cells, and each must show that it passed."""

import contextlib
import io
import re
import secrets
import shutil
import subprocess
from functools import lru_cache

from examc.checks.attempt import Context
from examc.checks.referee import STOPS, Referee
from examc.model.exam import Chunk
from examc.runner import Stopped
from examc.runner.outputs import clean
from examc_kernels.python.suite.verdicts import PASSED, Check, Verdict

_TESTING = r"(\[|test |\(\(|grep |diff |cmp |false|assert)"
_TESTS = re.compile(rf"(?:^|[;&|{{!]|\b(?:do|then|else|if))\s*(?:{_TESTING}|exit\b)", re.M)
_PREPARES = re.compile(
    r"\s*(?:function\s|[\w:-]+\s*\(\)|\w+=(?:\$\(.*\)|\".*\"|'.*')\s*\Z|[^\n]*<<(?!<))", re.S
)
_EXITED = "Your code ended the shell in this check."
_IDLE = re.compile(r"\s*(?:#.*|set\s+-[\w\s-]*)?")


def run(chunk: Chunk, context: Context, referee: Referee) -> None:
    bash = "bash" in (chunk.language, context.attempt.paper.kernel)
    if bash:
        steps = _commands(chunk.source)
    elif re.search(r"\bok\b", chunk.source):
        steps = (Check("chunk", chunk.source, 1),)
    else:
        advice = "On this kernel, a check must end by printing a line that says `ok`."
        referee.verdicts[Check("chunk", chunk.source, 1)] = Verdict("author", advice)
        return
    for step in steps:
        if referee.begin(step):
            continue
        verdict = referee.end(step, _verdict(step, bash, context, referee))
        if verdict.kind in STOPS:
            context.attempt.session.close()  # The next check gets a new shell, with the answer run again.


def _verdict(step: Check, bash: bool, context: Context, referee: Referee) -> Verdict:
    """A kernel may report no error after a failed assertion or an `exit`, so silence never passes."""
    proof = secrets.token_hex(8) if bash else "ok"
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            context.student.request("rerun", _bash_cell(step, proof) if bash else step.name)
        except Stopped:
            return Verdict("crashed")
        except RuntimeError as error:
            return Verdict(
                "failed", f"`{step.name}` failed. {clean(printed.getvalue() or error, 500)}".strip()
            )
    lines = printed.getvalue().split()
    if lines[-1:] == [proof]:
        return PASSED
    if not step.counted:
        return Verdict("crashed", _EXITED, _EXITED)
    return Verdict("failed", f"`{step.name}` failed. {clean(printed.getvalue(), 500)}".strip())


def _bash_cell(step: Check, proof: str) -> str:
    """A test runs in a subshell, which any failing test within it ends. It sees the last command's `$?`."""
    # Typed into a terminal, a tab or a `!` would be edited and a long line cut short.
    data = step.name.encode()
    pieces = ("".join(f"\\x{byte:02x}" for byte in data[at : at + 200]) for at in range(0, len(data), 200))
    command = "(exit ${examc_status:-0}); eval " + "\\\n".join(f"$'{piece}'" for piece in pieces)
    say = f"builtin printf '\\n%s%s\\n' {proof[:8]} {proof[8:]}"
    if not step.counted:
        return f"{command}; examc_status=$?; {say}"
    trap = f"examc_test='^{_TESTING}'; trap '[[ $BASH_COMMAND =~ $examc_test ]] && exit 1' ERR"
    return f"( {trap}; {command}; (( $? )) || {say} )"


@lru_cache(maxsize=256)
def _commands(source: str) -> tuple[Check, ...]:
    """Each top-level command that tests something is a check. If none seems to, the last one is."""
    steps: list[Check] = []
    waiting: list[str] = []
    for number, line in enumerate(source.splitlines(), 1):
        if not waiting and _IDLE.fullmatch(line):
            continue
        waiting.append(line)
        text = "\n".join(waiting)
        if not line.endswith("\\") and _is_whole(text):
            counted = bool(_TESTS.search(text)) and not _PREPARES.match(text)
            steps.append(
                Check(f"test {number}" if counted else str(number), text, number + 1 - len(waiting), counted)
            )
            waiting = []
    if waiting:
        place = ("check", len(source.splitlines()) + 1 - len(waiting), 1, waiting[0])
        raise SyntaxError("bash can't read this command", place)
    if steps and not any(step.counted for step in steps):
        steps[-1] = steps[-1]._replace(key="last", counted=True)
    return tuple(steps)


def _is_whole(command: str) -> bool:
    """`-n` reads the author's command without running it."""
    reader = [shutil.which("bash") or "bash", "-n", "-O", "extglob"]
    return not subprocess.run(reader, input=command.encode(), capture_output=True, check=False).stderr
