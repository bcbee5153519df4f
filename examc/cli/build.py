from pathlib import Path

import click


@click.command("build")
@click.argument("source", type=click.Path(path_type=Path))
@click.option("-o", "--out", type=click.Path(path_type=Path), default="out", help="Folder to write.")
def command(source: Path, out: Path) -> None:
    """Make the student notebook and the bundle from an exam."""
    from examc.build import build_exam

    build_exam(source, out)
