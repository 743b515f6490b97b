"""The SMTP sink: how many mails it takes beside Mailpit, and how soon a waiting step goes on."""

import json
import smtplib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.message import EmailMessage
from email.policy import SMTP
from functools import partial
from http.client import HTTPConnection
from statistics import median
from urllib.parse import urlsplit

from .pairs import alternate, paired
from .processes import PATIENCE, BenchError, free_port, measure, serving
from .rig import Rig, exact_test, print_table, site

SENDER = "app@example.test"
WAITING = "waiting@example.test"
OTHER = "other@example.test"
LINE = "Your booking is confirmed, and the room is yours."
TEXT = f"{LINE}\n" * 35
HTML = f"<p>{LINE}</p>\n" * 35
PAGE = "<!doctype html><title>Sink</title><h1>Waiting</h1>"
PAGE_CHECK = 'the page shows "Waiting"'
WAKES_PER_ROUND = 10
TIME_TO_START_WAITING = 0.7


def mail(recipient: str, subject: str) -> bytes:
    """About 4 KB of text and HTML."""
    message = EmailMessage(SMTP)
    message["From"], message["To"], message["Subject"] = SENDER, recipient, subject
    message.set_content(TEXT)
    message.add_alternative(HTML, subtype="html")
    return message.as_bytes()


def send(port: int, recipient: str, message: bytes, times: int = 1) -> float:
    """Sends over one connection, and returns when the last 250 came."""
    with smtplib.SMTP(
        "127.0.0.1", port, local_hostname="localhost", timeout=PATIENCE
    ) as client:
        for _ in range(times):
            client.sendmail(SENDER, recipient, message)
        return time.perf_counter()


def mails_a_second(port: int, mails: int, connections: int) -> float:
    shares = [len(range(first, mails, connections)) for first in range(connections)]
    send_share = partial(send, port, OTHER, mail(OTHER, "Booking confirmed"))
    with ThreadPoolExecutor(connections) as senders:
        began = time.perf_counter()
        return mails / (max(senders.map(send_share, shares)) - began)


def require_stored(server: str, stored: int, sent: int) -> None:
    if stored != sent:
        raise BenchError(f"{server} accepted {sent} mails and stored {stored}")


def rate_of_proofwalk(rig: Rig, mails: int, connections: int) -> float:
    """The sink runs as it does for users: inside a run, while a test waits for its own mail."""
    project, port = (
        rig.project_with(
            exact_test(["wait until an email arrives"], PAGE_CHECK, WAITING)
        ),
        free_port(),
    )
    opened = threading.Event()

    def page_at(_path: str) -> str:
        opened.set()
        return PAGE

    options = ["--smtp-port", str(port), "--step-timeout", "30min"]
    with (
        site(page_at) as url,
        serving(rig.proofwalk(project, url, *options), port) as run,
    ):
        if not opened.wait(PATIENCE):
            raise BenchError("proofwalk did not open the test's page")
        time.sleep(TIME_TO_START_WAITING)
        rate = mails_a_second(port, mails, connections)
        require_stored("proofwalk", len(list(project.glob("mailboxes/*/*.eml"))), mails)
        send(port, WAITING, mail(WAITING, "Done"))
        run.wait(PATIENCE)
    return rate


def rate_of_mailpit(rig: Rig, mails: int, connections: int) -> float:
    with rig.mailpit() as mailpit:
        rate = mails_a_second(mailpit.smtp_port, mails, connections)
        api = HTTPConnection(urlsplit(mailpit.url).netloc, timeout=PATIENCE)
        api.request("GET", "/api/v1/messages?limit=1")
        require_stored("Mailpit", json.load(api.getresponse())["total"], mails)
        api.close()
    return rate


def wake_times(rig: Rig) -> list[float]:
    """Milliseconds from each 250 reply to the request of the step after the one that waited, on one clock."""
    steps = []
    for number in range(WAKES_PER_ROUND):
        steps += [
            f'open "/{number}"',
            f'wait until an email arrives with the subject "Mail {number}."',
        ]
    project = rig.project_with(
        exact_test([*steps, f'open "/{WAKES_PER_ROUND}"'], PAGE_CHECK, WAITING)
    )
    port = free_port()
    requested: dict[int, float] = {}
    accepted: dict[int, float] = {}

    def deliver(number: int) -> None:
        accepted[number] = send(port, WAITING, mail(WAITING, f"Mail {number}."))

    def page_at(path: str) -> str:
        if path[1:].isdigit():
            number = int(path[1:])
            requested[number] = time.perf_counter()
            if number < WAKES_PER_ROUND:
                threading.Timer(TIME_TO_START_WAITING, deliver, [number]).start()
        return PAGE

    with site(page_at) as url:
        measure(
            rig.proofwalk(
                project, url, "--smtp-port", str(port), "--pictures", "on-failure"
            )
        )
    return [
        (requested[number + 1] - accepted[number]) * 1000
        for number in range(WAKES_PER_ROUND)
    ]


def sink(rig: Rig, mails: int) -> None:
    rows = []
    for connections in (1, 8):
        theirs, ours = (
            partial(side, rig, mails, connections)
            for side in (rate_of_mailpit, rate_of_proofwalk)
        )
        pairs = alternate(rig.rounds, theirs, ours)
        rows.append([str(connections), *paired(pairs)])
    print_table(
        [
            "Connections",
            "Mailpit, mails a second",
            "proofwalk, mails a second",
            "proofwalk over Mailpit",
        ],
        rows,
        f"Mails: {mails} of 4 KB, from Python's smtplib, each checked to be stored. Paired rounds: {rig.rounds}. "
        "Mailpit indexes each mail in SQLite; proofwalk writes a file and does not sync it.",
    )
    times = [wake for _ in range(rig.rounds) for wake in wake_times(rig)]
    print_table(
        ["Mails", "From 250 to the next step's request, median ms", "Slowest, ms"],
        [[str(len(times)), f"{median(times):.1f}", f"{max(times):.1f}"]],
        "An upper bound on the waiting step's delay: it includes the next step, `open`, until its request arrives.",
    )
