"""What a planted fault costs, beside the healthy replay of its test."""

import json
import shutil
from collections.abc import Sequence
from statistics import mean

from .apps import DEMO_SPECS
from .processes import BenchError, free_port, measure
from .rig import Rig, print_table


def faults(rig: Rig, flows: Sequence[str]) -> None:
    project, smtp_port = rig.folder(), free_port()
    shutil.copytree(DEMO_SPECS, project / "tests-specs")
    options = ["--smtp-port", str(smtp_port)]
    options += [f"tests-specs/{flow}.md" for flow in flows]
    with rig.demo(smtp_port) as demo:
        measure(rig.proofwalk(project, demo, *options, verb="score"))
    score = json.loads((project / "out" / "score.json").read_text(encoding="utf-8"))
    if score["totals"]["tests_scored"] < score["totals"]["tests"]:
        raise BenchError("a test did not pass on the healthy app")
    rows = []
    for outcomes in (["noticed"], ["unnoticed"], ["noticed", "unnoticed"]):
        costs = [
            fault["duration_ms"] / test["healthy_ms"]
            for test in score["tests"]
            for fault in test["faults"]
            if fault["outcome"] in outcomes
        ]
        figures = [f"{figure(costs or [0]):.2f}" for figure in (mean, max)]
        rows.append([" or ".join(outcomes), str(len(costs)), *figures])
    print_table(
        ["Faults", "How many", "Mean time over the healthy replay's", "Highest"],
        rows,
        f"Tests: {len(score['tests'])} of the demo's, each scored once with the default faults. {rig.workers_told}",
    )
