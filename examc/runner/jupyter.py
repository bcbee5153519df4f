"""A Channel to any kernel that jupyter_client can start."""

import base64
import json
import os
import shutil
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import zmq
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager, NoSuchKernel
from jupyter_client.manager import KernelManager

from examc.model.exam import Exam
from examc.model.problems import MachineError
from examc.runner import languages, policy
from examc.runner.limits import Stopped
from examc.runner.template import Template
from examc_kernels.python.frames import ASKING, LIMIT, REPLY_MIME
from examc_kernels.sandbox import Policy, folders

_PATIENCE = 120
_NO_VALUES = "Checks can't read values from this kernel. Check its output or its code, or use `inside=True`"


class _Specs(KernelSpecManager):
    """Python's and Racket's kernels are this installation's, whatever a kernelspec of that name says."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        if kernel_name == languages.RACKET:
            command = languages.racket_command()
            return KernelSpec(argv=command, resource_dir=command[-1])
        specs = KernelSpecManager(kernel_dirs=[]) if kernel_name == "python3" else KernelSpecManager()
        return specs.get_kernel_spec(kernel_name)


class JupyterChannel:
    """A stock kernel gets each request as a cell, replies by a display, and asks back through `input`.

    With no adapter, the only request that it can answer is `rerun`, which is a cell anyway.
    """

    def __init__(
        self,
        exam: Exam,
        home: Path,
        shared: list[str],
        provisioner: str,
        rules_for: Callable[..., Policy | None],
        template: Template | None,
    ) -> None:
        self._home = home
        self._adapter = languages.ADAPTERS.get(exam.language)
        self._queue: deque[tuple[str, bytes]] = deque()
        self._asked = self._native = False
        self._manager = KernelManager(kernel_name=exam.kernel, kernel_spec_manager=_Specs())
        self._manager.connection_file = str(home / "kernel.json")
        if os.name == "posix":
            self._manager.transport, self._manager.ip = "ipc", str(home / "k")
        try:
            spec: Any = self._manager.kernel_spec
        except NoSuchKernel:
            raise languages.missing(exam.kernel) from None
        program = sys.executable if spec.argv[0] == "python" else shutil.which(spec.argv[0]) or spec.argv[0]
        if not os.path.isabs(program) and provisioner == "examc-sandbox" and "{" not in program:
            raise languages.missing(exam.kernel)
        config: dict[str, Any] = {}
        if template:
            config = {"template": template, "home": str(home), "write": [str(home), *shared]}
        elif provisioner == "examc-sandbox":
            prefixes = (str(path.parent.parent) for path in (Path(program), Path(program).resolve()))
            if rules := rules_for(spec.resource_dir, *policy.installation(*prefixes)):
                # A kernel that wraps a shell or a REPL drives it through a terminal.
                rules["terminals"] = not languages.answers_requests(exam)
                config = {"rules": {**rules, "write": [*rules["write"], str(home), *shared]}}
        spec.metadata = {"kernel_provisioner": {"provisioner_name": provisioner, "config": config}}
        environment = policy.common_environment(program) | policy.environment(home)
        environment |= languages.installed(exam.kernel).environment
        self._client: Any = None
        with self._starting(), (home / "log").open("wb") as log:
            folder = str(home / "work")
            self._manager.start_kernel(
                cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self.leader: int | None = getattr(self._manager.provisioner, "pid", None)
        self.pid: int | None = None

    @contextmanager
    def _starting(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError, ModuleNotFoundError, zmq.ZMQError, Stopped) as error:
            log = (self._home / "log").read_text(errors="replace")[-1000:]
            self.close()
            name = self._manager.kernel_name
            raise MachineError(f"The {name} kernel could not be started: {error}. {log}") from error

    def connect(self) -> None:
        """Wait until the kernel is ready. It has been starting since this channel was made."""
        with self._starting():
            self._connect()

    def _connect(self) -> None:
        context: Any = zmq.Context.instance()
        context.setsockopt(zmq.MAXMSGSIZE, LIMIT)
        context.setsockopt(zmq.RECONNECT_IVL, 10)
        self._client = self._manager.client(context=context)
        self._client.start_channels(hb=False, control=False)
        channels = (self._client.iopub_channel, self._client.stdin_channel, self._client.shell_channel)
        self._sockets = [channel.socket for channel in channels]
        # Until the subscription has reached the kernel, what it publishes is lost.
        deadline = time.monotonic() + _PATIENCE
        while True:
            self._begin("kernel_info", self._client.kernel_info())
            while not self._reply and time.monotonic() < deadline:
                self._pump(0.05)
            self._pump(0.01)
            if self._heard or time.monotonic() > deadline:
                break
        self._native = (self._reply or {}).get("implementation") == "examc"
        self._queue.clear()
        if self._adapter and not self._native:
            self._begin("execute", self._client.execute(self._adapter.start, silent=True))
            while (self.receive(0.05) or ("",))[0] != "execute_reply" and time.monotonic() < deadline:
                pass
        if not self._reply or self._reply.get("status", "ok") != "ok":
            raise RuntimeError((self._reply or {}).get("evalue", "it did not answer"))

    def _begin(self, verb: str, message_id: str) -> None:
        self._verb, self._id = verb, message_id
        self._reply: dict[str, Any] | None = None
        self._answer = b""
        self._idle = self._heard = False

    def send(self, kind: str, content: bytes) -> None:
        if kind == "input_reply":
            self._client.input(json.loads(content)["value"])
        elif kind == "examc_request" and self._asked:
            self._asked = False
            self._client.input(content.decode())
        elif kind == "execute_request" or self._native:
            message = self._client.session.msg(kind, json.loads(content))
            self._client.shell_channel.send(message)
            self._begin(kind.removesuffix("_request"), message["header"]["msg_id"])
        elif self._adapter:
            cell = self._adapter.answer % base64.b64encode(content).decode()
            self._execute(cell, self._adapter.silent)
        elif (request := json.loads(content))["op"] == "rerun":
            self._execute(request["args"][0], silent=False)
        else:
            value = {"seed": None, "names": ["tuple"]}.get(request["op"], ["unfit", _NO_VALUES])
            self._queue.append(("examc_reply", json.dumps({"value": value}).encode()))

    def _execute(self, cell: str, silent: bool) -> None:
        self._begin("examc", self._client.execute(cell, silent, False, allow_stdin=True, stop_on_error=False))

    def _relayed(self, reply: dict[str, Any]) -> bytes:
        if self._adapter:
            return self._answer
        error = ["error", 1, ["builtin", "RuntimeError"], str(reply.get("evalue", "")), None]
        return json.dumps({"value": None} if reply.get("status") == "ok" else {"raised": error}).encode()

    def receive(self, timeout: float) -> tuple[str, bytes] | None:
        if not self._queue:
            self._pump(timeout)
        return self._queue.popleft() if self._queue else None

    def _pump(self, timeout: float) -> None:
        ready = zmq.select(self._sockets, [], [], timeout)[0]
        if not ready and not self._manager.is_alive():
            raise Stopped("crashed", "ended the kernel")
        for socket in ready:
            try:
                message = self._client.session.recv(socket)[1]
                if message["parent_header"].get("msg_id") == self._id:
                    self._heard |= socket is self._sockets[0]
                    self._take(message["msg_type"], message["content"])
            except Exception as error:
                raise Stopped("crashed", "broke the kernel's connection to the grader") from error

    def _take(self, kind: str, content: dict[str, Any]) -> None:
        if kind.endswith("_reply"):
            self._reply = content
            if self._adapter and str(content.get("evalue")).startswith(self._adapter.exhausted):
                content["ename"] = "MemoryError"
        elif kind == "status":
            self._idle = content["execution_state"] == "idle"
        elif kind == "display_data" and REPLY_MIME in content["data"]:
            self._answer = content["data"][REPLY_MIME].encode()
        elif kind == "input_request" and content["prompt"].startswith(ASKING):
            self._asked = True
            self._queue.append(("examc_reply", content["prompt"].removeprefix(ASKING).encode()))
        else:
            self._queue.append((kind, json.dumps(content, default=str).encode()))
        if self._reply is not None and self._idle:
            self._idle = False
            relayed = self._verb == "examc" and not self._native
            reply = self._relayed(self._reply) if relayed else json.dumps(self._reply, default=str).encode()
            self._queue.append((f"{self._verb}_reply", reply))

    def interrupt(self) -> None:
        self._manager.interrupt_kernel()

    def close(self) -> None:
        if self._client:
            self._client.stop_channels()
        with suppress(RuntimeError):
            self._manager.shutdown_kernel(now=True)
        folders.remove(str(self._home))
