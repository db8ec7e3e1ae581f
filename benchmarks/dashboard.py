"""From a click in Chromium to the repainted page: large programs against the 150-task sample."""

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from statistics import median

from playwright.sync_api import Browser

from benchmarks.dashboard_site import TEAM_OF_TEN, Server, Viewer, chromium, serving
from benchmarks.dashboard_stores import HUGE, LARGE, SAMPLE, TPM, add_stores_option
from benchmarks.timing import against, print_markdown
from npi.dashboard.main import PAGES

TITLES = [page.title for page in PAGES]
MAX_RATIOS = (2, 3)
"""Of the large and the huge program to the sample."""
HEADERS = (SAMPLE.title, f"{LARGE.title}, {LARGE.results:,} results", "Ratio", HUGE.title, "Ratio")
CROWDED_PAGES = ("Overview", "Plan", "Criteria")

Times = dict[str, list[float]]
"""For each page, the seconds on each program."""


def tour(viewers: Sequence[Viewer]) -> Times:
    """The programs take turns, so that other load on the machine slows them alike."""
    return {title: [viewer.visit(title) for viewer in viewers] for title in TITLES}


def repaints(viewers: Sequence[Viewer], rounds: int) -> Times:
    tours = [tour(viewers) for _ in range(rounds)]
    return {
        title: [median(each[title][n] for each in tours) for n in range(len(viewers))] for title in TITLES
    }


def tour_after(
    change: Callable[[Server], object], servers: Sequence[Server], viewers: Sequence[Viewer]
) -> Times:
    for server in servers:
        change(server)
    return tour(viewers)


def crowd(browser: Browser, server: Server) -> Iterator[float]:
    """Of ten people, all whose menu has a page click it at once. Their browsers share the server's cores."""
    viewers = [Viewer(browser, server, name) for name in TEAM_OF_TEN]
    for number, title in enumerate(("Forecast", *CROWDED_PAGES)):  # the first loads the charts' code
        clicking = [viewer for viewer in viewers if title in viewer.titles]
        for viewer in clicking:
            viewer.click(title)
        seconds = [viewer.seconds() for viewer in clicking]
        yield from seconds if number else ()
    for viewer in viewers:
        viewer.leave()


def show(title: str, times: Times, first: str = "Page") -> None:
    def row(name: str, sample: float, *larger: float) -> Iterator[str]:
        yield from (name, f"{sample:.2f} s")
        for seconds, most in zip(larger, MAX_RATIOS, strict=True):
            yield from (f"{seconds:.2f} s", against(seconds / sample, at_most=most))

    print_markdown(title, (first, *HEADERS), (list(row(name, *each)) for name, each in times.items()))


def measure(browser: Browser, servers: Sequence[Server], rounds: int) -> None:
    viewers = [Viewer(browser, server, TPM) for server in servers]
    show(f"The first visit after a restart ({os.cpu_count()} cores; elapsed time)", tour(viewers))
    show(f"A repaint: the median of {rounds}", repaints(viewers, rounds))
    note = "The first page bears the assessment that all share."
    show(
        f"The first visit after new results. {note}",
        tour_after(lambda s: s.send_results(5), servers, viewers),
    )
    show(f"The first visit after a task's edit. {note}", tour_after(Server.edit_a_task, servers, viewers))
    for viewer in viewers:
        viewer.leave()
    crowds = [list(crowd(browser, server)) for server in servers]
    figures = {"Median": [median(each) for each in crowds], "Slowest": [max(each) for each in crowds]}
    show(f"Up to ten viewers who click at once, on {', '.join(CROWDED_PAGES)}", figures, "Click")
    print(
        "\nThe memory of each server with its worker:",
        ", ".join(f"{server.megabytes():,.0f} MB" for server in servers),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_stores_option(parser)
    parser.add_argument("--rounds", type=int, default=3, help="how often each repaint is timed")
    given = parser.parse_args()
    with ExitStack() as stack:
        servers = [stack.enter_context(serving(given.stores, size)) for size in (SAMPLE, LARGE, HUGE)]
        measure(stack.enter_context(chromium()), servers, given.rounds)


if __name__ == "__main__":
    main()
