"""Describes the function that an expression names."""

import inspect
from typing import Any


def answer(conversation: Any, expression: str) -> tuple[str, tuple[tuple[str, int], ...] | None]:
    """Its qualified name, and the name and kind of each parameter if Python knows them."""
    function = eval(expression, conversation.names)
    try:
        parameters = tuple((p.name, int(p.kind)) for p in inspect.signature(function).parameters.values())
    except ValueError:
        parameters = None
    return str(getattr(function, "__qualname__", "")), parameters
