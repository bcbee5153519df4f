"""What `import` gives a check: the grader's own module, or a handle to the student's."""

import ast
import sys
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from examc.checks.attempt import Context
from examc.checks.exam_names import bindings
from examc_kernels.python.suite.plan import Plan

# The figures are in the kernel. And the others would run a student's file, which belongs in the sandbox.
_IN_KERNEL = (
    "matplotlib.pyplot",
    "pylab",
    "seaborn",
    "subprocess",
    "runpy",
    "importlib",
    "pickle",
    "joblib",
    "dill",
)
_NOTEBOOK = ("__main__", "student", "solution")


class Imports:
    """`notebook` stands for the student's namespace, and `defined` are the names that the exam defines."""

    def __init__(self, context: Context, plan: Plan, defined: frozenset[str], notebook: ModuleType) -> None:
        self.starred: list[Any] = []
        self._context, self._plan, self._defined, self._notebook = context, plan, defined, notebook
        self._displaced: dict[str, ModuleType | None] = {}

    def offer(self, name: str, module: Any) -> Any:
        """Until `withdraw`, a patch's target such as "homework.fetch" finds this module."""
        self._displaced.setdefault(name, sys.modules.get(name))
        sys.modules[name] = module
        return module

    def withdraw(self) -> None:
        for name, before in self._displaced.items():
            sys.modules.pop(name) if before is None else sys.modules.update({name: before})

    def in_kernel(self, module: str, name: str = "") -> bool:
        """Whether a library's module, or `name` imported from it, is taken from the student's kernel."""
        python = self._context.attempt.paper.language == "python"
        return python and any(
            found in _IN_KERNEL for found in (module.partition(".")[0], module, f"{module}.{name}")
        )

    def is_students(self, module: str) -> bool:
        """A module that the grader lacks is the student's, if they or the exam define what it is for."""
        top = module.partition(".")[0]
        if top in _NOTEBOOK or top in self._displaced or self.in_kernel(module):
            return True
        if top in sys.modules or find_spec(top):
            return False
        attempt = self._context.attempt
        if top in attempt.modules or self._has_file(top):
            return True
        written = (bindings(cell, attempt.paper.language)[0] for cell in (*attempt.earlier, attempt.source))
        return not self._wanted_from(module).isdisjoint(self._defined.union(*written, "*"))

    def _has_file(self, top: str) -> bool:
        return any((self._context.folder / f"{top}{ending}").exists() for ending in (".py", ""))

    def _wanted_from(self, module: str) -> set[str]:
        aliases = {name for name, (source, _) in self._plan.imports.items() if source == module}
        wanted = set()
        for node in ast.walk(self._plan.tree):
            if isinstance(node, ast.ImportFrom) and node.module == module:
                wanted |= {alias.name for alias in node.names}
            elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in aliases:
                wanted.add(node.attr)
        return wanted

    def __call__(
        self, name: str, scope: Any = None, _: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        """Stands for `__import__`. C code calls it too, through the innermost frame, with an empty list."""
        student, top = self._context.student, name.partition(".")[0]
        library = fromlist != [] and self.in_kernel(name, fromlist[0] if fromlist else "")
        if not library:
            if fromlist == [] or not (level or self.is_students(name)):
                return __import__(name, scope, None, fromlist, level)
            if top in _NOTEBOOK or not self._has_file(top):
                return self.offer(top, self._notebook)
        module = student.request("import", name, tuple(fromlist or ()))
        if not library:
            self.offer(name, module)
        if fromlist == ("*",):  # Taken whole, it could replace the check's own `len` or `pytest`.
            self.starred.append(module)
            return self._notebook
        return module if fromlist else student.request("import", top, ())
