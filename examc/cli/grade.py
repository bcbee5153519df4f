import sys
from pathlib import Path
from typing import Any

import click

_SHOWN_MOVES = 30


@click.command()
@click.argument("exam", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    "results",
    default="results",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the results.",
)
@click.option(
    "-j", "--jobs", type=click.IntRange(1), help="Students graded at once.  [default: the usable cores]"
)
@click.option(
    "--feedback",
    type=click.Choice(["full", "hints"], case_sensitive=False),
    default="full",
    help="`hints` shows nothing of the solution, the checks or their values.",
)
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Class list, to name students and report those who are missing.",
)
@click.option("--force", is_flag=True, help="Grade even those whose work and checks are unchanged.")
@click.option("--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@click.option(
    "--provisioner", metavar="NAME", default="", help="Start kernels through this jupyter_client provisioner."
)
@click.option("--no-sandbox", is_flag=True, help="Run students' code with your own rights.")
def command(exam: Path, submissions: Path, results: Path, no_sandbox: bool, **options: Any) -> None:
    """Grade a class. Run it again to resume or regrade.

    EXAM is a bundle or an exam's source. SUBMISSIONS is a folder, a zip or one file.
    """
    from examc.batch import grade_exam
    from examc.reports.summary import printable

    with click.progressbar(
        length=1, label="Grading", file=sys.stderr, show_pos=True, hidden=not sys.stderr.isatty()
    ) as bar:

        def progress(done: int, total: int) -> None:
            bar.length = total
            bar.update(done - bar.pos)

        try:
            report = grade_exam(
                exam, submissions, results, sandbox=not no_sandbox, progress=progress, **options
            )
        except KeyboardInterrupt:
            click.echo("\nStopped. Nothing graded is lost, and the same command carries on.", err=True)
            sys.exit(130)
    if report.unchanged:
        click.echo(f"Graded {report.graded}; {report.unchanged} unchanged since the last run.")
    if report.moves:
        click.echo(f"Marks moved for {len(report.moves)}:")
        for move in report.moves[:_SHOWN_MOVES]:
            click.echo(f"  {printable(move)}")
        if more := report.moves[_SHOWN_MOVES:]:
            click.echo(f"  and {len(more)} more")
    click.echo(report.summary)
