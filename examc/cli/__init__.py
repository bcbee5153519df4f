"""The `examc` command. Each module here is one sub-command, held in its `command` variable."""

import errno
import pkgutil
from importlib import import_module
from typing import Any

import click

from examc import __version__
from examc.model.problems import ExamcError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(__path__):
            if module.name.rstrip("_") == cmd_name:
                command: click.Command = import_module(f"{__name__}.{module.name}").command
                return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ExamcError as error:
            click.echo(error, err=True)
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            click.echo(f"{error.filename or 'examc'}: {error.strerror or error}", err=True)
        ctx.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
def main() -> None:
    """Compile exams into Jupyter notebooks, and grade them in isolated kernels.

    \b
    examc new midterm
    examc build midterm/exam.md -o out
    examc grade out/exam.bundle submissions -o results
    """
