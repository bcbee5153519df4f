"""Measures the least CPU time that one call takes. A busy machine can only add to a time."""

import copy
import gc
import os
import pickle
from collections.abc import Callable
from contextlib import redirect_stdout
from time import process_time
from typing import Any

_BATCH = 2e-4


def answer(conversation: Any, function: Any, arguments: tuple[Any, ...], seconds: float) -> float:
    collecting = gc.isenabled()
    gc.disable()
    try:
        with open(os.devnull, "w") as sink, redirect_stdout(sink):
            return _least(function, arguments, process_time() + seconds)
    finally:
        if collecting:
            gc.enable()


def _pickled(arguments: tuple[Any, ...]) -> bytes | None:
    try:
        return pickle.dumps(arguments)
    except (TypeError, AttributeError, pickle.PicklingError):
        return None


def _least(function: Any, arguments: tuple[Any, ...], end: float) -> float:
    packed = _pickled(arguments)
    fresh: Callable[[], Any] = (lambda: pickle.loads(packed)) if packed else lambda: copy.deepcopy(arguments)
    forget = getattr(function, "cache_clear", None)

    def timed(given: tuple[Any, ...], calls: int) -> float:
        if forget:
            forget()
        start = process_time()
        for _ in range(calls):
            function(*given)
        return max(process_time() - start, 1e-9) / calls

    given = fresh()
    before = _pickled(given)
    least = timed(given, 1)
    # Copying would push a large input out of the cache, and make a binary search look slow.
    reusable = before is not None and _pickled(given) == before
    while True:
        if least > _BATCH and process_time() > end:
            return least
        calls = max(1, int(_BATCH / least)) if reusable and not forget else 1
        least = min(least, timed(given if reusable else fresh(), calls))
        if process_time() > end:
            return least
