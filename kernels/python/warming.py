"""Runs the paths that every kernel takes once in the template, so that no fork pays for a first use."""

import sys

from ..wire import kinds
from .shell import Shell

_CELLS = ("def f(x):\n    return [x]\nf(1)", "1 / 0", "x = (")
_LIBRARY_CELLS = {
    "pandas": """
import pandas as pd
frame = pd.DataFrame({"k": list("aab"), "v": [1, 2.5, 3]})
frame.groupby("k").v.mean(), frame.sort_values("v").describe(), frame.nlargest(1, "v")
frame""",
    "matplotlib.pyplot": """
import matplotlib.pyplot as plt
figure, axes = plt.subplots()
axes.bar(["a", "b"], [1, 2], label="bar"), axes.plot([0, 1])
axes.set(title="t", ylabel="y"), axes.legend()""",
}


def warm_up(shell: Shell) -> None:
    shell.publish = lambda kind, content: None
    clean = dict(shell.user_ns)
    for cell in (*_CELLS, *(cell for name, cell in _LIBRARY_CELLS.items() if name in sys.modules)):
        shell.execute(cell)
    shell.execute("pass")
    for library in sys.modules.keys() & {"numpy", "pandas"}:
        kinds.load(library)
    if testing := sys.modules.get(f"{__package__}.suite.testing"):
        testing.configured()
    shell.user_ns.clear()
    shell.user_ns.update(clean)
    shell.displayhook._ = shell.displayhook.__ = shell.displayhook.___ = ""
    clean["_oh"].clear()
    shell.execution_count = 1
