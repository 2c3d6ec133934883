"""Time from a click on the app's map to the painted route or study, in Chromium.

    python -m benchmarks.app [NETWORK] [--clicks N]

Both ends of the timing are taken in the browser: the click's own time stamp, and the end of
the first frame after the answer has been drawn. Needs the `test` extra and Chromium on PATH.
"""

import argparse
import random
import statistics

from tests.support.browser import Visitor, chromium, running_app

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


def timed_click(visitor: Visitor, point: list[float]) -> float:
    """Milliseconds until the click's result is on the screen."""
    x, y = visitor.pixel(point)
    visitor.page.evaluate(WATCH_NEXT_CLICK)
    visitor.page.mouse.click(x, y)
    milliseconds = visitor.page.evaluate("window.painted")
    visitor.settle().page.wait_for_timeout(300)
    return milliseconds


def report(what: str, times: list[float]) -> None:
    median, ninth_decile = statistics.median(times), statistics.quantiles(times, n=10)[-1]
    print(f"{what}: median {median:.0f} ms, 90% within {ninth_decile:.0f} ms ({len(times)} clicks)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("network", nargs="?")
    parser.add_argument("--clicks", type=int, default=20)
    arguments = parser.parse_args()
    pick = random.Random(0).choice
    with running_app(arguments.network) as address, chromium() as browser:
        visitor = Visitor(browser).open(address)
        [example] = visitor.lines()
        third = len(example) // 3
        routes, detours = [], []
        for _ in range(arguments.clicks):
            timed_click(visitor, pick(example[:third]))
            routes.append(timed_click(visitor, pick(example[-third:])))
        report("Click to route", routes)
        visitor.open(address).press("Close roads").sees("Click a road")
        for _ in range(arguments.clicks):
            detours.append(timed_click(visitor, pick(example[third:-third])))
            visitor.press("Undo").sees("None yet").settle()
        report("Click to detour", detours)
        visitor.open(f"{address}closures")
        studies = []
        for _ in range(arguments.clicks):
            studies.append(timed_click(visitor, pick(example[third:-third])))
            visitor.sees("trips delayed").press("Undo").sees("None yet").settle()
        report("Click to closure study", studies)


if __name__ == "__main__":
    main()
