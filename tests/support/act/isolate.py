"""Runs inside the new namespace: `isolate.py CHANNEL PORTS COMMAND...`.

The tests' servers live outside it. So it listens on their ports here, sends the listening sockets out over the
channel, and then becomes the command.
"""

import os
import socket
import subprocess
import sys

channel, ports, *command = sys.argv[1:]
assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == [], "not isolated"
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
listeners = [socket.create_server(("127.0.0.1", int(port)), backlog=128) for port in ports.split(",")]
with socket.socket(fileno=int(channel)) as outside:
    socket.send_fds(outside, [b"."], [listener.fileno() for listener in listeners])
os.execvp(command[0], command)
