"""What every benchmark shares: its settings, scratch folders, servers and the form of its output."""

import json
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .processes import BenchError, Command, free_port, serving

REPOSITORY = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Mailpit:
    url: str
    smtp_port: int


@dataclass(frozen=True)
class Rig:
    binary: Path
    browser: Path
    scratch: Path
    rounds: int
    jobs: int | None
    """None leaves the number to proofwalk."""
    quiet_time: float

    @property
    def workers(self) -> int:
        """Playwright's."""
        return self.jobs or len(os.sched_getaffinity(0))

    @property
    def workers_told(self) -> str:
        if self.jobs:
            return f"Workers: {self.jobs}."
        return "proofwalk picks its number of workers."

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def proofwalk(
        self, project: Path, base_url: str, *options: str, verb: str = "run"
    ) -> Command:
        """Runs the project's tests-specs, and leaves the results in its `out`."""
        common = ["--no-model", "--out", "out", "--base-url", base_url]
        common += ["--mail-quiet-time", str(self.quiet_time)]
        common += ["--jobs", str(self.jobs)] if self.jobs else []
        return Command(
            [self.binary, verb, "--browser", self.browser, *common, *options], project
        )

    def project_with(self, test: str) -> Path:
        project = self.folder()
        (project / "tests-specs").mkdir()
        (project / "tests-specs" / "test.md").write_text(test, encoding="utf-8")
        return project

    @contextmanager
    def demo(self, smtp_port: int) -> Iterator[str]:
        # From a copy, since PSS would charge the demo for half of the pages of a shared program file.
        folder, port = self.folder(), free_port()
        program = shutil.copy(self.binary, folder)
        with serving(
            Command(
                [program, "demo", "--port", str(port), "--smtp-port", str(smtp_port)],
                folder,
            ),
            port,
        ):
            yield f"http://127.0.0.1:{port}"

    @contextmanager
    def mailpit(self, smtp_port: int | None = None) -> Iterator[Mailpit]:
        program = shutil.which("mailpit") or shutil.which(
            Path.home() / ".cache/proofwalk/mailpit/bin/mailpit"
        )
        if not program:
            raise BenchError("Mailpit is missing; run scripts/install-mail-servers")
        http, smtp = free_port(), smtp_port or free_port()
        addresses = ["--listen", f"127.0.0.1:{http}", "--smtp", f"127.0.0.1:{smtp}"]
        options = [
            "--database",
            "mail.db",
            "--max",
            "0",
            "--quiet",
            "--smtp-disable-rdns",
            "--disable-version-check",
        ]
        with serving(
            Command([program, *addresses, *options], self.folder()), http, smtp
        ):
            yield Mailpit(f"http://127.0.0.1:{http}", smtp)


def results_in(project: Path) -> list[dict[str, Any]]:
    tests: list[dict[str, Any]] = json.loads(
        (project / "out" / "result.json").read_text(encoding="utf-8")
    )["tests"]
    return tests


def exact_test(
    steps: Iterable[str], validation: str, mailbox: str | None = None
) -> str:
    fields = "Entry URL: /\n" + (f"Mailbox: {mailbox}\n" if mailbox else "")
    listed = "".join(f"- {step}\n" for step in steps)
    return f"{fields}\nInstructions:\n{listed}\nValidations:\n1. {validation}\n"


@contextmanager
def site(page_at: Callable[[str], str]) -> Iterator[str]:
    """Serves the HTML that `page_at` gives for each path, and yields the site's address."""

    class Pages(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = page_at(self.path).encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            # A reader may hang up on a body that is past its limit.
            with suppress(ConnectionError):
                self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Keeps requests out of the output."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def print_table(
    head: Sequence[str], rows: Iterable[Sequence[str]], method: str
) -> None:
    for cells in [head, ["---"] * len(head), *rows]:
        print(f"| {' | '.join(cells)} |")
    print(f"\n{method}\n", flush=True)
