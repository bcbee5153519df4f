from pathlib import Path
from typing import Any

import click

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("gradescope")
@click.argument("exam", type=_FILE)
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="autograder.zip",
    help="The zip to write.",
)
@click.option(
    "--visibility",
    type=click.Choice(["after_published", "after_due_date", "visible", "hidden"]),
    default="after_published",
    help="When students see their marks.",
)
@click.option(
    "--feedback",
    type=click.Choice(["full", "hints"]),
    help="Whether they see solutions and expected values. By default, only once marks are published.",
)
@click.option("--roster", type=_FILE, help="The class list with emails, for variants and extensions.")
@click.option(
    "--requirements", type=_FILE, help="Packages to install, in place of those that the exam imports."
)
def command(exam: Path, out: Path, **choices: Any) -> None:
    """Pack an exam or its bundle as a Gradescope autograder."""
    from examc.gradescope import export_autograder

    packages = export_autograder(exam, out, **choices)
    click.echo(f"Wrote {out}, which installs {', '.join(['this examc', *packages])}.")
    click.echo("Upload it under Configure Autograder. It holds the solutions, so keep it from students.")
