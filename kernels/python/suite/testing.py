"""Runs a chunk's `test_*` functions and classes under pytest, configured once for all students."""

import ast
import os
import tempfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from copy import copy
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.compat import LEGACY_PATH
from _pytest.config import _prepareconfig

from . import names
from .blame import judge
from .plan import Plan, weight_of
from .taint import tainted
from .verdicts import PASSED, Check, Referee, Verdict

_UNUSED = """terminal terminalprogress cacheprovider stepwise tmpdir legacypath junitxml pastebin doctest
    faulthandler unraisableexception threadexception warnings setuponly setupplan
    freeze_support assertion subtests"""


class _Chunk(pytest.Module):
    module_object: ModuleType

    def _getobj(self) -> ModuleType:
        return self.module_object


class _Plugin:
    """Keeps each test's first exception, and gives temporary folders that the student's kernel can reach."""

    def __init__(self) -> None:
        self.error: BaseException | None = None
        self.skipped = self.called = False

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, Any]:
        report = yield
        self.skipped |= report.skipped
        self.called |= report.when == "call"
        if call.excinfo and self.error is None:
            self.error = call.excinfo.value
        return report

    @pytest.fixture
    def tmp_path(self) -> Path:
        return Path(tempfile.mkdtemp())

    @pytest.fixture
    def tmpdir(self, tmp_path: Path) -> Any:
        return LEGACY_PATH(tmp_path)

    @pytest.fixture(scope="session")
    def tmp_path_factory(self) -> Any:
        return _Folders()


class _Folders:
    def mktemp(self, basename: str, numbered: bool = True) -> Path:
        return Path(tempfile.mkdtemp(prefix=basename))

    def getbasetemp(self) -> Path:
        return Path(tempfile.gettempdir())


@cache
def configured() -> tuple[pytest.Session, _Plugin]:
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    here = str(Path(__file__).parent)
    options = [
        "-s",
        "--noconftest",
        "--rootdir",
        here,
        "-c",
        os.devnull,
        *(f"-pno:{name}" for name in _UNUSED.split()),
    ]
    plugin = _Plugin()
    config = _prepareconfig(options, [plugin])
    config.hook.pytest_configure.call_historic(kwargs={"config": config})
    session = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=session)
    return session, plugin


@contextmanager
def _own_fixtures(session: pytest.Session) -> Iterator[None]:
    """Forget a chunk's fixtures afterwards, so that one session can serve every student."""
    tables = vars(session._fixturemanager)
    before = {
        name: {key: copy(item) for key, item in table.items()} if isinstance(table, dict) else copy(table)
        for name, table in tables.items()
        if isinstance(table, dict | list | set)
    }
    try:
        yield
    finally:
        tables.update(before)


def run_tests(plan: Plan, namespace: dict[str, Any], referee: Referee, spoiled: dict[str, Verdict]) -> None:
    session, plugin = configured()
    module = ModuleType("check")
    # Only the chunk's own tests count, whatever else is in its namespace.
    others = [
        name for name in (*plan.defined, "pytestmark") if name in plan.binds and name[:4].lower() != "test"
    ]
    fixtures = [name for name, node in plan.defined.items() if "fixture" in names.decorators(node)]
    wanted = {*others, *fixtures, *plan.tests} - spoiled.keys()
    vars(module).update({name: value for name, value in namespace.items() if name in wanted})
    with _own_fixtures(session):
        node = _Chunk.from_parent(session, path=Path(__file__))
        node.module_object = module
        items = _collect(node, plan, referee, spoiled)
        for item, following in zip(items, [*items[1:], None], strict=False):
            _run(item, following, plan, referee, plugin, spoiled)


def _collect(node: _Chunk, plan: Plan, referee: Referee, spoiled: dict[str, Verdict]) -> list[pytest.Item]:
    def items(collector: Any) -> list[pytest.Item]:
        return [
            i
            for child in collector.collect()
            for i in ([child] if isinstance(child, pytest.Item) else items(child))
        ]

    found: list[pytest.Item] = []
    collecting = Check("collect", "collecting the tests", 1, counted=False)
    verdict = referee.begin(collecting)
    if verdict is None:
        try:
            found, verdict = items(node), PASSED
        except BaseException as error:  # noqa: BLE001
            verdict = judge(error, plan, referee)
        verdict = referee.end(collecting, verdict)
    for name, test in plan.tests.items():  # One that was never defined or collected fails for the same cause.
        cause = verdict if verdict.kind != "passed" else spoiled.get(name)
        check = Check(name, name, test.lineno, weight=weight_of(test))
        if cause and referee.begin(check) is None:
            referee.end(check, cause)
    return found


def _run(
    item: Any, following: Any, plan: Plan, referee: Referee, plugin: _Plugin, spoiled: dict[str, Verdict]
) -> None:
    owner = plan.defined.get(item.cls.__name__) if item.cls else plan.tree
    test = next((n for n in getattr(owner, "body", ()) if getattr(n, "name", "") == item.originalname), None)
    test = test or plan.defined.get(item.originalname) or owner or plan.tree
    name = item.nodeid.partition("::")[2]
    check = Check(name, name, getattr(test, "lineno", 1), weight=weight_of(test))
    if referee.begin(check) is not None:
        item.session._setupstate.teardown_exact(following)
        return
    verdict = (
        next((spoiled[name] for name in sorted(plan.reach(test) & spoiled.keys())), None) if spoiled else None
    )
    if verdict:
        item.session._setupstate.teardown_exact(following)
    else:
        plugin.__init__()  # type: ignore[misc]
        # pytest would spend milliseconds on a traceback that nobody reads.
        item.repr_failure = item._repr_failure_py = lambda *args, **kwargs: ""
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        expected_to_fail = item.get_closest_marker("xfail")
        verdict = Verdict("skipped") if expected_to_fail else _verdict(plugin, test, plan, referee)
    referee.end(check, verdict)


def _verdict(plugin: _Plugin, test: ast.AST, plan: Plan, referee: Referee) -> Verdict:
    error = plugin.error
    if plugin.skipped:
        # A test that skips itself on seeing the student's work has no evidence that the work is right.
        guards = [
            d
            for d in getattr(test, "decorator_list", ())
            if names.called(d).lower() in ("skipif", "skipunless")
        ]
        if isinstance(error, pytest.skip.Exception):
            guards += [
                n.test if isinstance(n, ast.If) else n
                for n in ast.walk(test)
                if isinstance(n, ast.If | ast.Try)
            ]
        if any(tainted(plan, guard, referee.is_students) for guard in guards):
            return Verdict("failed", f"This test could not be run on your code. {error or ''}".strip())
        return Verdict("skipped")
    if isinstance(error, pytest.FixtureLookupError):
        return Verdict("author", f"There is no fixture called `{error.argname}`.")
    if error is not None:
        if isinstance(test, ast.AsyncFunctionDef):
            return Verdict(
                "author", "pytest doesn't run `async def` tests. Call `asyncio.run` in a plain one."
            )
        return judge(error, plan, referee)
    return PASSED if plugin.called else Verdict("author", "pytest didn't run this test.")
