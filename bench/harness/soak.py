"""Many replays of the demo's tests while every core is busy."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack

from .apps import DEMO_SPECS
from .processes import Command, free_port
from .rig import Rig, print_table, results_in


def soak(rig: Rig, replays: int, pictures: str) -> None:
    project, smtp_port = rig.folder(), free_port()
    shutil.copytree(DEMO_SPECS, project / "tests-specs")
    repeat = -(-replays // len(list(DEMO_SPECS.glob("*.md"))))
    options = ["--smtp-port", str(smtp_port), "--repeat", str(repeat)]
    options += ["--pictures", pictures]
    spin = Command([sys.executable, "-c", "while True: pass"], project)
    with ExitStack() as running:
        demo = running.enter_context(rig.demo(smtp_port))
        for _ in os.sched_getaffinity(0):
            running.enter_context(spin.started())
        run = rig.proofwalk(project, demo, *options)
        subprocess.run(run.words, cwd=project, stdout=subprocess.DEVNULL, check=False)
    attempts = [
        attempt
        for test in results_in(project)
        for attempt in [test, *test.get("attempts", [])]
    ]
    verdicts = Counter(attempt["verdict"] for attempt in attempts)
    names = ["pass", "fail", "unresolved"]
    print_table(
        ["Replays", *names],
        [[str(len(attempts)), *(str(verdicts[name]) for name in names)]],
        f"{rig.workers_told} Pictures: {pictures}. An endless loop ran for each core. "
        "The app is healthy, so a fail is a wrong verdict.",
    )
    for attempt in attempts:
        if attempt["verdict"] != "pass":
            whys = (validation["why"] for validation in attempt["validations"])
            print(attempt["file"], attempt["verdict"], *whys)
