"""IPython, arranged to publish Jupyter messages and to cost little in a fresh fork."""

import base64
import linecache
import re
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from .surroundings import adapt, run_command, when_imported

_PLOTS = f"{__package__}.plots"
# A cell with none of these is plain Python, and can skip IPython's tokenizer.
_MAYBE_MAGIC = re.compile(r"\A\s*[ \t,;/]|^\s*(?:[%!?,;/]|>>>|\.\.\.:|In \[)|=\s*[%!]|\?\s*$", re.MULTILINE)
# Nor is it one line, such as `pip install x`, that IPython would take for a magic without its %.
_NO_AUTOMAGIC = re.compile(r"\n|\A(?:import |from |def |\w+ = )")


def _jsonable(bundle: dict[str, Any]) -> dict[str, Any]:
    return {k: base64.b64encode(v).decode() if isinstance(v, bytes) else v for k, v in bundle.items()}


class _Results(DisplayHook):
    shell: Any

    def quiet(self) -> bool:
        """IPython would look for the closing semicolon in a history that isn't kept."""
        return ";" in self.shell.cell and bool(self.semicolon_at_end_of_expression(self.shell.cell))

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        content = {"data": _jsonable(format_dict), "metadata": {}, "execution_count": self.prompt_count}
        self.shell.publish("execute_result", content)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Displays(DisplayPublisher):
    shell: Any

    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        self.shell.publish("display_data", {"data": _jsonable(data), "metadata": {}})

    def clear_output(self, wait: bool = False) -> None:
        self.shell.publish("clear_output", {"wait": wait})


class Shell(InteractiveShell):
    publish: Callable[[str, dict[str, Any]], None]

    @classmethod
    def create(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell: Shell = cls.instance(config=config, displayhook_class=_Results, display_pub_class=_Displays)
        when_imported("matplotlib.figure", shell._display_figures)
        adapt(shell)
        return shell

    def _display_figures(self, module: Any) -> None:
        def png(figure: Any) -> bytes:
            from . import plots

            return plots.png(figure)

        self.display_formatter.formatters["image/png"].for_type(module.Figure, png)  # type: ignore[union-attr]

    def execute(self, code: str) -> dict[str, Any] | None:
        """Run a cell, and return the error that it raised, if any."""
        self.cell = code
        self._error: dict[str, Any] | None = None
        if _PLOTS in sys.modules:
            sys.modules[_PLOTS].start_cell()
        result = self.run_cell(code, store_history=False)
        self.execution_count += 1
        if _PLOTS in sys.modules:
            failure = self._error
            try:
                sys.modules[_PLOTS].show()
            except Exception:  # noqa: BLE001  A figure that can't be drawn is the student's error to see.
                self.showtraceback()
            self._error = failure
        if self._error is None and (error := result.error_before_exec or result.error_in_exec):
            self.showtraceback((type(error), error, error.__traceback__))
        return self._error

    def transform_cell(self, raw_cell: str) -> str:
        if _NO_AUTOMAGIC.search(raw_cell.strip()) and not _MAYBE_MAGIC.search(raw_cell):
            return raw_cell + "\n"
        return str(super().transform_cell(raw_cell))

    def should_run_async(self, raw_cell: str, **kwargs: Any) -> bool:
        return ("await" in raw_cell or "async" in raw_cell) and super().should_run_async(raw_cell, **kwargs)

    def _tee(self, channel: str) -> Any:
        """IPython would keep a copy of all output."""
        return nullcontext()

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """Report the student's own frames only. IPython's rich traceback takes a tenth of a second."""
        error: Any = (exc_tuple or sys.exc_info())[1]
        places = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        lines = [
            f"line {line}{'' if code.co_name[0] == '<' else ', in ' + code.co_name}: "
            + linecache.getline(code.co_filename, line or 0).strip()
            for code, line in places
            if code.co_filename.startswith("<ipython-input")
        ]
        text = str(error)
        if isinstance(error, SyntaxError):
            lines.append(f"line {error.lineno}: {(error.text or '').strip()}")
            text = error.msg
        name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        self._error = {
            "ename": name,
            "evalue": text[:2000],
            "traceback": [*lines[-8:], f"{name}: {text[:2000]}"],
        }
        self.publish("error", self._error)

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def system(self, cmd: str) -> None:
        """`!command`, without the terminal that IPython would open for it."""
        run_command(self, cmd, lambda command: subprocess.run(command, shell=True, check=False).returncode)

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        """`%matplotlib` has nothing to choose: figures always go to the feedback."""
        return None, "inline"

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit
