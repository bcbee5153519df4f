"""Notes scalars about an answer, which become columns of the results."""

import math
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

from examc.checks.attempt import Context
from examc.checks.measures import MEASURES, measure
from examc.model.result import Scalar
from examc.runner.outputs import clean
from examc_kernels.wire.handles import is_handle


def _scalar(value: Any) -> Scalar:
    """Anything that wouldn't fit a cell of a spreadsheet leaves the cell empty."""
    if is_handle(value):
        return None
    if getattr(value, "shape", None) == ():
        value = value.item()
    if isinstance(value, bool | str):
        return value if isinstance(value, bool) else clean(value, 200)
    if isinstance(value, Integral) and abs(int(value)) < 1 << 63:
        return int(value)
    with suppress(OverflowError):
        return float(value) if isinstance(value, Real) and math.isfinite(value) else None
    return None


def record(context: Context, /, *variables: str, **values: Any) -> None:
    """Record the student's variables by name, and any other values by keyword."""
    for name in variables:
        context.records[str(name)] = None
        with suppress(NameError):
            context.records[str(name)] = _scalar(context.student.lookup(name))
    context.records.update({name: _scalar(value) for name, value in values.items()})


def record_measures(context: Context, /, *names: str) -> None:
    attempt = context.attempt
    language = attempt.paper.language
    for name in names or [name for name in MEASURES if name != "lints" or language == "python"]:
        context.records[name] = None
        with suppress(SyntaxError):
            context.records[name] = measure(name, language, attempt.source, attempt.earlier)
