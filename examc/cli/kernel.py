"""`examc kernel`"""

from pathlib import Path

import click


@click.command("kernel")
@click.option(
    "--prefix",
    type=click.Path(file_okay=False, path_type=Path),
    help="Install below this folder, such as a virtual environment or /usr/local, instead of for this user.",
)
def command(prefix: Path | None) -> None:
    """Add the Racket kernel to Jupyter, for students. Grading doesn't need this."""
    import json
    import sys
    import tempfile

    from jupyter_client.kernelspec import KernelSpecManager

    from examc.runner.languages import RACKET, racket_command

    # The compiled folder is left out, as each user's cache has its own.
    _, *arguments, _ = racket_command()
    spec = {"argv": [sys.executable, *arguments], "display_name": "Racket", "language": "racket"}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, RACKET)
        folder.mkdir()
        (folder / "kernel.json").write_text(json.dumps(spec, indent=1), encoding="utf-8")
        installed = KernelSpecManager().install_kernel_spec(
            str(folder), user=not prefix, prefix=str(prefix) if prefix else None
        )
    click.echo(f"The Racket kernel is installed in {installed}")
