"""`examc build`"""

import contextlib
from pathlib import Path

import click

from examc.model.problems import ExamcError


@click.command("build")
@click.argument("source", type=click.Path(path_type=Path))
@click.option("-o", "--out", type=click.Path(path_type=Path), default="out", help="Folder to write.")
@click.option(
    "--roster", type=click.Path(path_type=Path), help="Class list: build a notebook for each student."
)
@click.option(
    "--replace-variants", is_flag=True, help="Let this build change variants that were built before."
)
@click.option("--watch", is_flag=True, help="Build again after each change, until Ctrl-C.")
def command(source: Path, out: Path, roster: Path | None, replace_variants: bool, watch: bool) -> None:
    """Make the student notebook and the bundle from an exam.

    SOURCE is Markdown (.md, .Rmd, .qmd) or a notebook. Hand out OUT/student, which every build replaces.
    Keep OUT/exam.bundle for grading: it holds the solutions.
    """
    from examc.build import BUNDLE, build_exam
    from examc.build.watch import changes

    def build() -> None:
        bundle = build_exam(source, out, roster=roster, replace_variants=replace_variants)
        exercises = bundle.paper(next(iter(bundle.variants), "")).exercises
        points = sum(exercise.options.points for exercise in exercises)
        click.echo(
            f"{bundle.exam.title}: {len(exercises)} exercise{'s' * (len(exercises) != 1)}, worth {points:g}."
        )
        click.echo(f"Hand out  {out / 'student'}\nKeep      {out / BUNDLE}")
        if bundle.exam.varies and not roster:
            click.echo("Everyone gets the same variant. Give --roster for one each.")
        elif bundle.exam.providers and len(bundle.variants) > 1 == len(set(bundle.variants.values())):
            click.echo("The data provider gave everyone the same values. Does it set a seed of its own?")

    if not watch:
        build()
        return
    with contextlib.suppress(KeyboardInterrupt):
        for _ in changes(source, out, roster):
            try:
                build()
            except (ExamcError, OSError) as error:
                click.echo(error, err=True)
            click.echo("Watching for changes. Press Ctrl-C to stop.")
