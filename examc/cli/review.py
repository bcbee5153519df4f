from pathlib import Path

import click


@click.command("review")
@click.argument("results", type=click.Path(path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes any free port.")
@click.option("--anonymous", is_flag=True, help="Start with the names hidden.")
@click.option("--marker", help="Your name in the history of marks. By default, your login.")
def command(results: Path, port: int, anonymous: bool, marker: str | None) -> None:
    """Mark by hand and review the results, in a browser on this machine."""
    from examc.gradebook.marking import this_user
    from examc.review import serve

    serve(results, port, marker or this_user(), anonymous, announce=click.echo)
