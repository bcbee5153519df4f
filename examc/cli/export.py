import sys
from pathlib import Path

import click

from examc.model.problems import ExamcError

_FORMATS = ["json", "csv", "long", "canvas", "moodle", "blackboard", "brightspace", "feedback", "notebooks"]


@click.command("export")
@click.argument("results", type=click.Path(path_type=Path))
@click.option("--format", "format_", type=click.Choice(_FORMATS, case_sensitive=False), default="json")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write here, not to standard output.")
@click.option("--roster", type=click.Path(path_type=Path), help="The gradebook exported from the LMS.")
@click.option("--column", help="The LMS column to fill in. By default, the one named like the exam.")
def command(
    results: Path, format_: str, output: Path | None, roster: Path | None, column: str | None
) -> None:
    """Write the results for an LMS, a spreadsheet or a program.

    \b
    json       everything, with each check
    csv        a row for each student
    long       a row for each student and exercise
    canvas, moodle, blackboard, brightspace
               the LMS's own gradebook file (--roster), filled in
    feedback   a zip of the feedback pages
    notebooks  a zip of the executed notebooks
    """
    from examc.reports import export_results

    stream = sys.stdout.buffer
    if not output and format_ in ("feedback", "notebooks") and stream.isatty():
        raise ExamcError(f"That is a zip file. Name it with -o {format_}.zip")
    for warning in export_results(results, format_, output or stream, roster=roster, column=column):
        click.echo(warning, err=True)
