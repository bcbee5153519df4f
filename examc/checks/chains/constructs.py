"""Steps that find a compound statement or expression, and steps that pick one of its parts."""

import ast
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from examc.checks.chains.chain import STEPS, step
from examc.checks.chains.focus import Focus, Message, Side, filled, ordinal
from examc.checks.chains.searching import searcher
from examc.checks.syntax.python_text import dotted, read
from examc_kernels.python.suite.asserts import code
from examc_kernels.python.suite.names import DEFINITIONS
from examc_kernels.python.suite.verdicts import AuthorFault

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_CONSTRUCTS: dict[str, tuple[str, tuple[type, ...]]] = {
    "if_else": ("`if` statement", (ast.If,)),
    "if_exp": ("conditional expression", (ast.IfExp,)),
    "while": ("`while` loop", (ast.While,)),
    "for_loop": ("`for` loop", (ast.For, ast.AsyncFor)),
    "list_comp": ("list comprehension", (ast.ListComp,)),
    "set_comp": ("set comprehension", (ast.SetComp,)),
    "dict_comp": ("dictionary comprehension", (ast.DictComp,)),
    "generator_exp": ("generator expression", (ast.GeneratorExp,)),
    "try_except": ("`try` statement", (ast.Try, ast.TryStar)),
    "with": ("`with` statement", (ast.With, ast.AsyncWith)),
    "lambda_function": ("lambda", (ast.Lambda,)),
    "function_def": ("function", _FUNCTIONS),
    "class_def": ("class", (ast.ClassDef,)),
}
_PARTS = {
    "test": "the condition",
    "body": "the body",
    "orelse": "the `else` part",
    "finalbody": "the `finally` part",
    "iter": "the iterable",
    "key": "the key",
    "value": "the value",
}
_LISTS = {"ifs": "condition", "handlers": "handler", "context": "context manager", "bases": "base class"}


def _bound(*targets: ast.AST | None) -> tuple[str, ...]:
    names = (node for target in targets if target for node in ast.walk(target) if isinstance(node, ast.Name))
    return tuple(node.id for node in sorted(names, key=lambda node: (node.lineno, node.col_offset)))


def _parameters(side: Side, signature: ast.arguments) -> dict[str, Any]:
    """A parameter's code is its default."""

    def parameter(node: ast.arg, default: ast.expr | None, kind: str) -> Side:
        facts = {
            "name": node.arg,
            "is_default": default is not None,
            "annotation": node.annotation,
            "type": kind,
        }
        return side.at(default, parts=facts) if default else replace(side.at(node, parts=facts), node=None)

    positional = [*signature.posonlyargs, *signature.args]
    defaults = [
        *[None] * (len(positional) - len(signature.defaults)),
        *signature.defaults,
        *signature.kw_defaults,
    ]
    named = zip([*positional, *signature.kwonlyargs], defaults, strict=True)
    args = [parameter(node, default, "argument") for node, default in named]
    found: dict[Any, Side] = dict(enumerate(args)) | {each.parts["name"]: each for each in args}
    for key, node in (("*args", signature.vararg), ("**kwargs", signature.kwarg)):
        if node:
            found[key] = parameter(node, None, key)
    return {"args": args, "arguments": found, **{key: found.get(key) for key in ("*args", "**kwargs")}}


def _entered(side: Side, node: Any) -> Side:
    """The side at a construct, with its parts and the variables that it binds."""
    parts = {
        name: getattr(node, name) for name in (*_PARTS, "handlers", "bases", "name") if hasattr(node, name)
    }
    names, managers = _bound(getattr(node, "target", None)), side.managers
    if clauses := getattr(node, "generators", None):
        parts |= {"iter": clauses[0].iter, "ifs": [test for clause in clauses for test in clause.ifs]}
        parts |= {"body": node.elt} if hasattr(node, "elt") else {}
        names = _bound(*(clause.target for clause in clauses))
    elif isinstance(node, ast.With | ast.AsyncWith):
        parts["context"], managers = node.items, tuple(node.items)
        names = _bound(*(item.optional_vars for item in node.items))
    elif isinstance(node, (*_FUNCTIONS, ast.Lambda)):
        parts |= _parameters(side, signature := node.args)
        every = (
            *signature.posonlyargs,
            *signature.args,
            signature.vararg,
            *signature.kwonlyargs,
            signature.kwarg,
        )
        names = tuple(parameter.arg for parameter in every if parameter)
    return side.at(node, parts=parts, scopes=(*side.scopes, names), managers=managers)


def reopened(side: Side, node: ast.AST) -> Side:
    """The side with other syntax in place of its own."""
    if (
        side.parts
        and type(node) is type(side.node)
        and any(type(node) in types for _, types in _CONSTRUCTS.values())
    ):
        return _entered(replace(side, scopes=side.scopes[:-1]), node)
    return replace(side, node=node, expression="", keys=())


def _finder(kind: str, types: tuple[type, ...]) -> Callable[..., Focus]:
    def check(
        focus: Focus,
        index: int | str = 0,
        typestr: str | None = None,
        missing_msg: Message = None,
        expand_msg: Message = None,
    ) -> Focus:
        named = isinstance(index, str) and types[0] in DEFINITIONS
        names: dict[str, Any] = {"index": index, "ordinal": "" if named else ordinal(index)}  # type: ignore[arg-type]
        noun = f"the {kind} `{index}`" if named else f"the {names['ordinal']} {kind}"
        if typestr is not None:
            noun = f"the {filled(typestr, names)}"
        # Of two definitions with one name, the last is the one that counts.
        position = -1 if named else int(index)
        search = searcher(
            focus,
            lambda _, node: type(node) in types and (not named or node.name == index),
            max(position, 0) + 1,
        )

        def find(side: Side) -> Side | None:
            found = search(side)[position:]
            return _entered(side, found[0]) if found else None

        return focus.narrow(find, noun, missing_msg, expand_msg, typestr=noun.removeprefix("the "), **names)

    return check


def part_of(side: Side, name: str) -> Any:
    if name not in side.parts:
        raise AuthorFault(f"A step asks for the `{name}` of something that has no such part.")
    return side.parts[name]


def _picker(name: str, noun: str) -> Callable[..., Focus]:
    def check(focus: Focus, missing_msg: Message = None, expand_msg: Message = None) -> Focus:
        def find(side: Side) -> Side | None:
            return side.at(part) if (part := part_of(side, name)) else None

        return focus.narrow(find, noun, missing_msg, expand_msg, part=noun.removeprefix("the "))

    return check


def _caught(handler: ast.ExceptHandler) -> set[str]:
    if handler.type is None:
        return {"all"}
    names = set(map(dotted, handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]))
    return names | {name.rpartition(".")[2] for name in names}


def _list_picker(name: str, kind: str) -> Callable[..., Focus]:
    def check(focus: Focus, index: Any = 0, missing_msg: Message = None, expand_msg: Message = None) -> Focus:
        index = getattr(index, "__name__", index)
        named = name == "handlers" and isinstance(index, str)

        def find(side: Side) -> Side | None:
            items = part_of(side, name)
            match [item for item in items if index in _caught(item)] if named else items[index:]:
                case [ast.ExceptHandler(_, bound, body), *_]:
                    return side.at(
                        body, parts={"body": body}, scopes=(*side.scopes, (bound,) if bound else ())
                    )
                case [ast.withitem(manager, target), *_]:
                    return side.at(manager, scopes=(*side.scopes[:-1], _bound(target)))
                case [node, *_]:
                    return side.at(node)
            return None

        noun = f"the {ordinal(index)} {kind}" if not named else f"the handler for `{index}`"
        noun = "the bare `except`" if index == "all" else noun
        return focus.narrow(find, noun, missing_msg, expand_msg, index=index, part=noun.removeprefix("the "))

    return check


STEPS.update({f"check_{name}": _finder(*construct) for name, construct in _CONSTRUCTS.items()})
STEPS.update({f"check_{name}": _picker(name, noun) for name, noun in _PARTS.items()})
STEPS.update({f"check_{name}": _list_picker(name, kind) for name, kind in _LISTS.items()})


@step
def check_call(focus: Focus, callstr: str, argstr: str | None = None, expand_msg: Message = None) -> Focus:
    def find(side: Side) -> Side:
        if not isinstance(node := side.node, (*DEFINITIONS, ast.Lambda)):
            raise AuthorFault("`check_call` belongs after `check_function_def` or `check_lambda_function`.")
        callee, prelude = f"({ast.unparse(node)})", side.prelude
        if not isinstance(node, ast.Lambda):
            callee = _address(read(side.source)[0], node) or node.name
            prelude += () if _address(read(side.source)[0], node) else (ast.unparse(node),)
        call = authors_code("f" * callstr.startswith("(") + callstr)
        stand_ins: list[Any] = [n for n in ast.walk(call) if isinstance(n, ast.Name) and n.id == "f"]
        for name in stand_ins or [getattr(call, "func", None)]:
            if not isinstance(name, ast.Name):
                raise AuthorFault(f"`check_call` takes a call such as `f(1, 2)`, not `{callstr}`.")
            name.id = callee
        return replace(side, expression=ast.unparse(call), prelude=prelude)

    shown = find(focus.student).expression if not isinstance(focus.student.node, ast.Lambda) else callstr
    noun = argstr or f"the call {code(shown)}"
    return focus.narrow(find, noun, None, expand_msg, hint="a call", argstr=noun)


def _address(scope: ast.Module | ast.ClassDef, wanted: ast.AST) -> str:
    """The name by which a definition is reached from the top level, if it has one."""
    for node in scope.body:
        if node is wanted and isinstance(node, DEFINITIONS):
            return node.name
        if isinstance(node, ast.ClassDef) and (inner := _address(node, wanted)):
            return f"{node.name}.{inner}"
    return ""


def authors_code(source: str) -> ast.AST:
    """The syntax of code quoted in a check: an expression if it is one."""
    try:
        tree = ast.parse(read(source)[1])
    except SyntaxError as error:
        raise AuthorFault(f"{code(source)} isn't Python: {error.msg}.") from None
    return tree.body[0].value if len(tree.body) == 1 and isinstance(tree.body[0], ast.Expr) else tree


def _fact(side: Side, name: str) -> Any:
    def comparable(part: Any) -> Any:
        if isinstance(part, Side):
            return part.parts.get("name") or comparable(part.node)
        if isinstance(part, list):
            return list(map(comparable, part))
        return ast.unparse(part) if isinstance(part, ast.AST) else part

    return comparable(part_of(side, name))


@step
def has_equal_part(focus: Focus, name: str, msg: Message = None) -> None:
    got, expected = _fact(focus.student, name), _fact(focus.model, name)
    if got != expected:
        said = f"Its {name} should be {code(str(expected))}."
        if name == "is_default":
            said = f"It should have {'a' if expected else 'no'} default."
        focus.fail(said, msg, name=name, stu_part=focus.student.parts, sol_part=focus.model.parts)


@step
def has_equal_name(focus: Focus, msg: Message = None) -> None:
    has_equal_part(focus, "name", msg)


@step
def is_default(focus: Focus, msg: Message = None) -> None:
    has_equal_part(focus, "is_default", msg)


@step
def has_equal_part_len(focus: Focus, name: str, unequal_msg: Message = None) -> None:
    parts = (part_of(side, name) for side in (focus.student, focus.model))
    got, expected = (len(part) if isinstance(part, list) else int(bool(part)) for part in parts)
    if got != expected:
        said = f"The number of its {name} is {got}, but should be {expected}."
        focus.fail(said, unequal_msg, stu_len=got, sol_len=expected)
