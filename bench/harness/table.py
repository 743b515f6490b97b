"""How long a step takes on a very long table, beside Playwright's."""

from collections.abc import Sequence
from functools import partial

from .pairs import alternate, paired
from .playwright import run_playwright
from .processes import measure
from .rig import Rig, exact_test, print_table, results_in, site

PAGE = """<!doctype html>
<html lang="en">
<title>Orders</title>
<h1>Orders</h1>
<label>Note <input></label>
<table onclick="if (event.target.matches('button')) event.target.closest('tr').cells[3].textContent = 'Cancelled'">
<thead><tr><th>Pick<th>Order<th>Total<th>Status<th>Action</thead>
<tbody>{rows}</tbody>
</table>"""
ROW = """<tr><td><input type="checkbox" aria-label="Pick"><td><a href="#{number}">Order {number}</a> \
<td>{total}.50<td>Open<td><button>Cancel</button>"""

START = "<!doctype html><title>Start</title><h1>Start</h1>"
ABSENCES = (
    'wait until the page does not show "Overdue"',
    'wait until the "Accept" button is gone',
    'if the "Accept" button is visible, click the "Accept" button',
)


def page_with(size: int) -> str:
    return PAGE.format(
        rows="\n".join(ROW.format(number=n, total=n % 90) for n in range(1, size + 1))
    )


def row_with(number: int) -> str:
    return f'the row with "Order {number}"'


def steps_on(size: int) -> list[str]:
    """As in bench/playwright/table.spec.ts. Change the two together."""
    middle, last = row_with(size // 2), row_with(size)
    not_shown, gone, if_visible = ABSENCES
    return [
        'open "/orders"',
        'type "Urgent" into the "Note" field',
        f'tick the "Pick" checkbox in {middle}',
        f'click the "Cancel" button in {last}',
        f'wait until {last} shows "Cancelled"',
        f'click the "Cancel" button in {middle}',
        'click the "Order 1" link',
        f"wait until there are {size} rows in the table",
        'wait until the page shows "Open"',
        not_shown,
        gone,
        'tick the last "Pick" checkbox',
        'hover over the second "Cancel" button',
        f'scroll to "Order {size * 3 // 4}"',
        f'click "Order {size // 4}"',
        f'remember the word after "Order {size * 3 // 8}" as {{total}}',
        if_visible,
    ]


def our_times(rig: Rig, url: str, size: int, pictures: str) -> list[float]:
    check = f'the "Pick" checkbox in {row_with(size // 2)} is ticked'
    project = rig.project_with(exact_test(steps_on(size), check))
    measure(rig.proofwalk(project, url, "--pictures", pictures))
    # The first opens the entry URL, and also waits for the browser to start.
    _, *done = results_in(project)[0]["steps"]
    return [step["duration_ms"] for step in done]


def their_times(rig: Rig, url: str, size: int, pictures: str) -> list[float]:
    settings = {"BASE_URL": url, "ROWS": size, "PICTURES": pictures}
    _, [result] = run_playwright(rig, ["--project", "table"], settings)
    # Whole milliseconds, which a ratio divides by.
    return [max(step["duration"], 1) for step in result["steps"]]


def table(rig: Rig, size: int, modes: Sequence[str]) -> None:
    page = page_with(size)
    labels = [
        f"`{step}`" + (" (absence)" if step in ABSENCES else "")
        for step in steps_on(size)
    ]
    for pictures in modes:
        with site(lambda path: page if path == "/orders" else START) as url:
            theirs, ours = (
                partial(side, rig, url, size, pictures)
                for side in (their_times, our_times)
            )
            rounds = alternate(rig.rounds, theirs, ours)
        by_step = zip(*(zip(*sides, strict=True) for sides in rounds), strict=True)
        rows = [
            [label, *paired(pairs)]
            for label, pairs in zip(labels, by_step, strict=True)
        ]
        print_table(
            ["Step", "Playwright, ms", "proofwalk, ms", "proofwalk over Playwright"],
            [*rows, ["All steps", *paired([(sum(a), sum(b)) for a, b in rounds])]],
            f"Rows: {size}. Paired rounds: {rig.rounds}. Pictures on both sides: {pictures}. "
            "Each time is from that side's own report. A check of absence must search the whole page. "
            "proofwalk's action ends once the page has settled, while Playwright's may leave the browser's work "
            "to the next step, so the last row is the fairest.",
        )
