"""A job's command: `python -S -P client.py FUNCTION NAME=INPUT... --output DIRECTORY <<< JSON`.

It sends the job to the run's fork server and waits. Without a server (under Slurm or conda, off
Linux, or pasted into a shell) it executes the runner itself. Every import here delays every job.
"""

import _socket
import os
import sys

ADDRESS_VARIABLE = "FINDK_FORK_SERVER"
# Single-threaded BLAS gives the same results on any number of cores; stages shard by themselves.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# By default glibc unmaps every large temporary array, and the next one page-faults again.
MALLOC_TUNING = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}


def build_python_command(module: str, arguments: list[str]) -> list[str]:
    return [sys.executable, "-P", "-m", module, *arguments]


def encode_request(fields: list[bytes]) -> bytes:
    return b"\0".join(fields).hex().encode() + b"\n"


def build_job_environment() -> dict[str, str]:
    package_parent = __file__.rsplit(os.sep, 3)[0]
    python_path = os.pathsep.join(filter(None, [package_parent, os.environ.get("PYTHONPATH")]))
    single_threaded = dict.fromkeys(THREAD_VARIABLES, "1")
    return {**os.environ, **single_threaded, **MALLOC_TUNING, "PYTHONPATH": python_path}


if __name__ == "__main__":
    connection = _socket.socket(_socket.AF_UNIX)
    if ADDRESS_VARIABLE in os.environ and connection.connect_ex(os.environ[ADDRESS_VARIABLE]) == 0:
        request = [*map(os.fsencode, sys.argv[1:]), sys.stdin.buffer.read()]
        connection.sendall(encode_request(request))
        (exit_status,) = connection.recv(1) or [1]
        sys.exit(exit_status)
    command = build_python_command("findk.workflow.runner", sys.argv[1:])
    os.execve(sys.executable, command, build_job_environment())
