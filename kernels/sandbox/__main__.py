"""`python -m examc_kernels.sandbox POLICY COMMAND...` runs a stock kernel, and ends it with its grader.

POLICY is JSON; `null` means no confinement. This process must lead its process group.
"""

import json
import os
import signal
import sys

from . import die_with_parent, enter


def main() -> None:
    policy, command = json.loads(sys.argv[1]), sys.argv[2:]
    grader = os.getppid()
    child = os.fork()
    if not child:
        die_with_parent()
        if policy:
            enter(policy)
        for restored in (signal.SIGPIPE, signal.SIGINT):
            signal.signal(restored, signal.SIG_DFL)
        os.execvp(command[0], command)

    def end_if_orphaned(*_: object) -> None:
        if os.getppid() != grader:
            os.killpg(0, signal.SIGKILL)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, end_if_orphaned)
    signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)
    os.waitpid(child, 0)
    os.killpg(0, signal.SIGKILL)


main()
