"""Starting a server on loopback, and measuring its processes."""

import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import psutil

from benchmarks.peers import QUIET


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    def __init__(self, process, port):
        self.process, self.url = psutil.Process(process.pid), f"http://127.0.0.1:{port}"
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=300)

    @property
    def family(self):
        return [self.process, *self.process.children(recursive=True)]

    def cpu_seconds(self):
        return sum(sum(process.cpu_times()[:2]) for process in self.family)

    def memory_mib(self):
        return sum(process.memory_info().rss for process in self.family) / 2**20


@contextmanager
def running(command, path, body, cwd=None, key=None):
    """`command(port)` starts it. Yields once it has answered `body`, in `first_answer` seconds."""
    port = free_port()
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    start = time.perf_counter()
    process = subprocess.Popen([*map(str, command(port))], cwd=cwd, env=QUIET, **streams)
    server = Server(process, port)
    server.client.headers.update({"X-API-Key": key} if key else {})
    try:
        while not _answers(server, path, body):
            if process.poll() is not None or time.perf_counter() - start > 60:
                raise RuntimeError(f"no answer from {command(port)}")
            time.sleep(0.01)
        server.first_answer = time.perf_counter() - start
        yield server
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in server.family:
                member.kill()
        process.wait()


def _answers(server, path, body):
    try:
        return server.client.post(path, json=body).is_success
    except httpx.TransportError:
        return False
