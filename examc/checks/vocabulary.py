"""The words that a check can use without importing them."""

import builtins
import contextlib
import io
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

from examc.checks.attempt import Context
from examc_kernels.python.suite.plan import Plan

_COMMANDS = ("record", "record_measures")
_COSTLY = ("Ex", *_COMMANDS)


@contextlib.contextmanager
def keyboard(*lines: object) -> Iterator[None]:
    """Within this block, `input()` in the student's code returns these lines, and then raises EOFError."""
    typed, before = map(str, lines), builtins.input
    builtins.input = lambda prompt="": next(typed)
    try:
        yield
    finally:
        builtins.input = before


def vocabulary(context: Context, plan: Plan, defined: frozenset[str]) -> dict[str, Any]:
    """The words that this chunk uses as words. `defined` are the names that the exam's own code defines."""

    def run_answer(*lines: object) -> str:
        """Run the answer again with these lines typed in, and return what it prints."""
        with keyboard(*lines), contextlib.redirect_stdout(io.StringIO()) as printed:
            context.student.request("rerun", context.attempt.source)
        return printed.getvalue()

    def success_msg(message: str) -> None:
        context.praise = str(message)

    words: dict[str, Any] = {"keyboard": keyboard, "run_answer": run_answer, "success_msg": success_msg}
    words = {name: word for name, word in words.items() if name not in defined}
    if plan.uses.isdisjoint(_COSTLY):
        return words
    steps, commands = _chosen(plan, defined)
    if steps is not None:
        from examc.checks import chains

        words |= chains.starters(context, plan) | steps
    if commands:
        from examc.checks import records

        words |= {name: partial(getattr(records, name), context) for name in commands}
    return words


@lru_cache(maxsize=1024)
def _chosen(plan: Plan, defined: frozenset[str]) -> tuple[dict[str, Any] | None, list[str]]:
    from examc.checks import word_uses

    commands = [
        name for name in _COMMANDS if name in plan.uses and word_uses.is_command(plan.tree, name, defined)
    ]
    if not word_uses.starts_chains(plan.tree):
        return None, commands
    from examc.checks.chains import WORDS

    return {name: WORDS[name] for name in word_uses.chain_words(plan.tree, WORDS, defined)}, commands
