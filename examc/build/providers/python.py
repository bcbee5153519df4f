"""Runs in a kernel, as text: a Python data provider, once for each student.

It reads a request and writes a reply for each student; `examc.build.providers` describes both.
"""

import ast
import contextlib
import datetime
import decimal
import fractions
import gc
import io
import json
import math
import os
import random
import sys
import traceback
import types
from pathlib import Path
from typing import Any

# Tools of the provider's own, which are no data.
MACHINERY = (types.ModuleType, random.Random, io.IOBase)


def literal(value: Any, imports: set[str]) -> str:
    """Code that makes an equal value in a stock kernel. TypeError if there is none."""

    def of(inner: Any) -> str:
        return literal(inner, imports)

    kind = type(value)
    package = kind.__module__.partition(".")[0]
    if kind is float and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or kind in (bool, int, float, str, bytes, range):
        return repr(value)
    if kind is complex:
        return f"complex({of(value.real)}, {of(value.imag)})"
    if kind is list:
        return f"[{', '.join(map(of, value))}]"
    if kind is tuple:
        return f"({', '.join(map(of, value))}{',' * (len(value) == 1)})"
    if kind in (set, frozenset):
        return f"{kind.__name__}([{', '.join(sorted(map(of, value)))}])"
    if kind is dict:
        return "{" + ", ".join(f"{of(key)}: {of(each)}" for key, each in value.items()) + "}"
    if kind in (datetime.date, datetime.datetime, datetime.time):
        imports.add("datetime")
        return f"datetime.{kind.__name__}.fromisoformat({value.isoformat()!r})"
    if kind in (datetime.timedelta, decimal.Decimal, fractions.Fraction):
        imports.add(package)
        return f"{package}.{repr(value).removeprefix('datetime.')}"
    if package == "numpy":
        return numpy_literal(value, imports)
    if package == "pandas":
        return pandas_literal(value, imports)
    raise TypeError(kind.__name__)


def numpy_literal(value: Any, imports: set[str]) -> str:
    numpy = sys.modules["numpy"]
    if isinstance(value, numpy.generic) and value.dtype.kind in "biufcU":
        return literal(value.item(), imports)
    if not (type(value) is numpy.ndarray or isinstance(value, numpy.generic)) or value.dtype.names:
        raise TypeError(type(value).__name__)
    imports.add("numpy")
    items = value.astype("int64") if value.dtype.kind in "mM" else value
    code = f"numpy.array({literal(items.tolist(), imports)}, dtype={str(value.dtype)!r})"
    return code + ("[()]" if not value.ndim else "" if value.size else f".reshape({value.shape})")


def pandas_literal(value: Any, imports: set[str]) -> str:
    pandas = sys.modules["pandas"]
    imports.add("pandas")

    def column(values: Any) -> str:
        items, dtype = literal(values.tolist(), imports), values.dtype
        if isinstance(dtype, pandas.CategoricalDtype):
            return f"pandas.Categorical({items}, {literal(dtype.categories, imports)}, {dtype.ordered})"
        # Left to itself, each version of pandas picks its own type for these.
        if not values.isna().all() and str(dtype) in ("int64", "float64", "bool", "str"):
            return items
        return (
            f"pandas.Index({items}, dtype={str(dtype)!r}).values"
            if dtype.kind != "M"
            else f"pandas.array({items}, dtype={str(dtype)!r})"
        )

    def named(name: Any) -> str:
        return "" if name is None else f", name={literal(name, imports)}"

    if value is pandas.NA or value is pandas.NaT:
        return "pandas.NA" if value is pandas.NA else "pandas.NaT"
    if isinstance(value, pandas.Timestamp | pandas.Timedelta | pandas.RangeIndex):
        return f"pandas.{value!r}"
    if isinstance(value, pandas.MultiIndex):
        levels = [value.get_level_values(level) for level in range(value.nlevels)]
        return f"pandas.MultiIndex.from_arrays({literal(levels, imports)})"
    if isinstance(value, pandas.Index):
        return f"pandas.Index({column(value)}{named(value.name)})"
    if isinstance(value, pandas.Categorical):
        return column(value)
    if not isinstance(value, pandas.Series | pandas.DataFrame):
        raise TypeError(type(value).__name__)
    numbered = isinstance(value.index, pandas.RangeIndex) and value.index.identical(
        pandas.RangeIndex(len(value))
    )
    index = "" if numbered else f", index={literal(value.index, imports)}"
    if isinstance(value, pandas.Series):
        return f"pandas.Series({column(value)}{index}{named(value.name)})"
    simple = value.columns.is_unique and value.columns.names == [None]
    keys = value.columns if simple else range(value.shape[1])
    columns = "".join(
        f"    {literal(k, imports)}: {column(c)},\n" for k, (_, c) in zip(keys, value.items(), strict=True)
    )
    headed = "" if simple else f".set_axis({literal(value.columns, imports)}, axis=1)"
    return f"pandas.DataFrame({{\n{columns}}}{index}){headed}"


def in_words(value: Any, exact: bool) -> str:
    if hasattr(value, "to_html"):
        return "".join(value.to_html().split("\n"))
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float) and not exact:
        value = float(f"{value:.12g}")
    return str(value)


def reseed(seed: int, unseeded: Any) -> None:
    random.seed(seed)
    if unseeded:
        numpy = sys.modules["numpy"]
        numpy.random.seed(seed % 2**32)
        seeds = numpy.random.SeedSequence(seed)
        generators: Any = numpy.random
        generators.default_rng = lambda seed=None: unseeded(seeds.spawn(1)[0] if seed is None else seed)


def provide(codes: list[Any], student: dict[str, Any], unseeded: Any) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": "__main__", "_student": student["id"]}
    values = []
    for step, (code, seed) in enumerate(zip(codes, student["seeds"], strict=True)):
        reseed(seed, unseeded)
        names["_seed"] = seed % 2**31
        try:
            values.append(eval(code, names))
        except (Exception, SystemExit) as error:  # noqa: BLE001 - whatever it is, the author must hear of it
            lines = [
                f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == f"<step {step}>"
            ]
            return {
                "error": f"{type(error).__name__}: {error}",
                "step": step,
                "line": lines[-1] if lines else 1,
            }
    del names["_seed"], names["_student"]
    variables = {}
    for name, value in names.items():
        is_generator = type(value).__module__.startswith("numpy.random")
        if (
            name.startswith("__")
            or name == "_"
            or callable(value)
            or is_generator
            or isinstance(value, MACHINERY)
        ):
            continue
        imports: set[str] = set()
        try:
            code = f"{name} = {literal(value, imports)}"
        except (TypeError, ValueError, RecursionError):
            if not name.startswith("_"):
                return {"unfit": name}
        else:
            variables[name] = "".join(f"import {module}\n" for module in sorted(imports)) + code
    shown, exact = ([in_words(value, exact) for value in values] for exact in (False, True))
    return {"variables": variables, "shown": shown, "exact": exact}


def provide_all(path: str) -> None:
    request = json.loads(Path(path).read_bytes())
    os.chdir(request["folder"])
    sys.path.insert(0, request["folder"])
    codes = [
        compile(step["code"], f"<step {number}>", "eval" if step["inline"] else "exec")
        for number, step in enumerate(request["steps"])
    ]
    # Libraries load once, here. Then numpy is seeded even if only another library brought it in.
    for step in request["steps"]:
        for node in ast.walk(ast.parse(step["code"])):
            if isinstance(node, ast.Import | ast.ImportFrom):
                with contextlib.suppress(Exception):  # The provider's own run reports it, with its line.
                    exec(ast.unparse(node), {})
    unseeded = "numpy" in sys.modules and __import__("numpy.random").random.default_rng
    with contextlib.redirect_stdout(io.StringIO()):
        if request["first"]:
            # A run for nobody warms whatever the libraries load late, so that no fork has to.
            provide(codes, {"id": "", "seeds": [0] * len(codes)}, unseeded)
            gc.freeze()
        running: list[int] = []
        for student in request["students"]:
            # In a fork of its own, nothing that one student's run leaves behind can reach another's.
            child = os.fork() if hasattr(os, "fork") else None
            if child:
                running.append(child)
                if len(running) == min(os.cpu_count() or 1, 4):
                    os.waitpid(running.pop(0), 0)
                continue
            try:
                reply = json.dumps(provide(codes, student, unseeded))
                Path(student["reply"]).write_text(reply, encoding="utf-8")
            finally:
                if child == 0:
                    os._exit(0)
        for child in running:
            os.waitpid(child, 0)
    if unseeded:
        sys.modules["numpy"].random.default_rng = unseeded
