"""`stopwatch.py REPORT COMMAND...` runs the command and writes its exit code, wall and CPU seconds and peak MB.

A child's peak memory starts at its parent's, so the parent has to be a small process such as this one.
"""

import os
import signal
import sys
import time

PATIENCE_SECONDS = 600

report, *command = sys.argv[1:]
began = time.perf_counter()
child = os.posix_spawn(command[0], command, os.environ)
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
signal.alarm(PATIENCE_SECONDS)
_, status, usage = os.wait4(child, 0)
wall = time.perf_counter() - began
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
with open(report, "w") as file:  # noqa: PTH123
    print(os.waitstatus_to_exitcode(status), wall, usage.ru_utime + usage.ru_stime, peak, file=file)
