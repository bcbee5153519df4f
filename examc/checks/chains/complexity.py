"""Judges how a function's cost grows.

Cost is CPU time, as only time sees into built-ins. Three things make the verdict stable: each time is the
least of many, the two sizes compared lie 64 times apart, and a failure must outlast several measurements.
"""

import math
import re
from collections.abc import Callable
from typing import Any

from examc.checks.chains.agreement import arguments_from, call, function_named
from examc.checks.chains.chain import step
from examc.checks.chains.focus import Focus, Message, Side
from examc_kernels.python.suite.verdicts import AuthorFault
from examc_kernels.wire.handles import origin

_SMALLEST, _DOUBLINGS, _FEWEST_SIZES = 8, 6, 3
_GLANCE, _STUDY, _SLOW = 0.001, 0.02, 0.05
_RETRIES = 3
_NAMED = {"constant": "1", "logarithmic": "logn", "linear": "n", "linearithmic": "nlogn", "quadratic": "n^2"}
_BOUND = re.compile(r"1|(n(?:\^(\d))?)?(logn)?")


def _bound(text: str) -> Callable[[int], float]:
    squeezed = re.sub(
        r"^o\(|[\s()*·]", "", str(text).lower().replace("**", "^").replace("²", "^2").replace("³", "^3")
    )
    if not squeezed or not (found := _BOUND.fullmatch((_NAMED | {"cubic": "n^3"}).get(squeezed, squeezed))):
        raise AuthorFault(f'`at_most` is "1", "log n", "n", "n log n", "n^2" or the like, not {text!r}.')
    power, logarithm = int(found[2] or 1) if found[1] else 0, bool(found[3])
    return lambda n: float(n**power * (math.log2(n) if logarithm else 1))


def _bulk(value: Any) -> int:
    """About how many items a value holds."""
    if isinstance(value, str) or not hasattr(type(value), "__len__"):
        return 1
    first = next(iter(value.values() if isinstance(value, dict) else value), None)
    return int(getattr(value, "size", 0)) or len(value) * _bulk(first)


class _Raised(Exception):
    def __init__(self, size: int, error: BaseException) -> None:
        super().__init__(f"raised {type(error).__name__} on an input of size {size}: {error}")
        self.size = size


def _outgrows(
    side: Side, inputs: Callable[[int], Any], bound: Callable[[int], float], up_to: int, slow: float
) -> bool:
    function = side.kernel().lookup(side.expression)
    costs: dict[int, float] = {}

    def measure(size: int, arguments: tuple[Any, ...], seconds: float) -> None:
        try:
            cost = float(side.kernel().request("cost", function, arguments, seconds))
        except (Exception, SystemExit) as error:
            if not origin(error):
                raise
            raise _Raised(size, error) from None
        costs[size] = min(max(cost, 1e-9), costs.get(size, math.inf))

    made: dict[int, tuple[Any, ...]] = {}
    size = _SMALLEST
    while size <= up_to:
        made[size] = arguments_from(inputs, size)
        try:
            measure(size, made[size], _GLANCE)
        except _Raised as raised:
            # A right recursive answer meets the limit on depth long before the largest size.
            if "RecursionError" not in str(raised) or len(costs) < _FEWEST_SIZES:
                raise
            break
        if len(costs) >= _FEWEST_SIZES and (
            costs[size] > slow or max(map(_bulk, made[size]), default=0) >= up_to
        ):
            break
        size *= 2
    sizes = list(costs)[-_DOUBLINGS - 1 :]
    small, large = sizes[0], sizes[-1]
    # One more factor of n would add `large / small`. The line is drawn halfway there, on a logarithmic scale.
    allowed = bound(large) / bound(small) * math.sqrt(large / small)
    for attempt in range(_RETRIES + 1):
        measure(small, made[small], min(slow, _STUDY) / 2)
        if costs[large] / costs[small] <= allowed:
            return False
        if attempt < _RETRIES:
            measure(large, made[large], min(slow, _STUDY))
    return True


@step
def has_complexity(
    focus: Focus,
    name: str,
    at_most: str,
    inputs: Callable[[int], Any],
    up_to: int = 65_536,
    incorrect_msg: Message = None,
) -> None:
    bound = _bound(at_most)
    if up_to < (least := _SMALLEST << _FEWEST_SIZES):
        raise AuthorFault(f"`up_to` must be at least {least}, or no growth can be seen.")
    focus = function_named(focus, name)
    slow = min(_SLOW, focus.context.attempt.exercise.options.timelimit / 60)
    try:
        outgrown = _outgrows(focus.student, inputs, bound, up_to, slow)
    except _Raised as raised:
        if focus.solution and call(focus.solution, arguments_from(inputs, raised.size)).error:
            raise AuthorFault(f"The solution too {raised}") from None
        focus.fail(f"It {raised}", hint="It raises an error.")
    if outgrown:
        if focus.solution and not focus.optional and _too_slow(focus.solution, inputs, bound, up_to, slow):
            raise AuthorFault(f"The solution's own cost grows faster than {at_most}.")
        # The times are left out, so that a regrade gives the same words.
        said, hint = f"Its running time grows faster than {at_most}.", "Its running time grows too fast."
        focus.fail(said, incorrect_msg, hint, append=None)


def _too_slow(side: Side, *settings: Any) -> bool:
    try:
        return _outgrows(side, *settings)
    except _Raised as raised:
        raise AuthorFault(f"The solution {raised}") from None
