"""Tests that both sides have, and one whole run of them on either side."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from .playwright import run_playwright
from .processes import BenchError, Usage, free_port, measure
from .rig import Rig, results_in


@dataclass(frozen=True)
class Suite:
    name: str
    """Also that of its Playwright project."""
    specs: Path
    flows: Sequence[str]
    app: Callable[[int], AbstractContextManager[str]]
    """Gives the address of an app that sends its mail to the given port."""
    smtp_port: int | None = None
    """Where the app cannot be told another."""
    sign_ins: int = 0


@dataclass(frozen=True)
class Run:
    usage: Usage
    pictures: int


def project_of(rig: Rig, specs: Path, flows: Sequence[str]) -> Path:
    project = rig.folder()
    tests = project / "tests-specs"
    shutil.copytree(specs / "flows", tests / "flows")
    for number, flow in enumerate(flows):
        for file in specs.glob(f"{flow}.*"):
            shutil.copy(file, tests / f"{number:04}-{file.name}")
    return project


def by_proofwalk(
    rig: Rig, suite: Suite, copies: int, pictures: str, sample_every: float | None
) -> Run:
    flows = list(suite.flows) * copies
    project = project_of(rig, suite.specs, flows)
    smtp_port = suite.smtp_port or free_port()
    options = ["--smtp-port", str(smtp_port), "--pictures", pictures]
    with suite.app(smtp_port) as url:
        usage = measure(rig.proofwalk(project, url, *options), sample_every)
    tests = results_in(project)
    if len(tests) != len(flows) or any(test["healed"] for test in tests):
        raise BenchError(f"proofwalk did not run {len(flows)} tests as written")
    kept = (project / "out").rglob("*.jpg")
    # A validation's picture is a marked copy of one of these.
    taken = sum(file.stem.endswith(("-step", "-mail")) for file in kept)
    shutil.rmtree(project)
    return Run(usage, taken)


def by_playwright(
    rig: Rig, suite: Suite, copies: int, pictures: str, sample_every: float | None
) -> Run:
    options = ["--project", suite.name, "--grep", "|".join(suite.flows)]
    with rig.mailpit(suite.smtp_port) as mailpit, suite.app(mailpit.smtp_port) as url:
        settings = {
            "BASE_URL": url,
            "MAILPIT": mailpit.url,
            "COPIES": copies,
            "PICTURES": pictures,
        }
        usage, results = run_playwright(rig, options, settings, sample_every)
    passed = sum(result["status"] == "passed" for result in results)
    wanted = len(suite.flows) * copies + suite.sign_ins
    if passed != wanted:
        raise BenchError(f"Playwright passed {passed} tests, and should have {wanted}")
    return Run(usage, sum(len(result["attachments"]) for result in results))
