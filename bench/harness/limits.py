"""Time and memory at a large size, at ten times that, and past the stated limit."""

import json
import smtplib
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from .processes import PATIENCE, Command, free_port, serving
from .rig import Rig, exact_test, print_table, site
from .sink import OTHER, SENDER, mail
from .table import page_with

KB, MB = 1000, 1000_000


@dataclass
class Trial:
    seconds: float = 0
    memory: float = 0
    """proofwalk's own peak resident size, in MB."""
    outcome: str = ""

    def read_memory(self, pid: int) -> None:
        with suppress(OSError):
            for line in Path(f"/proc/{pid}/status").read_text().splitlines():
                if line.startswith("VmHWM:"):
                    self.memory = int(line.split()[1]) * 1024 / MB


@contextmanager
def timed(pid: int) -> Iterator[Trial]:
    trial, began = Trial(), time.perf_counter()
    yield trial
    trial.seconds = time.perf_counter() - began
    trial.read_memory(pid)


def whole_run(command: Command) -> Trial:
    quiet = subprocess.DEVNULL
    run = subprocess.Popen(
        command.words, cwd=command.folder, stdout=quiet, stderr=quiet
    )
    with timed(run.pid) as trial:
        while run.poll() is None:
            trial.read_memory(run.pid)
            time.sleep(0.001)
    trial.outcome = f"exit {run.returncode}"
    return trial


@contextmanager
def on_a_dashboard(rig: Rig) -> Iterator[tuple[Trial, int, int]]:
    """Times the block, and gives it the HTTP and SMTP ports."""
    http, smtp = free_port(), free_port()
    ports = ["--port", str(http), "--smtp-port", str(smtp)]
    command = Command([rig.binary, "serve", *ports], rig.folder())
    with serving(command, http, smtp) as server, timed(server.pid) as trial:
        yield trial, http, smtp


def test_of(size: int) -> str:
    step = 'click the "Next" button'
    return exact_test([step] * (size // (len(step) + 3)), 'the page shows "Done"')


def test_file(rig: Rig, size: int) -> Trial:
    project = rig.project_with(test_of(size))
    return whole_run(rig.proofwalk(project, "http://127.0.0.1", "--dry-run"))


def api_body(rig: Rig, size: int) -> Trial:
    body = json.dumps({"text": test_of(size)})
    with on_a_dashboard(rig) as (trial, http, _):
        api = HTTPConnection("127.0.0.1", http, timeout=PATIENCE)
        # The refusal may come before all of the body has gone.
        with suppress(ConnectionError):
            api.request(
                "POST", "/api/drafts", body, {"Content-Type": "application/json"}
            )
        trial.outcome = f"HTTP {api.getresponse().status}"
        api.close()
    return trial


def delivery(rig: Rig, recipients: list[str], message: bytes) -> Trial:
    with (
        on_a_dashboard(rig) as (trial, _, smtp),
        smtplib.SMTP("127.0.0.1", smtp, "localhost", PATIENCE) as client,
    ):
        client.ehlo()
        client.mail(SENDER)
        statuses = [client.rcpt(recipient)[0] for recipient in recipients]
        trial.outcome = f"SMTP {max(*statuses, client.data(message)[0])}"
    return trial


def big_mail(line_length: int | None, rig: Rig, size: int) -> Trial:
    line = b"x" * (line_length or size) + b"\r\n"
    body = line * max(1, size // len(line))
    return delivery(rig, [OTHER], b"Subject: Big\r\n\r\n" + body)


def recipients(rig: Rig, count: int) -> Trial:
    addresses = [f"reader{number}@example.test" for number in range(count)]
    return delivery(rig, addresses, mail(OTHER, "To many"))


def connections(rig: Rig, count: int) -> Trial:
    with ExitStack() as held, on_a_dashboard(rig) as (trial, _, smtp):
        for _ in range(count):
            client = socket.create_connection(("127.0.0.1", smtp), PATIENCE)
            trial.outcome = f"SMTP {held.enter_context(client).recv(3).decode()}"
    return trial


def text_from_the_app(step: str, check: str, rig: Rig, size: int) -> Trial:
    text = "lorem ipsum\n" * (size // 12) + "the end"
    page = '<a href="/big.txt" download="big.txt">Get</a>'
    project = rig.project_with(exact_test([step], check))
    with site(lambda path: page if path == "/" else text) as url:
        return whole_run(rig.proofwalk(project, url))


def snapshot(rig: Rig, rows: int) -> Trial:
    """Through MCP, whose first answer is what a model would be shown."""
    project = rig.project_with(exact_test(["Look at the orders."], "all is well"))
    greeting = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "bench", "version": "1"},
    }
    start = {"name": "start_test", "arguments": {"file": "tests-specs/test.md"}}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": greeting},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": start},
    ]
    page, pipe = page_with(rows), subprocess.PIPE
    with site(lambda _: page) as url:
        words = [
            str(rig.binary),
            "mcp",
            "--browser",
            str(rig.browser),
            "--base-url",
            url,
        ]
        with (
            subprocess.Popen(
                words, cwd=project, stdin=pipe, stdout=pipe, text=True
            ) as server,
            timed(server.pid) as trial,
        ):
            assert server.stdin and server.stdout
            for message in messages:
                print(
                    json.dumps({"jsonrpc": "2.0", **message}),
                    file=server.stdin,
                    flush=True,
                )
                answer = server.stdout.readline() if "id" in message else ""
            parts = json.loads(answer)["result"]["content"]
            shown = "".join(part.get("text", "") for part in parts)
            trial.outcome = f"{len(shown.encode()) / KB:.0f} KB shown"
    return trial


download = partial(
    text_from_the_app,
    'click the "Get" link',
    'the download "big.txt" contains "the end"',
)
response = partial(
    text_from_the_app, 'send GET to "/big.txt"', 'the response shows "the end"'
)

# Each with its large size, and a size past its limit.
SUBJECTS: list[tuple[str, Callable[[Rig, int], Trial], int, int | None]] = [
    ("Test file, bytes", test_file, 6 * KB, 600 * KB),
    ("API body, bytes", api_body, 6 * KB, 20 * MB),
    ("Mail, bytes", partial(big_mail, 76), 5 * MB, 100 * MB),
    ("Line in a mail, bytes", partial(big_mail, None), 5 * MB, 100 * MB),
    ("Recipients", recipients, 100, 1001),
    ("Connections", connections, 49, 501),
    ("Download, bytes", download, 5 * MB, 100 * MB),
    ("Probe response, bytes", response, 100 * KB, 10 * MB),
    ("Snapshot, table rows", snapshot, 500, None),
]


def limits(rig: Rig) -> None:
    def cell(subject: Callable[[Rig, int], Trial], size: int | None) -> str:
        if size is None:
            return ""
        trials = [subject(rig, size) for _ in range(rig.rounds)]
        seconds = median(trial.seconds for trial in trials)
        memory = median(trial.memory for trial in trials)
        outcomes = " or ".join(sorted({trial.outcome for trial in trials}))
        return f"{size:,}: {seconds * 1000:,.0f} ms, {memory:.0f} MB, {outcomes}"

    print_table(
        ["What", "Large", "Ten times that", "Past the limit"],
        (
            [name, *(cell(subject, size) for size in (large, large * 10, past))]
            for name, subject, large, past in SUBJECTS
        ),
        f"Medians of {rig.rounds}. Memory is the peak resident size of proofwalk's own process.",
    )
