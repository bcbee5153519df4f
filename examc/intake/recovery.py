"""From a student's files to their answers."""

import posixpath
from fnmatch import fnmatch

from msgspec.structs import replace

from examc.intake import code
from examc.intake.answers import Answers
from examc.intake.cells import Unreadable, Work, read_notebook
from examc.intake.colab import uses_colab, without_colab
from examc.intake.dividing import Script
from examc.intake.elsewhere import search_elsewhere
from examc.intake.files import SCRIPTS, suffix
from examc.intake.layout import Layout, layout_of
from examc.intake.matching import Placed, is_copy, match
from examc.intake.regions import Regions
from examc.intake.scripts import read_script
from examc.model.exam import Exam
from examc.model.submission import Answer, Submission, Upload

MAX_CANDIDATES = 20
_FLAGS_SHOWN = 50


def recover(paper: Exam, upload: Upload) -> Submission:
    """Match an upload to the paper that the student was handed. Every guess is flagged."""
    if not upload.files:
        if not upload.refused:
            return Submission(upload.student, "missing", flags=upload.flags)
        return Submission(upload.student, "unreadable", flags=(*upload.flags, upload.refused))
    layout = layout_of(paper)
    faults: list[str] = []
    other_faults: list[str] = []
    readings: list[tuple[int, str, Submission]] = []
    for name in _candidates(paper, upload):
        is_notebook = suffix(name) not in SCRIPTS
        # Beside a notebook that holds answers, a script is the student's own module.
        if not is_notebook and any(answered and suffix(n) not in SCRIPTS for answered, n, _ in readings):
            break
        try:
            data = upload.files[name]
            work = read_notebook(data) if is_notebook else read_script(name, data, paper.language)
            answered, submission = _answers(layout, work, upload.student, is_notebook)
            readings.append((answered, name, submission))
        except Unreadable as cause:
            (faults if is_notebook else other_faults).append(f"`{name}` {cause}.")
    # A helper module doesn't stand in for the notebook that was meant to import it.
    if faults and all(suffix(n) in SCRIPTS and 2 * count <= len(paper.exercises) for count, n, _ in readings):
        readings = []
    if not readings:
        listed = ", ".join(f"`{name}`" for name in list(upload.files)[:5])
        faults = faults or other_faults or [f"There is no notebook or script, only {listed}."]
        return Submission(upload.student, "unreadable", flags=(*upload.flags, *faults))
    _, name, submission = max(readings, key=lambda reading: reading[0])
    if others := [f"`{other}`" for answered, other, _ in readings if other != name and answered]:
        faults.append(
            f"`{name}` was graded, having the most answers or being the latest, not {', '.join(others)}."
        )
    files = _own_files(paper, upload, name)
    submission = _off_colab(replace(submission, files=files), paper)
    flags = tuple(dict.fromkeys((*upload.flags, *faults, *submission.flags)))
    if len(flags) > _FLAGS_SHOWN:
        flags = (*flags[:_FLAGS_SHOWN], f"There are {len(flags) - _FLAGS_SHOWN} more such notes.")
    return replace(submission, flags=flags)


def _candidates(paper: Exam, upload: Upload) -> list[str]:
    """Notebooks, then scripts. Among equals the first wins, so `exam (2)` comes before `exam`."""
    notebooks, scripts = [], []
    for name, data in upload.files.items():
        if suffix(name) in SCRIPTS:
            if not _is_exams(paper, name) and not posixpath.basename(name).lower().startswith("readme"):
                scripts.append(name)
        elif ".ipynb" in name.lower() or (data[:1] == b"{" and b'"nbformat"' in data and b'"cells"' in data):
            notebooks.append(name)
    notebooks.sort(key=_copy_number, reverse=True)
    return notebooks[:MAX_CANDIDATES] + scripts[:MAX_CANDIDATES]


def _copy_number(name: str) -> int:
    number = name.rpartition("(")[2].partition(")")[0]
    return int(number) if number.isdecimal() and len(number) < 4 else 0


def _answers(layout: Layout, work: Work, student: str, is_notebook: bool) -> tuple[int, Submission]:
    """How many exercises a file answers, and its answers."""
    flags: list[str] = []
    if work.student and work.student != student:
        flags.append(
            f"This is the variant of `{work.student}`. It was graded against their own, as handed out."
        )
    elif work.variant and work.variant != layout.paper.variant:
        flags.append("The exam's variants have changed since this notebook was handed out.")
    placed = match(layout, work.cells)
    recognised = _recognise(layout, work, placed, flags)
    shared = list(flags)
    answers = Answers(layout, Regions(layout, placed, flags), flags)
    marked = any(slot is not None and layout.slots[slot].role == "answer" for slot, _ in placed)
    if not marked and not (is_notebook and recognised) and _badly_divided(layout, work, answers, recognised):
        _divide_whole(layout, work, answers)
        flags = [
            *shared,
            "Nothing marks all the answers, so the code was shared out by the names it defines.",
        ]
    else:
        search_elsewhere(answers)
    found = {label: answers.found[label] for label in layout.exercises}
    answered = [x for x, answer in found.items() if not all(answers.is_blank(x, s) for s in answer.cells)]
    if not recognised and not marked and not answered:
        raise Unreadable(
            "holds nothing of this exam: none of its cells, and none of the names that it asks for"
        )
    added = {part: tuple(cells) for part, cells in answers.added.items() if cells}
    return len(answered), Submission(student, answers=found, added=added, flags=tuple(flags))


def _recognise(layout: Layout, work: Work, placed: list[Placed], flags: list[str]) -> bool:
    """Whether the file keeps any of the paper's text. Raises if it shows itself to be another exam."""
    labels = {cell.label for cell in work.cells if cell.role == "answer"}
    if labels and not labels & layout.exercises.keys() and not work.student:
        named = ", ".join(f"`{label}`" for label in sorted(labels)[:5])
        raise Unreadable(f"is another exam: its exercises are {named}")
    texts = [(slot, cell) for slot, cell in placed if slot is not None and not layout.slots[slot].code]
    if work.title and work.title != layout.title:
        # Titles such as "Exercise 1" are the same in every exam, so only the prose can tell.
        prose = [is_copy(layout, at, cell) for at, cell in texts if layout.slots[at].role == "prose"]
        if sum(prose) * 2 < sum(cell.role == "prose" for cell in work.cells) - 1 or not any(prose):
            raise Unreadable(f"is another exam, {work.title!r}")
        flags.append(f"The notebook was released under another title, {work.title!r}.")
    return bool(texts)


def _badly_divided(layout: Layout, work: Work, answers: Answers, recognised: bool) -> bool:
    if not recognised:
        return True
    written = set().union(*(code.words(cell.source, layout.language) for cell in work.cells if cell.code))
    for label, exercise in layout.exercises.items():
        names, cells = layout.names[label], answers.found[label].cells
        defined = any(names & code.defines(cell.source, layout.language) for cell in work.cells if cell.code)
        if defined and not any(names & code.words(cell, layout.language) for cell in cells):
            return True
        headed = layout.answer[label] - 1 in answers.regions.fixed
        if not cells and not headed and not exercise.question and (not names or names & written):
            return True
    return False


def _divide_whole(layout: Layout, work: Work, answers: Answers) -> None:
    coded = [label for label, exercise in layout.exercises.items() if not exercise.question]
    cells = [cell.source for cell in work.cells if cell.code and cell.source.strip()]
    shared = Script(layout, coded, cells).answers() if cells else {}
    answers.found.update({label: shared.get(label, Answer()) for label in coded})
    answers.added.clear()


def _own_files(paper: Exam, upload: Upload, graded: str) -> dict[str, bytes]:
    """The files beside the graded one and below it, except any that would hide one of the exam's."""
    folder = posixpath.dirname(graded) + "/" * ("/" in graded)
    files: dict[str, bytes] = {}
    folders: set[str] = set()
    for name, data in upload.files.items():
        path = name.removeprefix(folder)
        above = {path[:at] for at, letter in enumerate(path) if letter == "/"}
        wanted = name != graded and name.startswith(folder) and suffix(name) != ".ipynb"
        # An archive can hold both `a` and `a/b`, and a folder can't.
        if wanted and not _is_exams(paper, path) and path not in folders and not above & files.keys():
            files[path] = data
            folders |= above
    return files


def _is_exams(paper: Exam, path: str) -> bool:
    path = path.casefold()
    for theirs in map(str.casefold, paper.files):
        stem, ending = posixpath.splitext(theirs)
        if (
            fnmatch(path, theirs)
            or path == theirs
            or path.startswith(f"{theirs}/")
            or theirs.startswith(f"{path}/")
        ):
            return True
        # Python would import a package or a compiled module in preference to the exam's `name.py`.
        if ending == ".py" and (path.startswith(f"{stem}/") or fnmatch(path, f"{stem}.*so")):
            return True
    return False


def _off_colab(submission: Submission, paper: Exam) -> Submission:
    if paper.language != "python":
        return submission
    files = [*submission.files, *paper.files]

    def cleaned(cells: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(without_colab(cell, files) if uses_colab(cell) else cell for cell in cells)

    questions = {exercise.label for exercise in paper.exercises if exercise.question}
    answers = {
        label: Answer(
            a.cells if label in questions else cleaned(a.cells), cleaned(a.before), cleaned(a.after)
        )
        for label, a in submission.answers.items()
    }
    added = {part: cleaned(cells) for part, cells in submission.added.items()}
    if (answers, added) == (submission.answers, submission.added):
        return submission
    flag = "Lines that work only on Colab were skipped, or pointed at the exam's files."
    return replace(submission, answers=answers, added=added, flags=(*submission.flags, flag))
