"""Many senders at once, through Resend's API beside SMTP: how fast, and whether each mail is in its place."""

import json
import re
import smtplib
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from .pairs import alternate, paired
from .processes import PATIENCE, BenchError, Command, free_port, serving
from .rig import Rig, print_table
from .sink import HTML, SENDER, TEXT, mail

SUBJECT = "Mail NUMBER for {}"
SUBJECT_LINE = re.compile(rb"^Subject: Mail (\d+) for (\S+)\r$", re.MULTILINE)

Sender = Callable[[int, int, str], None]


def over_smtp(port: int, mails: int, recipient: str) -> None:
    message = mail(recipient, SUBJECT.format(recipient))
    with smtplib.SMTP(
        "127.0.0.1", port, local_hostname="localhost", timeout=PATIENCE
    ) as client:
        for number in range(mails):
            numbered = message.replace(b"NUMBER", b"%d" % number)
            client.sendmail(SENDER, recipient, numbered)


def over_http(port: int, mails: int, recipient: str) -> None:
    fields = {"from": SENDER, "to": recipient, "subject": SUBJECT.format(recipient)}
    body = json.dumps({**fields, "text": TEXT, "html": HTML}).encode()
    client = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    for number in range(mails):
        client.request("POST", "/emails", body.replace(b"NUMBER", b"%d" % number))
        answer = client.getresponse()
        said = answer.read()
        if answer.status != 200:
            raise BenchError(f"a mail was refused: {answer.status} {said!r}")
    client.close()


def require_in_place(project: Path, recipient: str, mails: int) -> None:
    files = (project / "mailboxes" / recipient).glob("*.eml")
    found = [line for file in files for line in SUBJECT_LINE.findall(file.read_bytes())]
    sent = [(b"%d" % number, recipient.encode()) for number in range(mails)]
    if sorted(found) != sorted(sent):
        raise BenchError(f"the mailbox {recipient} does not hold just its own mails")


def mails_a_second(rig: Rig, send: Sender, mails_each: int, senders: int) -> float:
    project = rig.folder()
    ports = {over_smtp: free_port(), over_http: free_port()}
    options = ["--smtp-port", str(ports[over_smtp])]
    options += ["--mail-api-port", str(ports[over_http])]
    command = Command([rig.binary, "serve", "--port", "0", *options], project)
    recipients = [f"buyer{number}@example.test" for number in range(senders)]
    port = ports[over_smtp if send is over_smtp else over_http]
    with serving(command, *ports.values()), ThreadPoolExecutor(senders) as threads:
        began = time.perf_counter()
        list(threads.map(partial(send, port, mails_each), recipients))
        seconds = time.perf_counter() - began
    for recipient in recipients:
        require_in_place(project, recipient, mails_each)
    return mails_each * senders / seconds


def providers(rig: Rig, mails: int, senders: int) -> None:
    mails_each = max(mails // senders, 1)
    smtp, http = (
        partial(mails_a_second, rig, send, mails_each, senders)
        for send in (over_smtp, over_http)
    )
    pairs = alternate(rig.rounds, smtp, http)
    print_table(
        ["Senders", "SMTP, mails a second", "HTTP, mails a second", "HTTP over SMTP"],
        [[str(senders), *paired(pairs)]],
        f"Mails: {mails_each * senders} of 4 KB, each sender to an address of its own. Each mail was found once, "
        f"in its own mailbox. Paired rounds: {rig.rounds}.",
    )
