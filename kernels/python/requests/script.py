"""Sets the scene for running a program of its own. Only a fork is ever asked to."""

import os
import sys
from typing import Any


def answer(conversation: Any, folder: str, path: str) -> None:
    """With a `path`, the namespace is emptied, as for a script run by that name."""
    if path:
        path = os.path.abspath(path)
        conversation.names.clear()
        conversation.names.update(__name__="__main__", __file__=path)
        sys.path.insert(0, os.path.dirname(path))
        sys.argv = [path]
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
