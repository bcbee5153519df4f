"""What each name in a check means. One that the check doesn't define falls through to here."""

import ast
import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from examc.checks.attempt import Context
from examc.checks.exam_names import ExamNames, bindings
from examc.checks.lending import MODULE
from examc.checks.subject import Subject
from examc.checks.vocabulary import vocabulary
from examc_kernels.python.suite import names as syntax
from examc_kernels.python.suite.plan import SCOPES, Plan
from examc_kernels.python.suite.verdicts import AuthorFault
from examc_kernels.wire.handles import Mirror, is_handle

# Its figures are in the kernel, so the grader's own copy would always be blank.
_PLOTTING = ("matplotlib.pyplot", "pylab", "seaborn")
_MAIN = ("__main__", "student", "solution")


def _undefined(kind: type[Exception], name: str) -> Exception:
    error = kind(f"name {name!r} is not defined")
    error.undefined = name  # type: ignore[attr-defined]
    return error


class Scope(ModuleType):
    """`student` or `solution`: a kernel's names as attributes."""

    __all__ = ()

    def __init__(self, subject: Callable[[], Subject], missing: Callable[[str], BaseException]) -> None:
        vars(self).update(__name__="student", __subject__=subject, __missing__=missing)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        try:
            if not hasattr(builtins, name) or name in dir(self):
                return self.__subject__().lookup(name)
        except NameError:
            pass
        raise self.__missing__(name)

    def __setattr__(self, name: str, value: object) -> None:
        self.__subject__().request("assign", name, value)

    def __delattr__(self, name: str) -> None:
        self.__subject__().request("unassign", name)

    def __dir__(self) -> list[str]:
        return list(self.__subject__().request("names"))


class Names(dict[str, Any]):
    """Stands where a module's builtins would."""

    def __init__(self, context: Context, plan: Plan, exam: ExamNames) -> None:
        self._context, self._plan, self._exam = context, plan, exam
        self._starred: list[Any] = []
        self._displaced: dict[str, ModuleType | None] = {}
        self._student = Scope(lambda: context.student, lambda name: _undefined(AttributeError, name))
        self["@student"] = self._student
        self["@solution"] = Scope(
            self._solution, lambda name: AttributeError(f"the solution has no `{name}`")
        )
        self.update(__import__=self._import, __build_class__=self._build_class)
        self._words = vocabulary(context, plan, exam.defined)

    @contextmanager
    def module(self) -> Iterator[dict[str, Any]]:
        """The check's own namespace. Meanwhile, a target such as "homework.fetch" names the student's."""
        module = ModuleType(MODULE)
        vars(module).update(__builtins__=self, __file__=str(self._context.folder / "check.py"))
        self._context.names = vars(module)
        self._offer(MODULE, module)
        if "__main__." in self._plan.source:
            self._offer("__main__", self._student)
        try:
            yield vars(module)
        finally:
            for name, before in self._displaced.items():
                sys.modules.pop(name) if before is None else sys.modules.update({name: before})

    def _solution(self) -> Subject:
        if not self._context.attempt.exercise.solution and not self._context.attempt.paper.private:
            raise AuthorFault("It uses the solution, but the exercise has none.")
        return self._context.solution()

    def _offer(self, name: str, module: Any) -> Any:
        self._displaced.setdefault(name, sys.modules.get(name))
        sys.modules[name] = module
        return module

    def is_students(self, name: str) -> bool:
        if name.startswith("import "):
            return self._is_students_module(name.removeprefix("import "))
        if name in SCOPES:
            return name == "student" or name in self._exam.defined
        if name in self._exam.given:
            return self._is_plotting(*self._exam.given[name])
        return name in self._exam.defined or not (hasattr(builtins, name) or self._is_private(name))

    def _is_private(self, name: str) -> bool:
        paper = self._context.attempt.paper
        return name in bindings(paper.private, paper.language)[0]

    def fetch(self, name: str) -> Any:
        """The value of a name that can mean nothing but the student's variable."""
        other = (
            name in SCOPES or name in self._words or name in self._exam.modelled or name in self._exam.given
        )
        if other or self._starred or self._is_private(name) or not self.is_students(name):
            raise NameError(name)
        return self._context.student.lookup(name)

    def __missing__(self, name: str) -> Any:
        if self._is_private(name):
            return self._context.solution().lookup(name)
        if name in self._words:
            return self._words[name]
        if name not in self._exam.defined:
            if name in self._exam.given:
                return self.setdefault(name, self._imported(name, self._exam.given[name][1]))
            if hasattr(builtins, name):
                return getattr(builtins, name)
        for module in self._starred:
            if hasattr(module, name):
                return getattr(module, name)
        try:
            value = self._context.student.lookup(name)
        except NameError:
            if name in SCOPES:
                return self[f"@{name}"]
            raise _undefined(NameError, name) from None
        if name in self._exam.modelled and is_handle(value) and type(value).__name__ == "module":
            # The student has imported it too, but could have changed their copy.
            return self.setdefault(name, self._imported(name, self._exam.modelled[name][1]))
        return value

    def _imported(self, name: str, statement: str) -> Any:
        scope = {"__builtins__": self}
        exec(statement, scope)
        return scope[name]

    @staticmethod
    def _is_plotting(module: str, statement: str = "") -> bool:
        return module in _PLOTTING or statement.startswith("from matplotlib import pyplot")

    def _is_students_module(self, module: str) -> bool:
        """A module that the grader lacks is the student's, if they or the exam define what it is for."""
        top = module.partition(".")[0]
        if top in _MAIN or top in self._displaced or self._is_plotting(module):
            return True
        if top in sys.modules or find_spec(top):
            return False
        attempt, plan = self._context.attempt, self._plan
        if top in attempt.modules or (self._context.folder / f"{top}.py").exists():
            return True
        aliases = {name for name, (source, _) in plan.imports.items() if source == module}
        wanted = {
            a.name
            for n in ast.walk(plan.tree)
            if isinstance(n, ast.ImportFrom) and n.module == module
            for a in n.names
        }
        wanted |= {
            n.attr
            for n in ast.walk(plan.tree)
            if isinstance(n, ast.Attribute) and getattr(n.value, "id", "") in aliases
        }
        theirs = self._exam.defined.union(
            *(bindings(cell, attempt.paper.language)[0] for cell in (*attempt.earlier, attempt.source))
        )
        return "*" in wanted or bool(wanted & theirs)

    def _import(self, name: str, scope: Any = None, _: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        student, top = self._context.student, name.partition(".")[0]
        # C code imports through the innermost frame's builtins too, always with an empty list.
        if fromlist == []:
            return __import__(name, scope, None, fromlist, level)
        plotting = self._is_plotting(name) or (name == "matplotlib" and "pyplot" in (fromlist or ()))
        if plotting and self._context.attempt.paper.language == "python":
            student.request("import", "matplotlib.pyplot")
        elif not level and not self._is_students_module(name):
            return __import__(name, scope, None, fromlist, level)
        elif top in _MAIN or not any((self._context.folder / f"{top}{end}").exists() for end in (".py", "")):
            return self._offer(top, self._student)
        module = student.request("import", name)
        if not plotting:
            self._offer(name, module)
        if fromlist == ("*",):  # Taken whole, it could replace the check's own `len` or `pytest`.
            self._starred.append(module)
            return self._student
        return module if fromlist else student.request("import", top)

    def _build_class(self, body: Any, name: str, *bases: Any, **keywords: Any) -> Any:
        """A subclass of one of the student's classes has to be made where that class is."""
        if not any(type(base) is Mirror for base in bases):
            return builtins.__build_class__(body, name, *bases, **keywords)
        classes = (n for n in ast.walk(self._plan.tree) if isinstance(n, ast.ClassDef) and n.name == name)
        node = min(classes, key=lambda node: abs(node.lineno - body.__code__.co_firstlineno))
        if "solution" in syntax.used(node):
            raise AuthorFault(f"`{name}` runs in the student's kernel, so it can't use the solution.")
        frame = sys._getframe(1)
        known = {**frame.f_globals, **frame.f_locals}
        values = tuple((used, known[used]) for used in sorted(syntax.used(node)) if used in known)
        bare = ast.ClassDef(
            name, [ast.Name(f"_base{n}") for n in range(len(bases))], node.keywords, node.body, []
        )
        values += tuple((f"_base{n}", base) for n, base in enumerate(bases))
        return self._context.student.request(
            "define", ast.unparse(ast.fix_missing_locations(bare)), name, values
        )
