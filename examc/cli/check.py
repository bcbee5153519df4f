import sys
from pathlib import Path

import click


@click.command()
@click.argument("exam", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--variants", type=click.IntRange(1, 10_000), default=10, help="Papers to try, if they differ.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1), help="Papers graded at once.  [default: the usable cores]"
)
@click.option("--no-sandbox", is_flag=True, help="Run the exam's code with your own rights.")
def command(exam: Path, variants: int, strict: bool, jobs: int | None, no_sandbox: bool) -> None:
    """Try an exam on its own solutions, starters and sample answers.

    Exits 0 if every solution earns full marks, no starter does, and each sample earns what it should.
    """
    from examc.rehearsal import check_exam

    rehearsal = check_exam(exam, variants=variants, jobs=jobs, sandbox=not no_sandbox)
    for finding in rehearsal.findings:
        click.echo(finding, err=True)
    faults = sum(finding.fatal for finding in rehearsal.findings)
    counts = {
        "exercise": rehearsal.exercises,
        "paper": rehearsal.papers,
        "fault": faults,
        "warning": len(rehearsal.findings) - faults,
    }
    click.echo(
        "Tried {} on {}: {}, {}.".format(*(f"{n} {noun}{'s' * (n != 1)}" for noun, n in counts.items()))
    )
    if faults or (strict and rehearsal.findings):
        sys.exit(1)
