"""Outlines a Python program."""

import ast
import builtins
import keyword
import re

from examc.checks.syntax.outline import Outline, Use
from examc.checks.syntax.python_templates import fits
from examc.checks.syntax.python_text import (
    Aliases,
    dotted,
    imports,
    read,
    trees,
    without_comments,
    without_strings,
)
from examc_kernels.python.suite.names import assigned, at_once

__all__ = ["fits", "outline"]

_KEYWORD = re.compile(rf"\b(?:{'|'.join(keyword.kwlist)})\b")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SIGNS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.MatMult: "@", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.LShift: "<<", ast.RShift: ">>",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.NamedExpr: ":=", ast.Match: "match", ast.Slice: "slice", ast.JoinedStr: "f-string",
    **dict.fromkeys(_COMPREHENSIONS, "comprehension"),
}  # fmt: skip
_BY_STRING = {"getattr": 1, "__import__": 0, "import_module": 0, "methodcaller": 0}


def outline(source: str, earlier: tuple[str, ...] = ()) -> Outline:
    tree, text = read(source)
    if not tree.body and text.lstrip().startswith("%%"):  # What can't be seen can't be ruled out.
        raise SyntaxError("it isn't Python")
    reader = _Reader(tree, (*earlier, source))
    try:
        reader.visit(tree, "", frozenset(), 0)
    except RecursionError:
        raise SyntaxError("it is nested too deep") from None
    for number, line in enumerate(without_strings(text).split("\n"), 1):
        if not line.lstrip().startswith(("%", "!")) or line.lstrip().startswith(("% ", "!=")):
            reader.uses += [
                Use(word, number, reader.owners.get(number, "")) for word in _KEYWORD.findall(line)
            ]
    for name, _, number in imports(tree):
        reader.mention(name, number, reader.owners.get(number, ""))
    return Outline(
        without_comments(source),
        tuple(reader.uses),
        tuple(reader.functions),
        tuple(reader.calls),
        reader.depth,
        tuple(reader.strings),
    )


class _Reader:
    def __init__(self, tree: ast.Module, cells: tuple[str, ...]) -> None:
        self.uses: list[Use] = []
        self.functions: list[Use] = []
        self.calls: list[Use] = []
        self.strings: list[Use] = []
        self.owners: dict[int, str] = {}
        self.depth = 0
        self._aliases = Aliases(cells)
        self._defined = {node.name for node in ast.walk(tree) if isinstance(node, _FUNCTIONS)}
        # Where each of the program's own names first comes to mean its own thing.
        self._since: dict[str, tuple[int, int]] = {}
        for node in (node for cell in trees(cells[:-1]) for node in cell.body):
            match node:
                case ast.Assign([ast.Name(name)], ast.Name() | ast.Attribute() as value):
                    self._aliases.names[name] = min(self._aliases.meanings(dotted(value)), key=len)
                case _:
                    self._since |= dict.fromkeys(filter(vars(builtins).__contains__, assigned(node)), (0, 0))
        for part in at_once(tree):
            if isinstance(
                part, ast.Assign | ast.AnnAssign | ast.For | ast.With | ast.ClassDef | ast.FunctionDef
            ):
                end = part if isinstance(part, ast.Assign | ast.AnnAssign) else getattr(part, "iter", None)
                place = (end.end_lineno or 0, end.end_col_offset or 0) if end else (part.lineno, 0)
                for name in _targets(part):
                    self._since[name] = min(place, self._since.get(name, place))

    def mention(self, name: str, line: int, within: str) -> None:
        """`os.path.join` is also `os.path`, `os`, `path` and `join`."""
        words = name.split(".")
        forms = {".".join(words[:end]) for end in range(2, min(len(words), 8) + 1)}
        self.uses += [Use(form, line, within) for form in sorted({*forms, *words} - {""})]

    def _is_own(self, node: ast.Name, within: str, local: frozenset[str]) -> bool:
        since = self._since.get(node.id)
        return node.id in local or bool(since and (within or since <= (node.lineno, node.col_offset)))

    def visit(self, node: ast.AST, within: str, local: frozenset[str], depth: int) -> None:
        self._note(node, within, local)
        inner: list[ast.AST] = []
        name, names, level = within, local, depth
        if isinstance(node, (*_FUNCTIONS, ast.Lambda)):
            inner = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
            names = local.union(
                (a.arg for a in ast.walk(node.args) if isinstance(a, ast.arg)), *map(assigned, inner)
            )
            if not isinstance(node, ast.Lambda):
                name, level = node.name, 0
                self.functions.append(Use(name, node.lineno, within))
                self.owners |= dict.fromkeys(range(node.lineno, (node.end_lineno or 0) + 1), name)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            inner, name = [node.value], dotted(node.targets[0])
            self.functions.append(Use(name, node.lineno, within))
        elif isinstance(node, ast.For | ast.AsyncFor | ast.While):
            inner, level = [*node.body, *([node.test] if isinstance(node, ast.While) else [])], depth + 1
        elif isinstance(node, _COMPREHENSIONS):
            for clause in node.generators:
                self.visit(clause.iter, within, names, level)
                names, level = names | assigned(clause.target), level + 1
                for test in clause.ifs:
                    self.visit(test, within, names, level)
            inner = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self.depth = max(self.depth, level)
        nested = set(inner)
        for child in ast.iter_child_nodes(node):
            if child in nested:
                self.visit(child, name, names, level)
            elif not isinstance(child, ast.comprehension):
                self.visit(child, within, local, depth)

    def _note(self, node: ast.AST, within: str, local: frozenset[str]) -> None:
        line = getattr(node, "lineno", 0)
        kinds = (node, getattr(node, "op", None), *getattr(node, "ops", ()))
        self.uses += [
            Use(_SIGNS[type(kind)], line, within) for kind in kinds if line and type(kind) in _SIGNS
        ]
        match node:
            case ast.Name(name, ast.Load()) if not self._is_own(node, within, local):
                for meaning in self._aliases.meanings(name):
                    self.mention(meaning, line, within)
            case ast.Attribute(value, name, ast.Load()) if not (
                name in self._defined and dotted(value) == "self"
            ):
                forms = {name, dotted(node), *self._aliases.meanings(dotted(node))}
                self.uses += [Use(form, line, within) for form in sorted(forms)]
            case ast.Constant(str(text)):
                self.strings.append(Use(text, line, within))
            case ast.FormattedValue(value):
                self.uses += [
                    Use(w, line, within) for w in _KEYWORD.findall(without_strings(ast.unparse(value)))
                ]
            case ast.Call(function, arguments):
                self.calls.append(Use(dotted(function), line, within))
                # As in `map(depth, branches)`.
                passed = (
                    dotted(a) for a in (*arguments, *(k.value for k in node.keywords)) if type(a) is ast.Name
                )
                self.calls += [Use(name, line, within) for name in passed if name in self._defined - local]
                position = _BY_STRING.get(dotted(function).rpartition(".")[2], len(arguments))
                for argument in arguments[position : position + 1]:
                    if isinstance(argument, ast.Constant):
                        self.mention(str(argument.value), line, within)


def _targets(node: ast.stmt) -> set[str]:
    """The names that a statement binds itself, leaving out those that its body does."""
    if isinstance(node, ast.For):
        return assigned(node.target)
    return set[str]().union(*map(assigned, node.items)) if isinstance(node, ast.With) else assigned(node)
