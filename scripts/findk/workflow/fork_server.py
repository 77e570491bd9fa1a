"""Start local jobs by forking one process that has the libraries loaded.

Importing NumPy and SciPy takes longer than clustering at one k, and a run has some fifty jobs.
This process lives as long as the run, and imports the coming stages' modules between requests.
Its standard input is a listening socket, on which `client.py` submits jobs.
"""

import atexit
import gc
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from findk.utils.parallel import count_cpus
from findk.workflow import client

PRELOAD_COMMAND = "--preload"  # in place of a function's name
PARENT_CHECK_INTERVAL = 0.2  # seconds


def start_server() -> None:
    """Start the server on Linux, where forking is safe. Jobs also run without it."""
    if sys.platform != "linux":
        return
    directory = TemporaryDirectory(prefix="findk-")  # accessible to this user alone
    atexit.register(directory.cleanup)
    address = str(Path(directory.name, "server"))
    with socket.socket(socket.AF_UNIX) as listener, suppress(OSError):
        listener.bind(address)
        listener.listen(128)
        command, environment = (
            client.build_python_command(__name__, []),
            client.build_job_environment(),
        )
        server = subprocess.Popen(command, stdin=listener.fileno(), env=environment)
        atexit.register(server.kill)
        os.environ[client.ADDRESS_VARIABLE] = address


def request_preload(modules_by_function: dict[str, list[str]]) -> None:
    """Tell the server which modules each stage function of this run will import."""
    with socket.socket(socket.AF_UNIX) as connection, suppress(OSError, KeyError):
        connection.connect(os.environ[client.ADDRESS_VARIABLE])
        fields = [PRELOAD_COMMAND, json.dumps(modules_by_function)]
        connection.sendall(client.encode_request([field.encode() for field in fields]))


def _import_modules(modules: list[str]) -> None:
    for module in modules:
        with suppress(Exception):  # the job will raise the same error, and report it
            import_module(module)


def _read_request(connection: socket.socket) -> list[str]:
    """Return the request's fields, or none if the client was killed while sending."""
    line = connection.makefile().readline()
    return list(map(os.fsdecode, bytes.fromhex(line).split(b"\0"))) if line[-1:] == "\n" else []


def _run_job(connection: socket.socket, request: list[str]) -> None:
    from findk.workflow import runner

    def exit_with_client() -> None:
        with suppress(OSError):
            connection.recv(1)
        os._exit(1)

    threading.Thread(target=exit_with_client, daemon=True).start()
    connection.sendall(bytes([runner.main(request[:-1], request[-1])]))


def _fork_worker(connection: socket.socket, request: list[str]) -> dict[int, int]:
    """Return the worker's process id, keyed by a pipe that closes when it exits."""
    gc.freeze()  # or a collection in the worker would copy every page
    read_end, write_end = os.pipe()
    if (process_id := os.fork()) == 0:
        try:
            _run_job(connection, request)
        finally:
            os._exit(0)
    os.close(write_end)
    return {read_end: process_id}


def serve_requests() -> None:
    """Fork a worker for each request until Snakemake, the parent process, exits."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()  # jobs are short
    listener, snakemake_id = socket.socket(fileno=0), os.getppid()
    _import_modules(["findk.workflow.runner", "pandas"])  # Arrow imports pandas in any job
    workers, pending_imports = dict[int, int](), dict[str, list[str]]()
    while os.getppid() == snakemake_id:
        # More workers than processors would only compete for the cache and the memory.
        watched = [*workers, listener.fileno()] if len(workers) <= count_cpus() else [*workers]
        ready = select.select(watched, [], [], 0 if pending_imports else PARENT_CHECK_INTERVAL)[0]
        if not ready:
            _import_modules(pending_imports.pop(next(iter(pending_imports), ""), []))
        elif ready[0] in workers:
            os.close(ready[0])
            os.waitpid(workers.pop(ready[0]), 0)
        else:
            with listener.accept()[0] as connection:
                request = _read_request(connection)
                if request[:1] == [PRELOAD_COMMAND]:
                    pending_imports = json.loads(request[1])
                elif request:
                    _import_modules(pending_imports.pop(request[0], []))
                    workers |= _fork_worker(connection, request)
    for process_id in workers.values():  # Snakemake was killed; the next run must not race them
        os.kill(process_id, signal.SIGKILL)


if __name__ == "__main__":
    serve_requests()
