"""What a planted fault costs, beside the healthy replay of its test."""

import json
import shutil
import subprocess
from statistics import mean

from .flows import SPECS
from .processes import BenchError, free_port
from .rig import Rig, print_table


def faults(rig: Rig) -> None:
    project, smtp_port = rig.folder(), free_port()
    shutil.copytree(SPECS, project / "tests-specs")
    options = ["--out", "out", "--jobs", str(rig.jobs), "--smtp-port", str(smtp_port)]
    with rig.demo(smtp_port) as demo:
        words = [str(rig.binary), "score", "--browser", str(rig.browser), *options]
        subprocess.run(
            [*words, "--base-url", demo],
            cwd=project,
            stdout=subprocess.DEVNULL,
            check=True,
        )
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
        f"The demo's tests with the default settings. Workers: {rig.jobs}.",
    )
