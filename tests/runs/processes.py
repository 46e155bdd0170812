"""Real processes that can be killed. They are forked from one that has imported kgan and done nothing else."""

import contextlib
import json
import multiprocessing
import os
import socket
import sys

import pytest

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["kgan", "pytest"])
PATIENCE = 900


def _enter(function, arguments, environment, log):
    os.environ.update(environment | {"CUDA_VISIBLE_DEVICES": ""})
    os.chdir(log.parent)
    with log.open("w") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    function(*arguments)


@contextlib.contextmanager
def started(function, *arguments, log, **environment):
    """Runs in the folder of `log`, which gets all that it prints."""
    process = CONTEXT.Process(target=_enter, args=(function, arguments, environment, log))
    process.start()
    process.log = log
    try:
        yield process
    finally:
        process.kill()
        process.join()


def finish(*processes, code=0):
    """Waits for them, and returns what they printed."""
    for process in processes:
        process.join(PATIENCE)
        if process.exitcode != code:
            pytest.fail(f"exit code {process.exitcode}:\n" + "\n".join(p.log.read_text()[-3000:] for p in processes))
    return [process.log.read_text() for process in processes]


@contextlib.contextmanager
def two_workers(function, *arguments, folder):
    """A chief and a worker on loopback, each in a folder of its own, as on hosts that share no disk."""
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        cluster = {"worker": [f"127.0.0.1:{server.getsockname()[1]}" for server in (first, second)]}
    with contextlib.ExitStack() as stack:
        processes = []
        for index in range(2):
            (home := folder / str(index)).mkdir(exist_ok=True)
            config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
            environment = {"TF_CONFIG": config, "no_proxy": "127.0.0.1", "no_grpc_proxy": "127.0.0.1"}
            processes.append(stack.enter_context(started(function, *arguments, log=home / "log.txt", **environment)))
        yield processes
