"""Ten viewers in Chromium, a steady feed of results and a TPM's edits: do memory and clicks hold steady?"""

import argparse
import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, count, islice
from statistics import median
from typing import NamedTuple, TypeVar

from benchmarks.dashboard_site import TEAM_OF_TEN, Server, Viewer, chromium, serving
from benchmarks.dashboard_stores import HUGE, LARGE, add_stores_option
from benchmarks.timing import against, print_markdown
from npi.dashboard.main import PAGES

FEED_SECONDS, NODES_FED, EDIT_SECONDS, SAMPLE_SECONDS = 2, 10, 20, 1
_Outcome = TypeVar("_Outcome")
PERIODS = 12
MAX_GROWTH = 1.05
"""Of the last quarter's memory over that of the quarter before."""
MAX_SLOWDOWN = 1.5
"""Of the median click, over that of the same viewers with no results or edits arriving."""
WARM_UP_ROUNDS, QUIET_ROUNDS = 4, 12


class Period(NamedTuple):
    clicks: list[float]
    megabytes: list[float]


def repeat(work: Callable[[], _Outcome], seconds: float, stop: threading.Event) -> list[_Outcome]:
    done = []
    while not stop.wait(seconds):
        done.append(work())
    return done


def browsing(viewers: Sequence[Viewer]) -> Iterator[list[float]]:
    """In each round everyone opens some page, and one of them does so in a new session."""
    chance, titles = random.Random(1), [page.title for page in PAGES]
    showing = dict.fromkeys(viewers, titles[-1])
    for number in count():
        returning = viewers[number % len(viewers)]
        returning.come_back()
        showing[returning] = titles[-1]
        for viewer in viewers:
            showing[viewer] = chance.choice([title for title in viewer.titles if title != showing[viewer]])
            viewer.click(showing[viewer])
        yield [viewer.seconds() for viewer in viewers]


def watch(server: Server, viewers: Sequence[Viewer], minutes: float) -> Iterator[Period]:
    rounds, began = browsing(viewers), time.monotonic()
    for number in range(1, PERIODS + 1):
        clicks, over = list[float](), threading.Event()
        with ThreadPoolExecutor() as pool:
            megabytes = pool.submit(repeat, server.megabytes, SAMPLE_SECONDS, over)
            try:
                while not clicks or time.monotonic() - began < 60 * minutes * number / PERIODS:
                    clicks.extend(next(rounds))
            finally:
                over.set()
        yield Period(clicks, megabytes.result() or [server.megabytes()])


def quiet_click(viewers: Sequence[Viewer]) -> float:
    rounds = islice(browsing(viewers), WARM_UP_ROUNDS, WARM_UP_ROUNDS + QUIET_ROUNDS)
    seconds = median(chain.from_iterable(rounds))
    for viewer in viewers:
        viewer.come_back()  # to the page where `browsing` begins
    return seconds


def soak(server: Server, viewers: Sequence[Viewer], minutes: float) -> tuple[float, float]:
    """Prints each period as it ends. Returns the memory's growth, and the median click."""
    memory, all_clicks, began = list[float](), list[float](), time.monotonic()

    def row(period: Period) -> list[object]:
        memory.append(median(period.megabytes))
        all_clicks.extend(period.clicks)
        clicks = len(period.clicks), f"{median(period.clicks):.1f} s", f"{max(period.clicks):.1f} s"
        megabytes = f"{memory[-1]:,.0f} MB", f"{max(period.megabytes):,.0f} MB"
        return [f"{(time.monotonic() - began) / 60:.1f}", *megabytes, *clicks]

    title = f"{server.size.title} and {server.size.results:,} results, for {minutes:g} minutes"
    headers = ("Minute", "Memory, with the worker", "Its peak", "Clicks", "Median", "Slowest")
    print_markdown(title, headers, map(row, watch(server, viewers, minutes)))
    quarter = PERIODS // 4
    return median(memory[-quarter:]) / median(memory[-2 * quarter : -quarter]), median(all_clicks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_stores_option(parser)
    parser.add_argument("--minutes", type=float, default=24)
    parser.add_argument("--huge", action="store_true", help=f"serve {HUGE.title}, not {LARGE.title}")
    given, stop = parser.parse_args(), threading.Event()
    size = HUGE if given.huge else LARGE
    with serving(given.stores, size) as server, chromium() as browser, ThreadPoolExecutor() as pool:
        viewers = [Viewer(browser, server, name) for name in TEAM_OF_TEN]
        quiet = quiet_click(viewers)
        feed = pool.submit(repeat, lambda: server.send_results(NODES_FED), FEED_SECONDS, stop)
        edits = pool.submit(repeat, server.edit_a_task, EDIT_SECONDS, stop)
        try:
            growth, busy = soak(server, viewers, given.minutes)
        finally:
            stop.set()
        batches = feed.result()
        print(f"\n{sum(batches):,} results in {len(batches):,} uploads, and {len(edits.result())} edits.")
    print(f"The last quarter's memory against the third's: {against(growth, at_most=MAX_GROWTH)}")
    slowdown = against(busy / quiet, at_most=MAX_SLOWDOWN)
    print(f"The median click, {busy:.2f} s, against {quiet:.2f} s on the quiet server: {slowdown}")


if __name__ == "__main__":
    main()
