import sys
from pathlib import Path
from typing import Any

import click

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("homework", type=click.Path(exists=True, path_type=Path))
@click.argument("tests", type=_FILE)
@click.option(
    "-o",
    "--output",
    "results",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write grades.csv, feedback pages and a gradebook to this folder.",
)
@click.option("--points", type=click.FloatRange(0, 1e6), default=100, help="What the homework is worth.")
@click.option(
    "--timelimit",
    type=click.FloatRange(0, 86400, min_open=True),
    default=5,
    help="CPU seconds for each test.",
)
@click.option("--name", default="", help="The homework's file name, as the tests import it.")
@click.option("--solution", type=_FILE, help="A model answer, for tests that compare with one.")
@click.option("--file", "files", type=_FILE, multiple=True, help="A file for every working directory.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1), help="Files graded at once.  [default: the usable cores]"
)
@click.option("--no-sandbox", is_flag=True, help="Run students' code with your own rights.")
def command(homework: Path, tests: Path, no_sandbox: bool, **options: Any) -> None:
    """Grade plain files against a test file, with no exam.

    HOMEWORK is one .py, .R or .rkt file, or a folder or zip with a file or a folder for each student.
    """
    from examc.rehearsal import grade_files
    from examc.reports.summary import printable

    reports, faulty = {}, False
    for result in grade_files(homework, tests, sandbox=not no_sandbox, **options):
        mark = result.exercises[0] if result.exercises else None
        earned = f"{round(mark.points, 2):g}/{mark.max_points:g} " if mark and mark.points is not None else ""
        notes = [mark.message, *result.flags] if mark else [*result.flags]
        if mark and homework.is_file():
            failed = [check for check in mark.checks if not check.passed]
            notes = [note for note in notes if all(note != check.message for check in failed)]
            notes += [f"{check.name.partition(chr(10))[0]}: {check.message}" for check in failed]
        heading = f"{printable(result.student)}: {earned}{(mark or result).status}"
        reports[result.student] = [heading, *(f"  {printable(n, 400)}" for n in dict.fromkeys(notes) if n)]
        faulty |= bool(mark and mark.status == "check_error")
    for _, lines in sorted(reports.items()):
        click.echo("\n".join(lines))
    if faulty:
        sys.exit(1)
