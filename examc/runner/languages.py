"""What the grader must know of a language to put requests to its stock kernel."""

from typing import NamedTuple


class Adapter(NamedTuple):
    """`start` is run once. `answer` is a cell in which %s stands for a request in base64."""

    start: str
    answer: str


_PYTHON = "__import__('importlib').import_module('examc_kernels.python.stock')"
ADAPTERS = {"python": Adapter(f"{_PYTHON}.start()", f"{_PYTHON}.answer('%s')")}
