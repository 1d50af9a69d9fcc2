"""Real Dask processes on loopback, and other things that the cluster tests share."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil


def until(condition, seconds=60):
    """Wait for something to become true, and return it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


def result(pool, future):
    """Wait as the sampler does."""
    until(lambda: pool.check() or future.done())
    return future.result()


def closed_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class StockCluster:
    """`dask scheduler` and `dask worker`, as a user would start them."""

    def __init__(self, folder, *options):
        self.folder, self.file, self.processes = folder, folder / "scheduler.json", []
        self.scheduler = self._start(
            "dask_scheduler", "--port", "0", "--scheduler-file", self.file, *options
        )

    @property
    def address(self):
        def read():
            with suppress(OSError, ValueError):
                return json.loads(self.file.read_text())["address"]

        return until(read)

    def add_worker(self, *options):
        """It runs in an empty folder, so it finds none of the driver's files."""
        return self._start(
            "dask_worker", "--scheduler-file", self.file, "--nthreads", "1", "--no-nanny", *options
        )

    def _start(self, program, *options):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = subprocess.Popen(
            [sys.executable, "-m", f"distributed.cli.{program}", *loopback, *map(str, options)],
            cwd=self.folder,
            env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)},
            stderr=subprocess.DEVNULL,
        )
        self.processes.append(process)
        return process

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
