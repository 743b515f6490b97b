"""How long the recorder's live view takes to show what a click did."""

import json
import threading
import time
from contextlib import suppress
from statistics import median
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from .processes import PATIENCE, BenchError, Command, free_port, serving
from .rig import Rig, print_table

LINKS = ("Sign in link", "Sign up link")
CLICKS_A_ROUND = 4
# Long enough for the page to have been drawn for the last time.
REST = 1.0
OPENER = build_opener(ProxyHandler({}))


def call(url: str, body: dict[str, Any] | None = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, {"Content-Type": "application/json"})
    with OPENER.open(request, timeout=PATIENCE) as reply:
        return json.load(reply)


def watch(url: str, pictures: list[tuple[float, bytes]]) -> None:
    """Notes each picture with the time at which it came, until the server ends."""
    with suppress(OSError), OPENER.open(url) as events:
        while line := events.readline():
            if line == b"event: picture\n":
                picture = events.readline()
                pictures.append((time.monotonic(), picture))


def time_click(api: str, name: str, pictures: list[tuple[float, bytes]]) -> float:
    before = call(api)
    left, top, width, height = next(
        spot["place"] for spot in before["hotspots"] if spot["name"] == name
    )
    at = {"x": left + width // 2, "y": top + height // 2}
    pictures.clear()
    began = time.monotonic()
    after = call(f"{api}/commands", {"kind": "click", "at": at, "press": "click"})
    time.sleep(REST)
    if after["address"] == before["address"] or not pictures:
        raise BenchError(f"a click on the {name} showed no other page")
    final = pictures[-1][1]
    return 1000 * (next(came for came, each in pictures if each == final) - began)


def live(rig: Rig) -> None:
    port, smtp_port = free_port(), free_port()
    api = f"http://127.0.0.1:{port}/api/recorder"
    with rig.demo(smtp_port) as demo:
        ports = ["--port", str(port), "--smtp-port", str(smtp_port)]
        app = ["--base-url", demo, "--browser", str(rig.browser)]
        with serving(Command([rig.binary, "serve", *ports, *app], rig.folder()), port):
            call(api, {"entry_url": "/signup"})
            pictures: list[tuple[float, bytes]] = []
            threading.Thread(
                target=watch, args=(f"{api}/events", pictures), daemon=True
            ).start()
            call(f"{api}/commands", {"kind": "move", "at": {"x": 1, "y": 1}})
            time.sleep(REST)
            times = [
                time_click(api, LINKS[click % 2], pictures)
                for click in range(rig.rounds * CLICKS_A_ROUND)
            ]
    print_table(
        ["Clicks", "Median", "Slowest"],
        [[str(len(times)), f"{median(times):.0f} ms", f"{max(times):.0f} ms"]],
        "From sending a click on a link of the demo to receiving the next page's final picture.",
    )
