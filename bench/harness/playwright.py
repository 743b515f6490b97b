"""Runs a project of bench/playwright, and reads its report."""

import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .processes import Command, Usage, measure
from .rig import REPOSITORY, Rig

FOLDER = REPOSITORY / "bench" / "playwright"
PROGRAM = FOLDER / "node_modules" / "@playwright" / "test" / "cli.js"


def results_of(suite: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for spec in suite.get("specs", []):
        for test in spec["tests"]:
            yield from test["results"]
    for inner in suite.get("suites", []):
        yield from results_of(inner)


def run_playwright(
    rig: Rig,
    options: Sequence[str],
    settings: Mapping[str, object],
    sample_every: float | None = None,
) -> tuple[Usage, list[dict[str, Any]]]:
    """`settings` are for settings.ts. Gives the result of each test, those of a setup project included."""
    if not PROGRAM.is_file():
        install = ["npm", "install", "--silent", "--no-audit", "--no-fund"]
        subprocess.run(install, cwd=FOLDER, check=True)
    out = rig.folder()
    common = {"BROWSER": rig.browser, "OUT": out, "MAIL_QUIET_TIME": rig.quiet_time}
    variables = {
        f"BENCH_{name}": str(value) for name, value in {**common, **settings}.items()
    }
    # Not through npx, whose start would count against Playwright.
    words = ["node", str(PROGRAM), "test", "--workers", str(rig.workers), *options]
    usage = measure(Command(words, FOLDER, variables), sample_every)
    report = json.loads((out / "results.json").read_text(encoding="utf-8"))
    shutil.rmtree(out)
    return usage, list(results_of(report))
