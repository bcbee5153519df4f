"""Lets a stock ipykernel answer checks, through cells that the grader runs in it."""

import base64
import subprocess
import sys
from functools import cache
from typing import Any

from IPython.core.getipython import get_ipython

from . import surroundings
from .agent import Agent
from .frames import ASKING, REPLY_MIME


def _ask(message: bytes) -> bytes:
    shell: Any = get_ipython()
    return str(shell.kernel.raw_input(ASKING + message.decode())).encode()


def _relay(command: str) -> int:
    """ipykernel's own `!` needs a terminal, which the sandbox doesn't grant."""
    done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    print(done.stdout.decode(errors="replace"), end="")
    return done.returncode


@cache
def _agent() -> Agent:
    return Agent(get_ipython(), _ask, lambda _: None)


def start() -> None:
    shell: Any = get_ipython()
    shell.system = lambda command: surroundings.run_command(shell, command, _relay)
    shell.enable_matplotlib = lambda gui=None: (None, "inline")
    surroundings.adapt(shell)
    surroundings.seed()
    shell.events.register("pre_run_cell", lambda _: _agent().forget())
    for event, action in (("pre_run_cell", "start_cell"), ("post_run_cell", "show")):
        shell.events.register(event, lambda _, action=action: _tell_plots(action))


def _tell_plots(action: str) -> None:
    if plots := sys.modules.get(f"{__package__}.plots"):
        getattr(plots, action)()


def answer(request: str) -> None:
    shell: Any = get_ipython()
    shell.display_pub.publish({REPLY_MIME: _agent().answer(base64.b64decode(request)).decode()})
