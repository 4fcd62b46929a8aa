"""Each command of the stand-in for Slurm: it passes its call to the socket beside it."""

import marshal
import os
import socket
import sys

directory, name = os.path.split(sys.argv[0])
script = sys.stdin.read() if name == "sbatch" else ""
controller = socket.socket(socket.AF_UNIX)
controller.connect(f"{directory}/socket")
controller.sendall(marshal.dumps((name, sys.argv[1:], script, dict(os.environ))))
output, error = marshal.load(controller.makefile("rb"))
os.write(2, error.encode())
print(output, end="", flush=True)
# The socket closes only as the process ends, which the controller waits for.
os._exit(1 if error else 0)
