"""The demo's flows: proofwalk beside Playwright, and a long run beside a short one."""

import json
import shutil
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from .processes import BenchError, Command, Usage, free_port, measure
from .rig import REPOSITORY, Rig, print_table, results_in

FLOWS = ("sign-up", "sign-in-errors", "booking-price")
SPECS = REPOSITORY / "tests-specs"
PLAYWRIGHT = REPOSITORY / "bench" / "playwright"
FIGURES = {"wall": "Wall time, s", "cpu": "CPU, s", "memory": "Peak memory, MB"}

Side = Callable[[float | None], Usage]
"""Does one whole run, sampling memory at the interval if one is given."""


def project_of(rig: Rig, flows: Sequence[str]) -> Path:
    project = rig.folder()
    shutil.copytree(SPECS / "flows", project / "tests-specs" / "flows")
    for number, flow in enumerate(flows):
        for suffix in (".md", ".steps"):
            shutil.copy(
                SPECS / f"{flow}{suffix}",
                project / "tests-specs" / f"{number:04}-{flow}{suffix}",
            )
    return project


def run_proofwalk(
    rig: Rig, flows: Sequence[str], pictures: str, sample_every: float | None
) -> Usage:
    project, smtp_port = project_of(rig, flows), free_port()
    options = [
        "--smtp-port",
        str(smtp_port),
        "--pictures",
        pictures,
        "--mail-quiet-time",
        str(rig.quiet_time),
    ]
    with rig.demo(smtp_port) as demo:
        usage = measure(rig.proofwalk(project, demo, *options), sample_every)
    if [test["mode"] for test in results_in(project)] != ["replay"] * len(flows):
        raise BenchError(f"proofwalk did not replay {len(flows)} recordings")
    shutil.rmtree(project)
    return usage


def install_playwright() -> Path:
    program = PLAYWRIGHT / "node_modules" / "@playwright" / "test" / "cli.js"
    if not program.is_file():
        subprocess.run(
            ["npm", "install", "--silent", "--no-audit", "--no-fund"],
            cwd=PLAYWRIGHT,
            check=True,
        )
    return program


def run_playwright(
    rig: Rig,
    flows: Sequence[str],
    copies: int,
    pictures: str,
    sample_every: float | None,
) -> Usage:
    # Not through npx, whose start would count against Playwright.
    words = [
        "node",
        str(install_playwright()),
        "test",
        "--workers",
        str(rig.jobs),
        "--grep",
        "|".join(flows),
    ]
    out = rig.folder()
    with rig.mailpit() as mailpit, rig.demo(mailpit.smtp_port) as demo:
        variables = {
            "BENCH_BASE_URL": demo,
            "BENCH_MAILPIT": mailpit.url,
            "BENCH_BROWSER": str(rig.browser),
            "BENCH_OUT": str(out),
            "BENCH_COPIES": str(copies),
            "BENCH_MAIL_QUIET_TIME": str(rig.quiet_time),
            "BENCH_PICTURES": pictures,
        }
        usage = measure(Command(words, PLAYWRIGHT, variables), sample_every)
    passed = json.loads((out / "results.json").read_text(encoding="utf-8"))["stats"][
        "expected"
    ]
    if passed != len(flows) * copies:
        raise BenchError(
            f"Playwright passed {passed} tests, and should have had {len(flows) * copies}"
        )
    shutil.rmtree(out)
    return usage


def alternate(
    rounds: int, first: Side, second: Side, sample_every: float | None
) -> list[tuple[Usage, Usage]]:
    """Pairs of runs. The sides take turns to lead, so that neither always follows the other."""
    pairs = []
    for number in range(rounds):
        if number % 2 == 0:
            pairs.append((first(sample_every), second(sample_every)))
        else:
            leader = second(sample_every)
            pairs.append((first(sample_every), leader))
    return pairs


def paired(pairs: Sequence[tuple[float, float]]) -> list[str]:
    """Each side's median, then the median and range of the second over the first."""
    ratios = [second / first for first, second in pairs]
    medians = [median(side) for side in zip(*pairs, strict=True)]
    sides = [f"{value:.0f}" if value >= 100 else f"{value:.2f}" for value in medians]
    return [*sides, f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"]


def compare(rig: Rig, flows: Sequence[str], copies: int) -> None:
    # Unmeasured, to fill the disk cache and Playwright's cache of compiled tests.
    run_proofwalk(rig, flows, rig.picture_modes[0], None)
    run_playwright(rig, flows, 1, rig.picture_modes[0], None)
    rows = []
    for pictures in rig.picture_modes:
        ours = partial(run_proofwalk, rig, list(flows) * copies, pictures)
        theirs = partial(run_playwright, rig, flows, copies, pictures)
        # Reading PSS takes CPU time, more for more processes, so memory has runs of its own.
        timed, sampled = (
            alternate(rig.rounds, ours, theirs, interval) for interval in (None, 0.05)
        )
        for figure, title in FIGURES.items():
            runs = sampled if figure == "memory" else timed
            rows.append(
                [
                    pictures,
                    title,
                    *paired(
                        [(getattr(a, figure), getattr(b, figure)) for a, b in runs]
                    ),
                ]
            )
        own = median(usage.own_memory for usage, _ in sampled)
        rows.append(
            [pictures, "Peak memory without the browser, MB", f"{own:.0f}", "", ""]
        )
    print_table(
        ["Pictures", "Median", "proofwalk", "Playwright", "Playwright over proofwalk"],
        rows,
        f"Tests: {len(flows) * copies} ({', '.join(flows)}). Workers: {rig.jobs}. Paired rounds: {rig.rounds}. "
        f"Both sides wait out a quiet time of {rig.quiet_time:g} s before they count emails. "
        "Memory is the PSS of all of a side's processes. The demo app and Playwright's Mailpit are not counted. "
        "With on-failure, proofwalk still pictures each validation and email, and Playwright pictures nothing.",
    )


def scale(rig: Rig, few: int, many: int) -> None:
    rows = []
    for pictures in rig.picture_modes:
        short, long = (
            partial(run_proofwalk, rig, list(islice(cycle(FLOWS), n)), pictures)
            for n in (few, many)
        )
        runs = alternate(rig.rounds, short, long, 0.5)
        figures = {
            "Wall time per test, s": [(a.wall / few, b.wall / many) for a, b in runs],
            "CPU per test, s": [(a.cpu / few, b.cpu / many) for a, b in runs],
            "Peak memory, MB": [(a.memory, b.memory) for a, b in runs],
            "Peak memory without the browser, MB": [
                (a.own_memory, b.own_memory) for a, b in runs
            ],
        }
        rows += [[pictures, title, *paired(pairs)] for title, pairs in figures.items()]
    print_table(
        ["Pictures", "Median", f"{few} tests", f"{many} tests", f"{many} over {few}"],
        rows,
        f"Workers: {rig.jobs}. Paired rounds: {rig.rounds}. Mail quiet time: {rig.quiet_time:g} s. "
        "Memory is PSS, read twice a second during the timed runs.",
    )
