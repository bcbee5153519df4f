"""Steps on files in the working folder."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath

from examc.checks.chains.chain import step
from examc.checks.chains.evaluation import aside, code_of, prepare
from examc.checks.chains.focus import Focus, Message, Script, Side, Stage
from examc.checks.chains.text import has_no_error
from examc.checks.syntax.python_text import read
from examc_kernels.python.suite.verdicts import AuthorFault

_LARGEST = 8 << 20
_MISSING = "A file or folder that was asked for is missing."


def _relative(path: object) -> PurePosixPath:
    relative = PurePosixPath(str(path))
    if relative.is_absolute() or ".." in relative.parts:
        raise AuthorFault(f"`{path}` lies outside the working folder.")
    return relative


@contextmanager
def _opened(folder: Path, path: object) -> Iterator[int | None]:
    """The grader isn't in the sandbox, so it follows no link of a student's, and waits on no pipe."""
    with ExitStack() as stack:
        descriptor: int | None = None
        try:
            for name in (str(folder), *_relative(path).parts):
                descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=descriptor)
                stack.callback(os.close, descriptor)
        except OSError:
            descriptor = None
        yield descriptor


@step
def has_dir(focus: Focus, path: str, msg: Message = None) -> None:
    with _opened(focus.context.folder, path) as descriptor:
        if descriptor is None or not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            focus.fail(f"The folder `{path}` is missing.", msg, _MISSING, path=path)


def _text(focus: Focus, path: str, missing_msg: Message, is_dir_msg: Message) -> str:
    with _opened(focus.context.folder, path) as descriptor:
        mode = 0 if descriptor is None else os.fstat(descriptor).st_mode
        if stat.S_ISDIR(mode):
            focus.fail(f"`{path}` is a folder, but should be a file.", is_dir_msg, _MISSING, path=path)
        if descriptor is None or not stat.S_ISREG(mode):
            focus.fail(f"The file `{path}` is missing.", missing_msg, _MISSING, path=path)
        with open(descriptor, encoding="utf-8-sig", errors="replace", closefd=False) as file:
            text = file.read(_LARGEST + 1)
    if len(text) > _LARGEST:
        focus.fail(f"`{path}` holds more than {_LARGEST >> 20} MiB.", hint="A file is too large.")
    return text


@step
def check_file(
    focus: Focus,
    path: str,
    missing_msg: Message = None,
    is_dir_msg: Message = None,
    parse: bool = True,
    solution_code: str | None = None,
) -> Focus:
    def side(kernel: Side, source: str) -> Side:
        node = read(source)[0] if parse and focus.language == "python" else None
        return Side(
            kernel.kernel, source, node=node, path=str(path), printed=kernel.printed, error=kernel.error
        )

    text = _text(focus, path, missing_msg, is_dir_msg)
    try:
        solution = None if solution_code is None else side(Side(focus.context.solution, ""), solution_code)
    except SyntaxError as error:
        raise AuthorFault(f"Its `solution_code` isn't Python: {error.msg}. Pass `parse=False`.") from None
    lack = f"It compares `{path}` with the solution's, but `check_file` was given no `solution_code`."
    way = (*focus.way, Stage(f"the file `{path}`", f"the file `{path}`"))
    focus = replace(
        focus, student=replace(focus.student, path=str(path)), solution=solution, lack=lack, way=way
    )
    try:
        return replace(focus, student=side(focus.student, text))
    except SyntaxError as error:
        focus.unreadable(error)


@step
def run(
    focus: Focus,
    relative_working_dir: str | None = None,
    solution_dir: str = "../solution",
    run_solution: bool = True,
) -> Focus:
    """The solution has a working folder of its own, and that is what `../solution` means."""

    def scripted(side: Side, home: PurePosixPath) -> Side:
        folder = _relative(
            PurePosixPath(side.path).parent if relative_working_dir is None else relative_working_dir
        )
        return replace(
            side, script=Script(code_of(side), str(home / folder), side.path and str(home / side.path))
        )

    focus.needs_python()
    student, solution = scripted(focus.student, PurePosixPath()), focus.solution
    if solution and run_solution:
        solution = scripted(solution, _relative(str(solution_dir).removeprefix("../solution").lstrip("/")))
        with aside(solution.kernel()) as fork:
            if error := prepare(fork, solution).error:
                raise AuthorFault("Run as a script, the solution raises {}: {}".format(*error))
    with aside(student.kernel()) as fork:
        outcome = prepare(fork, student)
    # A script that ends with `sys.exit()` has done nothing wrong.
    error = (
        None
        if outcome.error in (("SystemExit", ""), ("SystemExit", "0"), ("SystemExit", "None"))
        else outcome.error
    )
    student = replace(student, printed=outcome.printed, error=error)
    if not focus.errors_allowed:
        has_no_error(replace(focus, student=replace(student, lines=None)))
    return replace(focus, student=student, solution=solution)
