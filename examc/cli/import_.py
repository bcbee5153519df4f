from pathlib import Path

import click


@click.command("import")
@click.argument("source", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="exam.md",
    help="The exam to write: .md or .ipynb.",
)
@click.option("--force", is_flag=True, help="Replace files that are there already.")
def command(source: Path, out: Path, force: bool) -> None:
    """Turn an nbgrader, otter or learnr document into an exam."""
    from examc.importers import import_exam

    imported = import_exam(source, out, force=force)
    for note in imported.notes:
        click.echo(note)
    counts = (
        f"exercises: {imported.exercises}, points: {imported.points:g}, other files: {len(imported.files)}"
    )
    click.echo(f"Wrote {out} from {imported.tool} ({counts}).")
    if imported.faults:
        click.echo("\n".join(["Put these right before you build it:", *map(str, imported.faults)]))
    else:
        click.echo(f"Next: examc check {out}")
