"""The real command in a process of its own, under the operating system's resource limits."""

import os
import subprocess
import sys

GB = 1024**3
COMMAND = [sys.executable, "-m", "agenteval_action"]


def capped(*argv, memory=GB, cpu_seconds=60, file_bytes=None, env=None):
    """CPU time is capped in place of wall time, which depends on what else the machine does."""
    import resource

    def set_limits():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        if file_bytes is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))

    return subprocess.run(
        [*COMMAND, *map(str, argv)],
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | (env or {}),
        preexec_fn=set_limits,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )
