import sys

import click


@click.command()
def command() -> None:
    """Say what protection is in force on this machine.

    It starts a real kernel and tries each wall. The exit code is 1 if any is missing.
    """
    from jupyter_client.kernelspec import find_kernel_specs

    from examc.runner import limits, policy
    from examc.runner.probes import probe
    from examc_kernels import sandbox

    click.echo(f"Python {sys.version.split()[0]}; Jupyter kernels: {', '.join(sorted(find_kernel_specs()))}")
    if reason := policy.why_no_sandbox():
        click.echo(
            f"No sandbox: {reason}. Building works; grading needs --no-sandbox, and then only limits hold."
        )
        sys.exit(1)
    click.echo(f"Sandbox: Landlock version {sandbox.landlock.abi()} and seccomp")
    walls = dict(probe())
    for name, held in walls.items():
        click.echo(f"  {name:<28}{'blocked' if held else 'OPEN'}")
    click.echo(
        f"Limits: each exercise's time and memory; {limits.PROCESSES} processes; {limits.THREADS} threads; "
        f"{limits.size(limits.DISK)} of files, {limits.size(sandbox.FILE_SIZE)} in one"
    )
    sys.exit(0 if all(walls.values()) else 1)
