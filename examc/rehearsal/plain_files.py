"""`examc test`: grades plain source files against a test file, as an exam of one exercise."""

import ast
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from importlib.machinery import PathFinder
from pathlib import Path, PurePosixPath

from examc.batch import Pool
from examc.bundle import Bundle, pack
from examc.gradebook import Gradebook
from examc.intake.collection import collect
from examc.model.exam import Chunk, Exam, Exercise
from examc.model.languages import facts_of
from examc.model.options import Options
from examc.model.problems import ExamcError, InputError, Place, Problem
from examc.model.result import Result
from examc.model.submission import Answer, Job, Submission, Upload
from examc.reports import Publisher
from examc.runner import Settings
from examc_kernels.python.suite.names import imported

_LANGUAGES = {".py": "python", ".r": "r", ".rkt": "racket", ".scm": "scheme"}
# As under pytest, the file is a module: its `if __name__ == "__main__":` doesn't run.
_AS_MODULE = (
    "__name__ = {0!r}\n__file__ = {0!r} + '.py'\n__import__('sys').modules[__name__] = __import__('__main__')"
)


def grade_files(
    homework: Path | str,
    tests: Path | str,
    results: Path | str | None = None,
    *,
    points: float = 100,
    timelimit: float = 5,
    name: str = "",
    solution: Path | str | None = None,
    files: Sequence[Path | str] = (),
    jobs: int | None = None,
    sandbox: bool = True,
) -> Iterator[Result]:
    """Each student's result as it comes. `name` is the file name by which the tests know the homework."""
    homework, tests = Path(homework), Path(tests)
    if results and Path(results).resolve().is_relative_to(homework.resolve()):
        raise ExamcError(f"{results}: The results would lie among the submissions. Choose another folder.")
    given = {Path(file).name: Path(file).read_bytes() for file in files}
    check = _chunk(tests)
    suffix = _suffix(homework, tests)
    language = _LANGUAGES[suffix.lower()]
    module = Path(name).stem or _wanted(check, homework, given)
    place = Place(str(homework))
    exercise = Exercise(
        "tests",
        tests.stem,
        Chunk(tests.stem, "", place, language),
        Options(points, timelimit, title=tests.stem),
        setup=Chunk("module", _AS_MODULE.format(module), place) if language == "python" else None,
        solution=_chunk(Path(solution)) if solution else None,
        check=check,
    )
    exam = Exam(tests.stem, (exercise,), language, facts_of(language).kernel, tuple(given))
    packed = pack(Bundle(exam, given))
    secrets = tuple(str(Path(path).resolve()) for path in (homework, tests, results, solution) if path)
    own = {
        Path(path).stem for path in (tests, solution, *files) if path and Path(path).parent.samefile(homework)
    }
    with ExitStack() as stack:
        handles = [h for h in stack.enter_context(collect(homework)) if h.student not in own]
        pool = stack.enter_context(Pool(packed, Settings(sandbox, secrets=secrets), jobs))
        book = stack.enter_context(Gradebook(Path(results), create=True)) if results else None
        if book:
            stack.enter_context(book.grading())
            book.set_exam(packed, "full")
        work = (Job(_submission(handle.load(), exercise.label, module + suffix)) for handle in handles)
        for _, result in pool.map(enumerate(work)):
            if book:
                book.save(result, "")
            yield result
        if book:
            Publisher(book).refresh()


def _chunk(path: Path) -> Chunk:
    place = Place(str(path), 1)
    if not (language := _LANGUAGES.get(path.suffix.lower())):
        raise InputError(
            [Problem(Place(str(path)), "This isn't a source file.", "Give a .py, .R or .rkt file.")]
        )
    try:
        source = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError([Problem(place, "This file isn't UTF-8.", "Save it as UTF-8.")]) from None
    return Chunk(path.stem, source, place, language, inside=language != "python", file=path.name)


def _suffix(homework: Path, tests: Path) -> str:
    """Python tests can check a file in another language."""
    return homework.suffix if homework.suffix.lower() in _LANGUAGES else tests.suffix


def _wanted(check: Chunk, homework: Path, given: dict[str, bytes]) -> str:
    """The one module that the tests import and that isn't installed."""
    usual = homework.stem if homework.suffix.lower() in _LANGUAGES else "homework"
    if check.inside:
        return usual
    try:
        tree = ast.parse(check.source)
    except SyntaxError as error:
        raise InputError([Problem(check.place.below((error.lineno or 1) - 1), f"{error.msg}.")]) from None
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom))
    modules = {module.partition(".")[0] for node in statements for module, _ in imported(node).values()}
    installed = [folder for folder in sys.path if folder not in ("", os.getcwd())]
    unknown = sorted(
        module
        for module in modules - sys.stdlib_module_names - sys.modules.keys()
        if f"{module}.py" not in given and not PathFinder.find_spec(module, installed)
    )
    if len(unknown) > 1 and usual not in unknown:
        cause = f"The homework could be any of the modules {', '.join(unknown)}."
        raise InputError(
            [Problem(check.place, cause, "Say which with --name, and add the others with --file.")]
        )
    return usual if usual in unknown or not unknown else unknown[0]


def _submission(upload: Upload, label: str, name: str) -> Submission:
    paths = [PurePosixPath(path) for path in upload.files]
    sources = [path for path in paths if path.suffix.lower() == PurePosixPath(name).suffix.lower()]
    found = [path for path in sources if path.name.lower() == name.lower()] or sources
    cause = upload.refused or f"No single file of theirs can be taken for {name}."
    if len(found) == 1:
        try:
            source = upload.files[str(found[0])].decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError:
            cause = f"{found[0]} isn't UTF-8. Save it as UTF-8."
        else:
            home = found[0].parent
            files = {str(p.relative_to(home)): upload.files[str(p)] for p in paths if p.is_relative_to(home)}
            files[name] = files.pop(found[0].name)
            return Submission(
                upload.student, answers={label: Answer((source,))}, files=files, flags=upload.flags
            )
    return Submission(upload.student, "unreadable", flags=(cause,))
