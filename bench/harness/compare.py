"""A suite's time and memory, beside Playwright's."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from statistics import median

from .pairs import alternate, paired
from .rig import Rig, print_table
from .suites import Run, Suite, by_playwright, by_proofwalk

SAMPLE_EVERY = 0.05


def figure(runs: Sequence[tuple[Run, Run]], name: str) -> list[str]:
    read: Callable[[Run], float] = attrgetter(f"usage.{name}")
    return paired([(read(ours), read(theirs)) for ours, theirs in runs])


def rows_of(
    rig: Rig, suite: Suite, copies: int, pictures: str, with_memory: bool
) -> list[list[str]]:
    def rounds(sample_every: float | None) -> list[tuple[Run, Run]]:
        ours, theirs = (
            partial(side, rig, suite, copies, pictures, sample_every)
            for side in (by_proofwalk, by_playwright)
        )
        return alternate(rig.rounds, ours, theirs)

    timed = rounds(None)
    rows = [
        ["Wall time, s", *figure(timed, "wall")],
        ["CPU, s", *figure(timed, "cpu")],
    ]
    if with_memory:
        # Reading PSS takes CPU time, more for more processes, so memory has runs of its own.
        sampled = rounds(SAMPLE_EVERY)
        own = median(ours.usage.own_memory for ours, _ in sampled)
        rows += [
            ["Peak memory, MB", *figure(sampled, "memory")],
            ["Peak memory without the browser, MB", f"{own:.0f}", "", ""],
        ]
    # With on-failure, proofwalk keeps only the marked copies, which do not tell how many it took.
    if pictures != "on-failure":
        sides = zip(*timed, strict=True)
        counts = (f"{median(run.pictures for run in side):g}" for side in sides)
        rows.append(["Screenshots of steps and emails", *counts, ""])
    return [[pictures, *row] for row in rows]


def compare(
    rig: Rig, suite: Suite, copies: int, modes: Sequence[str], with_memory: bool
) -> None:
    # Unmeasured, to fill the disk cache and Playwright's cache of compiled tests.
    for side in (by_proofwalk, by_playwright):
        side(rig, suite, 1, modes[0], None)
    method = [
        f"Tests: {len(suite.flows) * copies} on {suite.name} ({', '.join(suite.flows)}).",
        f"Paired rounds: {rig.rounds}.",
        rig.workers_told,
        f"Playwright has {rig.workers}."
        if rig.jobs
        else f"Playwright has one a core, {rig.workers}, which is more than its own default of half the cores.",
        "Both sides take the same screenshots, and proofwalk also keeps marked copies for its validations.",
        f"Both wait out a quiet time of {rig.quiet_time:g} s before they count emails.",
        "The app and Playwright's Mailpit are not counted in CPU or memory.",
    ]
    if suite.sign_ins:
        method.append(f"Each run's time includes its {suite.sign_ins} saved sign-ins.")
    if with_memory:
        method.append("Memory is the PSS of all of a side's processes.")
    print_table(
        ["Pictures", "Median", "proofwalk", "Playwright", "Playwright over proofwalk"],
        [
            row
            for pictures in modes
            for row in rows_of(rig, suite, copies, pictures, with_memory)
        ],
        " ".join(method),
    )
