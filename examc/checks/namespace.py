"""What each name in a check means. One that the check doesn't define falls through to here."""

import ast
import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from examc.checks.attempt import Context
from examc.checks.exam_names import ExamNames, bindings
from examc.checks.imports import Imports
from examc.checks.lending import MODULE
from examc.checks.subject import Subject
from examc.checks.vocabulary import vocabulary
from examc_kernels.python.suite import names as syntax
from examc_kernels.python.suite.plan import SCOPES, Plan
from examc_kernels.python.suite.verdicts import AuthorFault
from examc_kernels.wire.handles import Mirror, is_handle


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
        self._student = Scope(lambda: context.student, lambda name: _undefined(AttributeError, name))
        self["@student"] = self._student
        self["@solution"] = Scope(
            self._solution, lambda name: AttributeError(f"the solution has no `{name}`")
        )
        self._imports = Imports(context, plan, exam.defined, self._student)
        self.update(__import__=self._imports, __build_class__=self._build_class)
        self._words = vocabulary(context, plan, exam.defined)

    @contextmanager
    def module(self) -> Iterator[dict[str, Any]]:
        """The check's own namespace."""
        module = ModuleType(MODULE)
        vars(module).update(__builtins__=self, __file__=str(self._context.folder / "check.py"))
        self._context.names = vars(module)
        self._imports.offer(MODULE, module)
        if "__main__." in self._plan.source:
            self._imports.offer("__main__", self._student)
        try:
            yield vars(module)
        finally:
            self._imports.withdraw()

    def _solution(self) -> Subject:
        if not self._context.attempt.exercise.solution and not self._context.attempt.paper.private:
            raise AuthorFault("It uses the solution, but the exercise has none.")
        return self._context.solution()

    def is_students(self, name: str) -> bool:
        if name.startswith("import "):
            return self._imports.is_students(name.removeprefix("import "))
        if name in SCOPES:
            return name == "student" or name in self._exam.defined
        if name in self._exam.given:
            module, statement = self._exam.given[name]
            return self._imports.in_kernel(module, statement.partition(" import ")[2].partition(" ")[0])
        return name in self._exam.defined or not (hasattr(builtins, name) or self._is_private(name))

    def _is_private(self, name: str) -> bool:
        paper = self._context.attempt.paper
        return name in bindings(paper.private, paper.language)[0]

    def fetch(self, name: str) -> Any:
        """The value of a name that can mean nothing but the student's variable."""
        other = (
            name in SCOPES or name in self._words or name in self._exam.modelled or name in self._exam.given
        )
        if other or self._imports.starred or self._is_private(name) or not self.is_students(name):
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
        for module in self._imports.starred:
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
