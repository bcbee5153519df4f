"""For a container without Landlock: root starts each kernel as a user of its own, who owns nothing else."""

import errno
import os
import secrets
import socket
from pathlib import Path
from typing import Any

from jupyter_client.connect import KernelConnectionInfo

from examc.runner.provisioners import SandboxProvisioner

_FIRST_USER, _USERS = 30_000, 30_000


class UserProvisioner(SandboxProvisioner):
    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        home = Path(kwargs["cwd"]).parent
        taken = {path.lstat().st_uid for path in home.parent.iterdir()}
        while (user := _FIRST_USER + secrets.randbelow(_USERS)) in taken:
            pass
        home.parent.chmod(0o711)
        for path in (home, *home.rglob("*")):
            os.chown(path, user, user, follow_symlinks=False)
        kwargs["env"] = {**kwargs["env"], "USER": "student"}
        offline = {} if os.environ.get("EXAMC_NETWORK") else {"preexec_fn": _network_filter().load}
        return await super().launch_kernel(cmd, user=user, group=user, extra_groups=[], **offline, **kwargs)


def _network_filter() -> Any:
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for family in (socket.AF_INET, socket.AF_INET6):
        internet = pyseccomp.Arg(0, pyseccomp.MASKED_EQ, 0xFFFFFFFF, family)
        rules.add_rule(pyseccomp.ERRNO(errno.EACCES), "socket", internet)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "io_uring_setup")
    return rules
