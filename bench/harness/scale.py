"""A long run of the demo's flows, beside a short one."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice

from .apps import DEMO_FLOWS, demo
from .pairs import alternate, paired
from .processes import Usage
from .rig import Rig, print_table
from .suites import by_proofwalk


def usage_of(rig: Rig, tests: int, pictures: str) -> Usage:
    suite = demo(rig, list(islice(cycle(DEMO_FLOWS), tests)))
    return by_proofwalk(rig, suite, 1, pictures, 0.5).usage


def scale(rig: Rig, few: int, many: int, modes: Sequence[str]) -> None:
    rows = []
    for pictures in modes:
        short, long = (partial(usage_of, rig, n, pictures) for n in (few, many))
        runs = alternate(rig.rounds, short, long)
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
        f"{rig.workers_told} Paired rounds: {rig.rounds}. Mail quiet time: {rig.quiet_time:g} s. "
        "Memory is PSS, read twice a second during the timed runs.",
    )
