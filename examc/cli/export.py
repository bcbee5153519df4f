import sys
from pathlib import Path

import click

from examc.model.problems import ExamcError

_FILE = click.Path(path_type=Path, dir_okay=False)


@click.command("export")
@click.argument("results", type=click.Path(path_type=Path))
@click.option(
    "--format", "kind", type=str.lower, metavar="FORMAT", default="json", help="One of those above."
)
@click.option("-o", "--output", type=_FILE, help="Write here, not to standard output.")
@click.option("--roster", type=_FILE, help="The gradebook exported from the LMS.")
@click.option("--column", help="The LMS column to fill in. By default, the one named like the exam.")
@click.option("--scale/--no-scale", default=True, help="Fit the marks to what that column is out of.")
def command(
    results: Path, kind: str, output: Path | None, roster: Path | None, column: str | None, scale: bool
) -> None:
    """Write the results for an LMS, a spreadsheet or a program.

    \b
    json             everything, with each check
    csv              a row for each student
    long             a row for each student and exercise
    canvas, moodle, blackboard, brightspace
                     the LMS's own gradebook file (--roster), filled in
    feedback         a zip of the feedback pages
    moodle-feedback  the same, named for Moodle's upload of feedback files
    notebooks        a zip of the executed notebooks
    """
    from examc.reports.exports import ZIP_FORMATS, export_results

    if not output and kind in ZIP_FORMATS and sys.stdout.isatty():
        raise ExamcError(f"That is a zip file. Name it with -o {kind}.zip")
    for note in export_results(
        results, kind, output or sys.stdout.buffer, roster=roster, column=column, scale=scale
    ):
        click.echo(note, err=True)
