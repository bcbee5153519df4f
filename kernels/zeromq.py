"""The kernel's end of Jupyter's ZeroMQ sockets, for clients other than examc's own grader."""

import json
import threading
from typing import Any

import zmq
from jupyter_client.session import Session

_SOCKETS = {
    "shell": zmq.ROUTER,
    "control": zmq.ROUTER,
    "stdin": zmq.ROUTER,
    "iopub": zmq.PUB,
    "hb": zmq.ROUTER,
}


class ZeroMQ:
    """Serves one request at a time. `connection` is the content of a connection file."""

    def __init__(self, connection: dict[str, Any]) -> None:
        scheme = connection["signature_scheme"]
        self._session = Session(key=connection["key"].encode(), signature_scheme=scheme, username="kernel")
        self._sockets: dict[str, Any] = {}
        context = zmq.Context()
        joint = "-" if connection["transport"] == "ipc" else ":"
        for name, kind in _SOCKETS.items():
            self._sockets[name] = context.socket(kind)
            self._sockets[name].bind(
                f"{connection['transport']}://{connection['ip']}{joint}{connection[name + '_port']}"
            )
        threading.Thread(target=zmq.proxy, args=(self._sockets["hb"],) * 2, daemon=True).start()
        self._request: Any = None
        self._prompted = False

    def receive(self) -> tuple[str, bytes]:
        if self._prompted:
            self._prompted = False
            reply: Any = self._session.recv(self._sockets["stdin"], mode=0)[1]
            return "input_reply", json.dumps(reply["content"]).encode()
        self._finish()
        self._asker = zmq.select([self._sockets["control"], self._sockets["shell"]], [], [])[0][0]
        self._route, self._request = self._session.recv(self._asker, mode=0)
        self.send("status", b'{"execution_state": "busy"}')
        return self._request["msg_type"], json.dumps(self._request["content"]).encode()

    def send(self, kind: str, content: bytes) -> None:
        socket, route = (
            (self._asker, self._route) if kind.endswith("_reply") else (self._sockets["iopub"], None)
        )
        if kind == "input_request":
            socket, route, self._prompted = self._sockets["stdin"], self._route, True
        self._session.send(socket, kind, json.loads(content), parent=self._request, ident=route)

    def _finish(self) -> None:
        if self._request is not None:
            self.send("status", b'{"execution_state": "idle"}')
