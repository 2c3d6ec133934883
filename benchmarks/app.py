"""Time each page of the app in Chromium, from a click to its painted result.

    python -m benchmarks.app [NETWORK...] [--clicks N]

Both ends of a click's timing are taken in the browser: the click's own time stamp, and the end of
the first frame after the answer has been drawn. Needs the `test` extra and Chromium on PATH.
"""

import argparse
import random
import statistics
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.measuring import as_time, print_header, print_row, seconds_of
from roadroute.files.inputs import TRIP_ROLES
from tests.support.browser import MAP, Visitor, chromium, running_app

WATCH_NEXT_CLICK = """() => {
    const map = document.querySelector(".rr-map");
    window.painted = new Promise(resolve => map.addEventListener("click", click => {
        map.addEventListener("drawn", function done() {
            if (map.dataset.settled !== "true") return;
            map.removeEventListener("drawn", done);
            const stop = () => resolve(performance.now() - click.timeStamp);
            requestAnimationFrame(() => setTimeout(stop));
        });
    }, {once: true, capture: true}));
}"""

IS_ON_THE_MAP = """at => document.elementFromPoint(...at)?.matches(".rr-map, .leaflet-pane *")"""


def timed_click(visitor: Visitor, point: list[float]) -> float:
    """Milliseconds until the click's result is on the screen."""
    x, y = visitor.pixel(point)
    if not visitor.page.evaluate(IS_ON_THE_MAP, [x, y]):  # under a table, say
        visitor.page.evaluate(f"point => void {MAP}.panTo(point, {{animate: false}})", point)
        visitor.page.wait_for_timeout(1000)
        x, y = visitor.pixel(point)
    visitor.page.evaluate(WATCH_NEXT_CLICK)
    visitor.page.mouse.click(x, y)
    milliseconds = visitor.page.evaluate("window.painted")
    visitor.settle().page.wait_for_timeout(300)
    return milliseconds


def median_s(times_ms: list[float]) -> float:
    return statistics.median(times_ms) / 1000


def timings(visitor: Visitor, address: str, clicks: int) -> Iterator[tuple[str, float]]:
    """Each action and its seconds."""
    yield "Open the page, as the first visitor", seconds_of(lambda: visitor.open(address))
    [example] = visitor.lines()
    third, pick = len(example) // 3, random.Random(0).choice
    start, middle, end = example[:third], example[third:-third], example[-third:]

    def trips() -> Iterator[float]:
        for _ in range(clicks):
            timed_click(visitor, pick(start))
            yield timed_click(visitor, pick(end))

    def closures() -> Iterator[float]:
        for _ in range(clicks):
            yield timed_click(visitor, pick(middle))
            visitor.press("Undo").sees("None yet").settle()

    yield "Click to route", median_s(list(trips()))
    visitor.open(address).press("Close roads").sees("Click a road")
    yield "Click to detour", median_s(list(closures()))
    visitor.open(f"{address}closures")
    yield "Click to closure study", median_s(list(closures()))
    visitor.open(f"{address}compare")
    yield "Click to comparison", median_s(list(trips()))
    for page, action in (("isochrones", "isochrones"), ("coverage", "a facility's reach")):
        visitor.open(address + page)
        points = (pick(middle) for _ in range(clicks))
        yield f"Click to {action}", median_s([timed_click(visitor, point) for point in points])

    def until_download(button: str) -> float:
        download = visitor.page.get_by_text("GeoJSON", exact=True).first
        visitor.button(button).wait_for()
        return seconds_of(lambda: (visitor.press(button), download.wait_for(), visitor.settle()))

    visitor.open(f"{address}critical-roads")
    yield "Rank the roads", until_download("Rank the roads")

    ends = [(*pick(example), *pick(example)) for _ in range(10_000)]
    table = pd.DataFrame(ends, columns=TRIP_ROLES).to_csv(index=False)
    visitor.open(f"{address}tables").upload("trips.csv", table.encode())
    yield "Route 10,000 trips", until_download("Route 10,000")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("networks", nargs="*", default=["la-serena"])
    parser.add_argument("--clicks", type=int, default=5)
    options, cells = parser.parse_args(), {}
    for network in options.networks:
        with running_app(network, ROADROUTE_TILES="none") as address, chromium() as browser:
            visitor = Visitor(browser)
            visitor.page.set_default_timeout(300_000)
            for action, seconds in timings(visitor, address, options.clicks):
                cells.setdefault(action, []).append(as_time(seconds))
    print_header("The app", "Action", *(Path(name).name.split(".")[0] for name in options.networks))
    for action, row in cells.items():
        print_row(action, *row)


if __name__ == "__main__":
    main()
