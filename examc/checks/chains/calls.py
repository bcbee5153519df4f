"""Steps on calls and their arguments."""

import ast
import inspect
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from inspect import Parameter, Signature
from typing import Any

from examc.checks.chains.chain import step
from examc.checks.chains.constructs import part_of
from examc.checks.chains.evaluation import aside, prepare
from examc.checks.chains.focus import Focus, Message, Side, ordinal
from examc.checks.chains.searching import searcher
from examc.checks.syntax.python_text import Aliases, dotted
from examc_kernels.python.suite.verdicts import AuthorFault
from examc_kernels.wire.handles import origin

# Python can't describe these. Names are those of its manual.
_DESCRIBED: dict[str, Callable[..., None]] = {
    "int": lambda x, /, base: None,
    "str": lambda object, encoding, errors: None,
    "range": lambda start, stop, step, /: None,
    "log": lambda x, base, /: None,
    "getattr": lambda object, name, default, /: None,
    "next": lambda iterator, default, /: None,
    "dict.pop": lambda key, default, /: None,
    "str.startswith": lambda prefix, start, end, /: None,
    "str.endswith": lambda suffix, start, end, /: None,
    **dict.fromkeys(("map", "filter"), lambda function, iterable, /, *iterables: None),
    **dict.fromkeys(("str.count", "str.find", "str.index", "str.rfind"), lambda sub, start, end, /: None),
}
# A parameter that can't be given by name has been called each of these, in one version of Python or another.
_FIRST = ("x", "obj", "object", "value", "iterable")


def sig_from_params(*params: Parameter) -> Signature:
    return Signature(params)


def sig_from_obj(name: Any) -> Any:
    """Text is evaluated in each kernel when the call is checked."""
    return name if isinstance(name, str) else inspect.signature(name)


def _signature(side: Side, expression: str, count: int) -> Signature | None:
    try:
        with ExitStack() as stack:
            kernel = side.kernel()
            if side.script or side.values or side.prelude or not expression.replace(".", "").isidentifier():
                prepare(kernel := stack.enter_context(aside(kernel)), side)
            name, parameters = kernel.request("signature", expression)
    except Exception as error:
        if not origin(error):
            raise
        return None
    if name == "range" and count == 1:
        return Signature([Parameter("stop", Parameter.POSITIONAL_ONLY)])
    if parameters is None:
        return inspect.signature(_DESCRIBED[name]) if name in _DESCRIBED else None
    return Signature([Parameter(*parameter) for parameter in parameters])


def _arguments(side: Side, call: ast.Call, signature: Signature | None, whole: bool) -> dict[Any, Side]:
    """Each argument, under every key that `check_args` knows it by. Raises TypeError if they don't fit."""

    def at(node: ast.expr, name: str | None) -> Side:
        starred = {"expression": f"[{ast.unparse(node)}]"} if isinstance(node, ast.Starred) else {}
        return side.at(node, parts={"name": name}, **starred)

    keywords = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    found: dict[Any, Side] = {name: at(node, name) for name, node in keywords.items()}
    found |= {n: at(node, None) for n, node in enumerate(call.args)}
    if signature is None:
        found |= {n: found[name] for n, name in enumerate(keywords, len(call.args))}
        return found | {name: found[0] for name in _FIRST if call.args and name not in found and not whole}
    bound = (signature.bind if whole else signature.bind_partial)(*call.args, **keywords).arguments
    for position, (name, parameter) in enumerate(signature.parameters.items()):
        if name not in bound:
            continue
        if parameter.kind is Parameter.VAR_POSITIONAL:
            found |= {
                (key, n): at(node, None) for n, node in enumerate(bound[name]) for key in (name, "args")
            }
            together = ast.copy_location(ast.Tuple(list(bound[name]), ast.Load()), call)
            found[name] = found["*args"] = at(together, name)
        elif parameter.kind is Parameter.VAR_KEYWORD:
            found |= {(key, word): found[word] for word in bound[name] for key in (name, "kwargs")}
            words: list[ast.expr | None] = [ast.Constant(word) for word in bound[name]]
            found[name] = found["**kwargs"] = at(
                ast.copy_location(ast.Dict(words, [*bound[name].values()]), call), name
            )
        else:
            found[name] = at(bound[name], name)
            if parameter.kind is not Parameter.KEYWORD_ONLY:
                found[position] = found[name]
        if (
            not position
            and call.args
            and parameter.kind in (Parameter.POSITIONAL_ONLY, Parameter.VAR_POSITIONAL)
        ):
            found |= {alias: found[0] for alias in _FIRST if alias not in signature.parameters}
    return found


@step
def check_function(
    focus: Focus,
    name: str,
    index: int = 0,
    missing_msg: Message = None,
    params_not_matched_msg: Message = None,
    expand_msg: Message = None,
    signature: Any = True,
) -> Focus:
    def meanings(side: Side, written: str) -> set[str]:
        return aliases[side.source].meanings(written)

    def is_wanted(side: Side, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call) or isinstance(node.func, ast.Call | ast.Subscript):
            return False
        written = dotted(node.func)
        if written.startswith("."):  # A method of a literal, as in `", ".join(words)`.
            return written.rpartition(".")[2] == name.rpartition(".")[2]
        return bool(meanings(side, written) & wanted)

    sides = [side for side in (focus.student, focus.solution) if side]
    aliases = {side.source: Aliases((*side.earlier, side.source)) for side in sides}
    wanted = {name, *meanings(sides[-1], name)}
    noun = f"the {f'{ordinal(index)} ' if index else ''}call of `{name}`"
    search = searcher(focus, is_wanted, index + 1)

    def find(side: Side) -> Side | None:
        calls = search(side)[index:]
        return side.at(calls[0]) if calls else None

    names: dict[str, Any] = {"name": name, "mapped_name": name, "index": index, "ord": ordinal(index)}
    focus = focus.narrow(find, noun, missing_msg, expand_msg, **names)
    explicit = isinstance(signature, Signature)

    def bound(side: Side) -> Side:
        call = side.node
        assert isinstance(call, ast.Call)
        known = signature if explicit else None
        if signature and not explicit:
            expression = signature if isinstance(signature, str) else ast.unparse(call.func)
            known = _signature(side, expression, len(call.args))
            if not known and isinstance(signature, str):  # The student may have imported it by another name.
                known = _signature(side, ast.unparse(call.func), len(call.args))
        arguments = _arguments(side, call, known, whole=explicit or not signature)
        parts = {"arguments": arguments, "args": [*call.args, *call.keywords], "keywords": call.keywords}
        return replace(side, parts=parts | {"name": name})

    try:
        solution = focus.solution and bound(focus.solution)
    except TypeError as error:
        raise AuthorFault(f"The solution's call of `{name}` doesn't fit its signature: {error}.") from None
    try:
        return replace(focus, student=bound(focus.student), solution=solution)
    except TypeError as error:
        said = "Its arguments don't fit the function"
        focus.fail(f"{said}: {error}.", params_not_matched_msg, f"{said}.", **names)


@step
def check_args(focus: Focus, name: Any, missing_msg: Message = None, expand_msg: Message = None) -> Focus:
    key = tuple(name) if isinstance(name, list) else name
    model = part_of(focus.solution or focus.student, "arguments")
    if (
        type(key) is int
        and key not in model
        and isinstance(call := (focus.solution or focus.student).node, ast.Call)
    ):
        # Where the solution skips a parameter, a position counts the arguments that it does give.
        key = dict(enumerate((keyword.arg for keyword in call.keywords), len(call.args))).get(key, key)
    kind = "argument" if isinstance(focus.student.node, ast.Call) else "parameter"
    last = key[-1] if isinstance(key, tuple) else key
    noun = f"the {ordinal(last)} {kind}" if isinstance(last, int) else f"the {kind} `{last}`"

    def find(side: Side) -> Side | None:
        found: Side | None = part_of(side, "arguments").get(key)
        # Values may have been set since the call was found.
        return found and replace(found, values=side.values, prelude=side.prelude)

    return focus.narrow(find, noun, missing_msg, expand_msg, name=name, part=noun.removeprefix("the "))
