"""Strings steps together. A step is a function of a focus that fails, or gives the next focus or None."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar

from examc.checks.chains.focus import Focus
from examc_kernels.python.suite.verdicts import AuthorFault

Step = Callable[..., Focus | None]
S = TypeVar("S", bound=Step)
STEPS: dict[str, Step] = {}
_signature = cache(inspect.signature)


def step(function: S) -> S:
    """Make a function a word of the vocabulary."""
    STEPS[function.__name__] = function
    return function


class Chain:
    """With a focus, each step runs as it is added. Without, the steps wait to be handed one."""

    def __init__(self, focus: Focus | None = None, waiting: tuple[Callable[[Focus], Any], ...] = ()) -> None:
        self._focus, self._waiting = focus, waiting

    def __getattr__(self, name: str) -> Callable[..., "Chain"]:
        if name.startswith("__"):
            raise AttributeError(name)
        if name not in STEPS:
            near = "".join(f" Did you mean `{match}`?" for match in get_close_matches(name, STEPS, 1))
            raise AuthorFault(f"A chain has no step called `{name}`.{near}")

        def add(*args: Any, **kwargs: Any) -> Chain:
            try:
                _signature(STEPS[name]).bind(None, *args, **kwargs)
            except TypeError as error:
                raise AuthorFault(f"`{name}` is called wrongly: {error}.") from None
            if inspect.getfullargspec(STEPS[name]).varargs == "tests":
                args = tuple(_flattened(args))  # A generator would be spent after one use of the chain.
            return self >> Chain(None, (lambda focus: STEPS[name](focus, *args, **kwargs),))

        return add

    def __rshift__(self, other: "Chain") -> "Chain":
        if self._focus:
            return Chain(follow(other, self._focus))
        return Chain(None, (*self._waiting, lambda focus: follow(other, focus)))


def _flattened(tests: Iterable[Any]) -> Iterator[Any]:
    for test in tests:
        if isinstance(test, list | tuple | Iterator):
            yield from _flattened(test)
        elif test is not None:
            yield test


def follow(test: Any, focus: Focus) -> Focus:
    """Run a waiting chain, a list of them, or an author's function that takes a started one."""
    if isinstance(test, list | tuple):
        for each in _flattened(test):
            follow(each, focus)
    elif isinstance(test, Chain) and not test._focus:
        for waiting in test._waiting:
            focus = waiting(focus) or focus
    elif isinstance(test, Chain):
        if focus.optional:  # It has run and passed already, but had it failed, it would have ended the check.
            raise AuthorFault("A chain inside another starts with `F()` or with a step, not with `Ex()`.")
    elif not callable(test) or not isinstance(result := test(Chain(focus)), Chain | None):
        raise AuthorFault(f"A {type(test).__name__} stands where a chain should.")
    elif result and not result._focus:
        follow(result, focus)
    return focus
