"""Chooses the libraries that a template imports, so that no student's time limit pays for them."""

import re
from collections.abc import Iterable

from examc.model.exam import Exam, Exercise, Given

_IMPORT = re.compile(
    r"^[ \t]*(?:import[ \t]+([\w., \t]+)|from[ \t]+([\w.]+)[ \t]+import[ \t]+\(?[ \t]*(\w+)?)", re.M
)
# Slow to import, and known to survive a fork. No other is imported outside the sandbox for a student.
_SLOW = (
    "numpy", "pandas", "matplotlib", "scipy", "sklearn", "seaborn", "statsmodels", "sympy", "networkx", "PIL",
    "plotly", "altair", "nltk", "datascience", "skimage", "pytest", "ipywidgets",
)  # fmt: skip
_ENTRY_POINTS = {
    "matplotlib": "matplotlib.pyplot", "scipy": "scipy.stats", "sklearn": "sklearn.linear_model",
    "statsmodels": "statsmodels.api", "numpy": "numpy.random", "PIL": "PIL.Image",
}  # fmt: skip
_REQUESTS = "examc_kernels.python.requests"
_INSIDE, _PYTEST = f"{_REQUESTS}.inside", "examc_kernels.python.suite.testing"
_HAS_TESTS = re.compile(r"def test|class \w*Test")
_DRAWS_WITH_PANDAS = re.compile(r"\.(?:plot|hist|boxplot)\b")


def _imports(source: str) -> Iterable[str]:
    for modules, package, first in _IMPORT.findall(source):
        yield from (module.split()[0] for module in modules.split(",") if module.strip())
        yield from (package, f"{package}.{first}") if package else ()


def for_exam(exam: Exam) -> frozenset[str]:
    sources = [part.chunk.source for part in exam.parts if isinstance(part, Given)]
    sources += [provider.source for provider in exam.providers]
    for part in exam.parts:
        if isinstance(part, Exercise):
            inside = part.check if part.check and part.check.inside else None
            sources += [chunk.source for chunk in (part.setup, part.starter, part.solution, inside) if chunk]
    text = "\n".join(sources)
    # A solution's sub-module, left in sys.modules, gives away no more than a name.
    wanted = {name for name in _imports(text) if name.partition(".")[0] in _SLOW and "._" not in name}
    for check in (e.check.source for e in exam.exercises if e.check and e.check.inside):
        wanted |= {_INSIDE, _PYTEST} if _HAS_TESTS.search(check) else {_INSIDE}
    if any(e.check and "Ex(" in e.check.source for e in exam.exercises):
        wanted |= {f"{_REQUESTS}.{name}" for name in ("aside", "fragment", "signature", "cost")}
    return for_answers(
        text, frozenset(wanted | ({"numpy.random"} if wanted & {"numpy", "pandas"} else set()))
    )


def for_answers(source: str, loaded: frozenset[str]) -> frozenset[str]:
    """Coarse on purpose, so that most of a class shares one template."""
    libraries = {name.partition(".")[0] for name in _imports(source)} if "import" in source else set()
    if ("pandas" in libraries or "pandas" in loaded) and _DRAWS_WITH_PANDAS.search(source):
        libraries.add("matplotlib")
    present = {name.partition(".")[0] for name in loaded} - {"matplotlib"}
    return loaded | {_ENTRY_POINTS.get(name, name) for name in libraries.intersection(_SLOW) - present}
