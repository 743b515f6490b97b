"""How long a step takes on a very long table."""

from collections.abc import Sequence
from queue import Empty, Queue
from statistics import median

from .processes import PATIENCE, BenchError, Command, measure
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
ROW = """<tr><td><input type="checkbox" aria-label="Pick"><td><a href="#{number}">Order {number}</a>\
<td>{total}.50<td>Open<td><button>Cancel</button>"""

# The first "Cancelled" widens its column, so the browser lays out and paints every row again.
SELF_TIMER = """<script type="module">
const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const button = document.querySelector("tbody").lastElementChild.querySelector("button");
await drawn();
button.scrollIntoView();
await new Promise((done) => setTimeout(done, 500));
const began = performance.now();
button.click();
await drawn();
fetch(`/took/${performance.now() - began}`);
</script>"""


def page_with(size: int) -> str:
    return PAGE.format(
        rows="\n".join(ROW.format(number=n, total=n % 90) for n in range(1, size + 1))
    )


def widening_alone(rig: Rig, page: str) -> float:
    """Milliseconds from the widening click to its frame, timed by the page in a browser that nothing drives."""
    took: Queue[float] = Queue()

    def page_at(path: str) -> str:
        if path.startswith("/took/"):
            took.put(float(path.removeprefix("/took/")))
        return page + SELF_TIMER if path == "/" else ""

    folder = rig.folder()
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--window-size=1280,800",
        # Without it, a headless browser ends once the page has loaded.
        "--remote-debugging-port=0",
        f"--user-data-dir={folder}",
    ]
    with site(page_at) as url, Command([rig.browser, *flags, url], folder).started():
        try:
            return took.get(timeout=PATIENCE)
        except Empty:
            raise BenchError("the page did not report its own time") from None


def spread(times: Sequence[float]) -> str:
    return f"{median(times):.0f} ({min(times):.0f} to {max(times):.0f})"


def table(rig: Rig, size: int) -> None:
    page = page_with(size)
    middle, last = (
        f'the row with "Order {number}"' for number in ((size + 1) // 2, size)
    )
    steps = [
        'type "Urgent" into the "Note" field',
        f'tick the "Pick" checkbox in {middle}',
        f'click the "Cancel" button in {last}',
        f'wait until {last} shows "Cancelled"',
        f'click the "Cancel" button in {middle}',
        'click the "Order 1" link',
        f"wait until there are {size} rows in the table",
        'wait until the page shows "Open"',
        'wait until the page does not show "Overdue"',
        'tick the last "Pick" checkbox',
        'hover over the second "Cancel" button',
        f'scroll to "Order {size * 3 // 4}"',
        f'click "Order {size // 4}"',
        f'remember the word after "Order {size // 3}" as {{total}}',
        'if the "Accept" button is visible, click the "Accept" button',
    ]
    project = rig.project_with(
        exact_test(steps, f'the "Pick" checkbox in {middle} is ticked')
    )
    columns = []
    with site(lambda path: page if path == "/" else "") as url:
        for pictures in rig.picture_modes:
            rounds = []
            for _ in range(rig.rounds):
                measure(rig.proofwalk(project, url, "--pictures", pictures))
                done = results_in(project)[0]["steps"]
                rounds.append(
                    [step["duration_ms"] for step in done] + [widening_alone(rig, page)]
                )
            columns.append([spread(times) for times in zip(*rounds, strict=True)])
    labels = [f"`{step['text']}`" for step in done]
    print_table(
        ["Step", *(f"Pictures {pictures}, ms" for pictures in rig.picture_modes)],
        zip(
            [*labels, "The first Cancel click in the browser alone"],
            *columns,
            strict=True,
        ),
        f"Rows: {size}. Rounds: {rig.rounds}. Medians and ranges of `duration_ms` in result.json, for steps in a recording's forms.",
    )
