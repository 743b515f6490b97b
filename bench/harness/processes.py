"""Starts servers, and measures a command with every process that it starts. Linux only."""

import ctypes
import os
import resource
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
PATIENCE = 30


class BenchError(Exception):
    """A figure could not be taken, or would not be true."""


@dataclass(frozen=True)
class Command:
    words: Sequence[str | Path]
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)

    @contextmanager
    def started(self) -> Iterator[subprocess.Popen[bytes]]:
        """Ends the command on leaving. If it had failed, its output becomes the error."""
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("PROOFWALK_")
        }
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen(
                self.words,
                cwd=self.folder,
                env={**inherited, **self.variables},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
            try:
                yield process
            finally:
                status = process.poll()
                # A browser is often started by a script, which passes no signal on.
                for pid in with_descendants({process.pid}) if status is None else ():
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGTERM)
                process.wait()
                if status:
                    log.seek(0)
                    output = log.read().decode(errors="replace")[-4000:]
                    raise BenchError(
                        f"{self.words[0]} ended with status {status}:\n{output}"
                    )


@dataclass
class Usage:
    """Times are seconds. Memory is peak PSS in MB, and 0 if it was not sampled."""

    wall: float = 0
    cpu: float = 0
    memory: float = 0
    own_memory: float = 0


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(command: Command, *ports: int) -> Iterator[subprocess.Popen[bytes]]:
    with command.started() as process:
        give_up = time.monotonic() + PATIENCE
        for port in ports:
            while not accepts(port):
                if process.poll() is not None or time.monotonic() > give_up:
                    raise BenchError(
                        f"{command.words[0]} did not listen on port {port}"
                    )
                time.sleep(0.02)
        yield process


def accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def children(pid: int) -> set[int]:
    found: set[int] = set()
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                found.update(map(int, (thread / "children").read_text().split()))
    return found


def with_descendants(pids: set[int]) -> set[int]:
    return pids.union(*(with_descendants(children(pid)) for pid in pids))


def pss(pid: int) -> float:
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
            if line.startswith("Pss:"):
                return int(line.split()[1]) * 1024 / 1e6
    return 0


def cpu_of_ended_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Command, sample_every: float | None = None) -> Usage:
    """Runs the command to its end. Servers that were already running are left out."""
    # A browser's processes may outlive their parent. Adopting them keeps their CPU time and memory in the count.
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise BenchError(
            "this system does not let a process adopt its orphaned descendants"
        )
    servers = children(os.getpid())
    usage = Usage()
    ended = threading.Event()

    def sample(own: int) -> None:
        while not ended.wait(sample_every):
            sizes = {
                pid: pss(pid)
                for pid in with_descendants(children(os.getpid()) - servers)
            }
            usage.memory = max(usage.memory, sum(sizes.values()))
            usage.own_memory = max(usage.own_memory, sizes.get(own, 0))

    cpu_before, began = cpu_of_ended_children(), time.perf_counter()
    with command.started() as process:
        sampler = threading.Thread(target=sample, args=[process.pid], daemon=True)
        sampler.start()
        process.wait()
        usage.wall = time.perf_counter() - began
        ended.set()
        sampler.join()
    give_up = time.monotonic() + PATIENCE
    while orphans := children(os.getpid()) - servers:
        if time.monotonic() > give_up:
            raise BenchError(
                f"{command.words[0]} left processes running: {sorted(orphans)}"
            )
        for orphan in orphans:
            os.waitpid(orphan, os.WNOHANG)
        time.sleep(0.01)
    usage.cpu = cpu_of_ended_children() - cpu_before
    if sample_every and not usage.memory:
        raise BenchError(
            "no memory could be read: /proc lacks `children` or `smaps_rollup`"
        )
    return usage
