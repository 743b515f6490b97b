"""The apps on which both sides are timed: the demo, and a Gitea that is already running."""

from collections.abc import Sequence
from contextlib import nullcontext

from .processes import BenchError, accepts
from .rig import REPOSITORY, Rig
from .suites import Suite

DEMO_SPECS = REPOSITORY / "tests-specs"
DEMO_FLOWS = ("sign-up", "sign-in-errors", "booking-price")
GITEA_SPECS = REPOSITORY / "bench" / "gitea" / "tests-specs"
# No flow opens a list that grows, so that a later run has no more to load than an earlier one.
GITEA_FLOWS = ("sign-up", "repository", "issue", "new-user")


def demo(rig: Rig, flows: Sequence[str] = DEMO_FLOWS) -> Suite:
    return Suite("demo", DEMO_SPECS, flows, rig.demo)


def gitea(url: str, smtp_port: int) -> Suite:
    if accepts(smtp_port):
        raise BenchError(f"port {smtp_port} is in use, and each side must listen on it")
    return Suite(
        "gitea",
        GITEA_SPECS,
        GITEA_FLOWS,
        lambda _: nullcontext(url),
        smtp_port,
        sign_ins=2,
    )
