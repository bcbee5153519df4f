"""Drains an iterator in one go, up to a limit."""

from itertools import islice
from typing import Any


def answer(conversation: Any, iterable: Any, most: int) -> list[Any]:
    return list(islice(iterable, most))
