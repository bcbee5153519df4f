from pathlib import Path

import click

from examc.model.problems import ExamcError

_FILE = click.Path(path_type=Path, dir_okay=False)


@click.command("marks")
@click.argument("results", type=click.Path(path_type=Path))
@click.option("--out", type=_FILE, help="Write a CSV sheet of the answers that a person marks.")
@click.option("--exercise", multiple=True, help="With --out: every answer to this exercise. May be repeated.")
@click.option("--in", "in_", type=_FILE, help="Take the points and comments from a sheet.")
@click.option("--overwrite", is_flag=True, help="With --in: replace marks made since the sheet was written.")
@click.option("--drop", multiple=True, metavar="STUDENT", help="Remove a student from the results.")
@click.option("--refresh", is_flag=True, help="Only bring grades.csv and the feedback pages up to date.")
def command(
    results: Path,
    out: Path | None,
    exercise: tuple[str, ...],
    in_: Path | None,
    overwrite: bool,
    drop: tuple[str, ...],
    refresh: bool,
) -> None:
    """Mark in a spreadsheet.

    \b
    examc marks results --out marks.csv
    examc marks results --in marks.csv
    """
    from examc.gradebook import Gradebook
    from examc.gradebook.marking import this_user
    from examc.reports import Publisher
    from examc.reports.sheet import read_sheet, write_sheet

    if sum(map(bool, (out, in_, drop, refresh))) != 1 or (exercise and not out) or (overwrite and not in_):
        raise click.UsageError("Give one of --out [--exercise], --in [--overwrite], --drop and --refresh.")
    with Gradebook(results) as book:
        if out:
            click.echo(f"Answers in {out}: {write_sheet(book, out, exercise)}. Fill in points and comment.")
            return
        if in_:
            click.echo(f"Marks changed: {read_sheet(book, in_, this_user(), overwrite)}.")
        if unknown := [student for student in drop if not book.stem(student)]:
            raise ExamcError(f"{results} has no student {unknown[0]!r}. Spell it as grades.csv does.")
        for student in drop:
            book.drop(student)
            click.echo(f"Removed {student}.")
        Publisher(book).refresh()
