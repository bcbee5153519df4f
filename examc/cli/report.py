from pathlib import Path

import click


@click.command("report")
@click.argument("results", type=click.Path(path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="By default, RESULTS/report.html.")
@click.option("--anonymous", is_flag=True, help="Leave out names, links to papers and similar pairs.")
def command(results: Path, output: Path | None, anonymous: bool) -> None:
    """Write the class report: scores, common mistakes, plots and similar answers."""
    from examc.reports.class_report import write_report

    click.echo(write_report(results, output, anonymous=anonymous))
