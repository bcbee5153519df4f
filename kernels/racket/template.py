"""Keeps a warm Racket that forks a kernel on request, and hands each fork the sandbox's rules to adopt."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any

from .. import forking, sandbox
from ..python.frames import Frames
from . import built


def main() -> None:
    racket, control = sys.argv[1], socket.socket(fileno=int(sys.argv[2]))
    policy = json.loads(Frames(control).receive()[1])["policy"]
    folder = built(racket, Path(os.environ["XDG_CACHE_HOME"]))
    line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)

    def before_start() -> None:
        sandbox.die_with_parent()
        if policy:
            sandbox.restrain()

    with theirs:
        subprocess.Popen(
            [racket, str(folder / "template.rkt")], stdin=theirs.fileno(), preexec_fn=before_start
        )
    calls = sandbox.adoption(policy) if policy else {}

    def ask(order: dict[str, Any], *descriptors: int) -> int:
        socket.send_fds(line, [json.dumps(order).encode()], descriptors)
        return int(line.recv(32))

    def start(channel: Frames, order: Any) -> int:
        order, connection = {**order, **calls}, channel.connection.fileno()
        if not policy:
            return ask(order, connection)
        rules = sandbox.landlock.ruleset(policy["abi"], policy["read"], policy["write"] + order["write"])
        try:
            return ask(order, connection, rules)
        finally:
            os.close(rules)

    if not line.recv(32):
        sys.exit("Racket ended before it was ready.")
    forking.serve(control, start, lambda pid: ask({"wait": pid}))


if __name__ == "__main__":
    main()
