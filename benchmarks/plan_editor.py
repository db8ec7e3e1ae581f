"""The plan editor and the graph in Chromium, at 50,000 tasks against the sample."""

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from statistics import median

from playwright.sync_api import Browser, Locator

from benchmarks.dashboard_site import Server, chromium, serving, session_cookie
from benchmarks.dashboard_stores import HUGE, SAMPLE, TPM, add_stores_option
from benchmarks.timing import against, milliseconds, print_markdown
from npi.services.state.site import SESSION_COOKIE

MAX_RATIO = 2
SCROLL_STEPS = 60
_PATIENCE_MS = 300_000

_PROBES = """
const all = (selector) => [...document.querySelectorAll(`.npi-plan ${selector}`)];
const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const bars = () => all(".bar").map((bar) => bar.outerHTML).join();
window.idle = () => document.querySelector(".npi-plan[aria-busy=false] :is(.line, .box)") !== null;

// From the key that enters the cell to the end of the first frame in which the answer has moved a bar.
window.timeNextEntry = () => {
    const before = bars();
    window.timed = new Promise((done, fail) => {
        const entered = async (event) => {
            if (event.key !== "Enter") return;
            removeEventListener("keydown", entered, true);
            do await painted(); while (!idle());
            if (all(".message.error").length) fail(Error(all(".message.error")[0].innerText));
            if (bars() === before) fail(Error("No bar moved"));
            done((performance.now() - event.timeStamp) / 1000);
        };
        addEventListener("keydown", entered, true);
    });
};

// From the click to the end of the first frame that shows `selector` in a graph that awaits no answer.
window.timeGraph = async (target, selector) => {
    const began = performance.now();
    target.click();
    do await painted(); while (!document.querySelector(`.npi-graph[aria-busy=false] ${selector}`));
    return (performance.now() - began) / 1000;
};

// Each step jumps far, and then looks at what the very next frame shows at ten heights.
window.scrollThrough = async (steps) => {
    const [scroller] = all(".scroller"), box = scroller.getBoundingClientRect(), seconds = [];
    const drawn = (y) => document.elementsFromPoint(box.left + 120, y).some((each) => each.matches(".line"));
    const heights = Array.from({ length: 10 }, (_, n) => box.top + 45 + (n * (box.height - 130)) / 9);
    let blank = 0;
    for (let step = 1; step <= steps; step++) {
        const began = performance.now();
        scroller.scrollTop = ((step * 0.381) % 1) * (scroller.scrollHeight - scroller.clientHeight);
        await new Promise(requestAnimationFrame);
        const wanted = Math.floor(scroller.scrollTop / all(".line")[0].offsetHeight) + 2;
        blank += heights.some((y) => !drawn(y)) || Number(all(".line")[0].ariaRowIndex) !== wanted;
        await new Promise((done) => setTimeout(done));
        seconds.push((performance.now() - began) / 1000);
    }
    return [blank, seconds];
};
"""


class Planner:
    """A TPM who has every unfinished task listed, and works on one that is on the critical path."""

    def __init__(self, browser: Browser, server: Server) -> None:
        context = browser.new_context(viewport={"width": 1440, "height": 900})
        context.set_default_timeout(_PATIENCE_MS)
        secret = session_cookie(server.store, TPM)
        context.add_cookies([{"name": SESSION_COOKIE, "value": secret, "url": server.url}])
        context.add_init_script(_PROBES)
        self.page, self._address = context.new_page(), f"{server.url}/plan?program={server.size.program}"
        self._open("show=critical")
        unstarted = self.page.locator(".task.critical:not(.node):not(:has(.progress)):has(rect.bar)").last
        line = int(unstarted.get_attribute("data-line") or 0)
        self.page.locator(".npi-plan .active").click()
        self._press(*["ArrowDown"] * line, "Alt+Enter")
        self.page.wait_for_url("**task=*")
        self._task = self.page.url.rpartition("task=")[2].partition("&")[0]
        self.opening = self._open(f"task={self._task}")
        self._press("Escape", "ArrowRight")

    def _open(self, view: str) -> float:
        self.page.goto(f"{self._address}&{view}")
        return float(self.page.wait_for_function("idle() && performance.now() / 1000").json_value())

    def _press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
        self.page.wait_for_timeout(700)  # the address follows, which reruns the page
        self.page.wait_for_function("idle() && document.querySelector('[data-test-script-state=notRunning]')")

    def _enter(self, text: str, *then: str) -> float:
        self.page.keyboard.type(text)
        self.page.evaluate("timeNextEntry()")
        self.page.keyboard.press("Enter")
        seconds = float(self.page.evaluate("window.timed"))
        self._press(*then)
        return seconds

    def lengthen(self, number: int) -> float:
        return self._enter(f"{20 + 2 * number}d", "ArrowUp")

    def relink(self, number: int) -> float:
        """A lag on each of its links, which grows each time."""
        self._press("ArrowRight", "F2")
        links = self.page.get_by_label("Cell", exact=True).input_value().split(", ")
        lagged = (f"{link.partition('+')[0]}+{20 + 2 * number}d" for link in links)
        self.page.keyboard.press("Escape")
        return self._enter(", ".join(lagged), "ArrowUp", "ArrowLeft")

    def add(self, number: int) -> float:
        self._press("Insert")
        return self._enter(f"Added {number}", "Escape", "ArrowRight")

    def draw_graph(self, _: int) -> float:
        self._view("History").click()
        self.page.get_by_role("columnheader", name="Revision").wait_for()
        self.page.locator("[data-test-script-state=notRunning]").wait_for()
        return float(self._view("Graph").evaluate("button => timeGraph(button, '.wire.driving[d^=M]')"))

    def draw_graph_anew(self, number: int) -> float:
        """A changed estimate leaves nothing of the last drawing to use again."""
        self._open(f"task={self._task}")
        self._press("Escape", "ArrowRight")
        self.lengthen(number)
        return float(self._view("Graph").evaluate("button => timeGraph(button, '.wire.driving[d^=M]')"))

    def open_box(self, _: int) -> float:
        box = self.page.locator(".box.is-tasks[aria-expanded=false]").first
        seconds = float(box.evaluate("box => timeGraph(box, '.opened')"))
        self.page.get_by_label("Close the details").click()
        self._press()
        return seconds

    def _view(self, title: str) -> Locator:
        return self.page.get_by_test_id("stButtonGroup").get_by_text(title, exact=True)


def rows(planners: Sequence[Planner], rounds: int) -> Iterator[Sequence[str]]:
    def compared(name: str, small: float, large: float, most: float | None = None) -> Sequence[str]:
        return name, milliseconds(small), milliseconds(large), against(large / small, at_most=most)

    def timed(name: str, edit: Callable[[Planner, int], float], first: int) -> Sequence[str]:
        """The programs take turns, so that other load on the machine slows them alike."""
        times = [[edit(each, first + n) for each in planners] for n in range(rounds)]
        small, large = map(median, zip(*times, strict=True))
        return compared(name, small, large, MAX_RATIO)

    yield compared("Opening the page in a new tab", planners[0].opening, planners[1].opening)
    yield timed("An estimate on the critical path", Planner.lengthen, 0)
    yield timed("A link", Planner.relink, 0)
    yield timed("A new task", Planner.add, 0)
    yield timed("An estimate, with those changes unsaved", Planner.lengthen, rounds)
    scrolls = [each.page.evaluate("steps => scrollThrough(steps)", SCROLL_STEPS) for each in planners]
    yield compared("A frame while scrolling", median(scrolls[0][1]), median(scrolls[1][1]))
    yield f"Frames with blank rows, of {SCROLL_STEPS}", *(str(blank) for blank, _ in scrolls), ""
    yield timed("The graph, after an edit", Planner.draw_graph_anew, 2 * rounds)
    yield timed("The graph again", Planner.draw_graph, 0)
    yield timed("Opening a box of the graph", Planner.open_box, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_stores_option(parser)
    parser.add_argument("--rounds", type=int, default=7, help="how often each edit is timed")
    given = parser.parse_args()
    with ExitStack() as stack:
        servers = [stack.enter_context(serving(given.stores, size)) for size in (SAMPLE, HUGE)]
        browser = stack.enter_context(chromium())
        title = f"The median of {given.rounds} ({os.cpu_count()} cores; elapsed time)"
        planners = [Planner(browser, server) for server in servers]
        print_markdown(title, ("", SAMPLE.title, HUGE.title, "Ratio"), rows(planners, given.rounds))


if __name__ == "__main__":
    main()
