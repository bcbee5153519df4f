"""examc's two ways of starting a kernel, as jupyter_client provisioners."""

import json
import os
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

import psutil
import traitlets
from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.provisioning.local_provisioner import LocalProvisioner

from examc.runner import policy
from examc.runner.template import Fork, Template
from examc_kernels.sandbox import folders


class SandboxProvisioner(LocalProvisioner):
    """Starts any kernel the ordinary way, under `rules`, and ends it with the process that asked for it."""

    rules = traitlets.Dict(None, allow_none=True)

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        if os.name == "posix":
            cmd = [sys.executable, "-P", "-m", "examc_kernels.sandbox", json.dumps(self.rules), *cmd]
        return await super().launch_kernel(cmd, **kwargs)


class _Forked:
    """As much of Popen as LocalProvisioner uses."""

    stdin = stdout = stderr = None

    def __init__(self, fork: Fork) -> None:
        self.fork, self.pid = fork, fork.leader

    def poll(self) -> int | None:
        try:
            return 0 if psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE else None
        except psutil.NoSuchProcess:
            return 0

    def wait(self) -> int:
        return 0

    def send_signal(self, number: int) -> None:
        self.fork.signal(number)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)

    terminate = kill


class ForkProvisioner(LocalProvisioner):
    """Forks a Python kernel from a warm template. Given none, it starts one, with no sandbox."""

    template = traitlets.Instance(Template, allow_none=True)
    home = traitlets.Unicode()
    write = traitlets.List[str]()
    _fork: Fork | None = None
    _scratch: Path | None = None

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        if self.template is None:
            self._scratch = Path(tempfile.mkdtemp(prefix="examc-"))
            self.template, self.home = Template([], None, self._scratch), str(self._scratch)
            Path(policy.environment(self._scratch)["TMPDIR"]).mkdir()
        connection = {k: v.decode() if isinstance(v, bytes) else v for k, v in self.connection_info.items()}
        folder = str(kwargs.get("cwd") or Path.cwd())
        self._fork = self.template.fork(
            Path(self.home), folder=folder, write=self.write, connection=connection
        )
        self.process = _Forked(self._fork)  # type: ignore[assignment]
        self.pid = self.pgid = self._fork.leader
        return self.connection_info

    async def cleanup(self, restart: bool = False) -> None:
        if self._fork:
            self._fork.close()
        if self._scratch and self.template:
            self.template.close()
            folders.remove(str(self._scratch))
            self.template = self._scratch = None
        await super().cleanup(restart)
