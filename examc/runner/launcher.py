"""Starts each of an exam's kernels in a fresh folder, the fastest way that this machine allows."""

import errno
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

from msgspec import Struct

from examc.model.exam import Exam
from examc.model.problems import MachineError
from examc.runner import foreign, languages, policy, preloading
from examc.runner.kernel import Channel, Kernel
from examc.runner.template import PYTHON, Fork, Template
from examc_kernels.sandbox import Policy, folders

if TYPE_CHECKING:
    from examc.runner.jupyter import JupyterChannel

FORK, STOCK = "examc-fork", "examc-sandbox"
_TEMPLATES = 4


class Settings(Struct, frozen=True):
    """How kernels are started. `secrets` are paths that stay unreadable even inside a readable folder.

    `landlock` uses an older version of Landlock than the machine has, to test what older machines do.
    """

    sandbox: bool = True
    provisioner: str = ""
    secrets: tuple[str, ...] = ()
    landlock: int = 0

    def verify(self) -> None:
        if self.sandbox and self.provisioner not in ("", FORK, STOCK):
            raise MachineError(
                f"examc's sandbox doesn't reach the kernels of the provisioner {self.provisioner}. "
                "Add --no-sandbox if that provisioner confines them itself."
            )
        if self.sandbox:
            policy.require_sandbox()


class Launcher:
    """Owns the templates and the scratch folder. `files` are copied into every working directory."""

    def __init__(
        self,
        exam: Exam,
        files: Mapping[str, bytes],
        settings: Settings | None = None,
        scratch: Path | None = None,
    ) -> None:
        self.exam, self.files, self.settings = exam, files, settings or Settings()
        self.settings.verify()
        self._python = exam.kernel == "python3"
        if exam.language != "python":
            foreign.register()
        self._language = languages.installed(exam.kernel)
        self.scratch = (scratch or Path(tempfile.mkdtemp(prefix="examc-"))).resolve()
        self._preload = (preloading.for_exam if self._python else languages.preload)(exam)
        self._templates: dict[frozenset[str], Template] = {}
        forking = ("", FORK) if self._python else ("",) if self._language.template else ()
        self._forks = sys.platform == "linux" and self.settings.provisioner in forking
        wanted = self.settings.provisioner
        self._provisioner = wanted if wanted and (self._forks or wanted != FORK) else STOCK
        self._coming: list[tuple[Path, JupyterChannel]] = []
        if self._forks:
            self._template(self._preload)

    def policy(self, *extra: str) -> Policy | None:
        if not self.settings.sandbox:
            return None
        secrets = (*self.settings.secrets, str(self.scratch))
        readable = (*self.exam.readable, *self._language.readable, *extra)
        return policy.policy_for(readable, secrets, self.exam.network, self.settings.landlock)

    def _template(self, preload: frozenset[str]) -> Template:
        template = self._templates.pop(preload, None)
        if template is None or not template.alive:
            template = Template(
                sorted(preload), self.policy(), self.scratch, self._language.template or PYTHON
            )
        self._templates[preload] = template
        # The exam's own stays: the solution's kernels are its children.
        spare = [key for key in self._templates if key not in (self._preload, preload)]
        for key in spare[: max(0, len(self._templates) - _TEMPLATES)]:
            self._templates.pop(key).close()
        return template

    def start(self, files: Mapping[str, bytes] = {}, code: str = "", trusted: bool = False) -> Kernel:
        """`files` join the exam's, which win. `code` is what it will run, to preload its libraries.

        A `trusted` kernel runs only the author's code, and may use the files that checks make for a student.
        """
        if not self._language.found:
            raise languages.missing(self.exam.kernel)
        if not self._forks and self._provisioner == STOCK and not trusted:
            return self._start_cold(files)
        home = self._new_home()
        try:
            given = self._furnish(home, files)
            channel = self._channel(home, code, [str(self.scratch)] if trusted else [])
            return Kernel(channel, home, given, self._python and isinstance(channel, Fork))
        except BaseException:
            folders.remove(str(home))
            raise

    def _new_home(self) -> Path:
        home = Path(tempfile.mkdtemp(prefix="k", dir=self.scratch))
        (home / "tmp").mkdir()
        (home / "work").mkdir()
        return home

    def _furnish(self, home: Path, files: Mapping[str, bytes]) -> int:
        total = 0
        for name, content in (*self.files.items(), *files.items()):
            path = home / "work" / name
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    total += file.write(content) + (16 << 10)
            except OSError as error:
                # A student's file whose name is taken or impossible is left out.
                if error.errno not in (errno.EEXIST, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL):
                    raise MachineError(
                        f"A working folder could not be filled in {self.scratch}: {error}"
                    ) from error
        return total

    def _channel(self, home: Path, code: str, shared: list[str]) -> Channel:
        preload = preloading.for_answers(code, self._preload) if self._python else self._preload
        template = self._template(preload) if self._forks else None
        if template and not self.settings.provisioner:
            fork = template.fork(home, write=[str(home), *shared])
            return languages.Aborting(fork) if self.exam.kernel == languages.RACKET else fork
        channel = self._stock(home, shared, template)
        channel.connect()
        return channel

    def _stock(self, home: Path, shared: list[str], template: Template | None = None) -> "JupyterChannel":
        from examc.runner.jupyter import JupyterChannel

        return JupyterChannel(self.exam, home, shared, self._provisioner, self.policy, template)

    def _start_cold(self, files: Mapping[str, bytes]) -> Kernel:
        """The next kernel starts while this one works. It is ready before it can see a student's files."""
        while len(self._coming) < 2:
            home = self._new_home()
            self._coming.append((home, self._stock(home, [])))
        home, channel = self._coming.pop(0)
        channel.connect()
        try:
            return Kernel(channel, home, self._furnish(home, files))
        except BaseException:
            channel.close()
            raise

    def close(self) -> None:
        while self._coming:
            self._coming.pop()[1].close()
        while self._templates:
            self._templates.popitem()[1].close()
        folders.remove(str(self.scratch))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()
