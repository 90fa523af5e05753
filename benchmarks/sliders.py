"""Key press to painted chart on each page, as a ratio to a bare Streamlit page."""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page

from pages.ui.catalogue import PAGES, YOUR_DATA

from .serving import SLIDER, STREAMLIT, chromium, serve, settle

PROBE = Path(__file__).with_name("slider_probe.js")
BARE_PAGE = """
import numpy as np, plotly.graph_objects as go, streamlit as st
centre = st.slider("Centre", 0.0, 10.0, 5.0, 0.1)
x = np.linspace(0, 10, 200)
st.plotly_chart(go.Figure(go.Scatter(x=x, y=np.exp(-((x - centre) ** 2)))))
"""
# Streamlit's defaults, but for those that reach out to the network.
BARE_OPTIONS = ["--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"]
TALL = 1400  # a window that also shows the open tab's chart
MOMENTS = ("first", "all", "last")
SAMPLED = ["air_quality", "air_passengers", "nhanes", "salamanders", "leukaemia", "sleep_study"]
SAMPLED += ["growth", "housing", "hurricanes", "poll"]
ADDRESSES = (
    *(address for address in PAGES if address != YOUR_DATA),
    *(f"{YOUR_DATA}?data={name}" for name in SAMPLED),
)


def open_timed(browser: Browser, url: str, height: int = 768) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": height})
    page.add_init_script(path=PROBE)
    page.goto(url)
    settle(page)
    return page


def press(page: Page, turn: int) -> dict[str, float]:
    """Walks the first slider five steps each way, so that no value follows itself."""
    page.locator(SLIDER).first.focus()
    page.evaluate("__arm(200, 20000)")
    page.keyboard.press("ArrowLeft" if turn // 5 % 2 else "ArrowRight")
    return page.evaluate("__result")


def measure(page: Page, presses: int = 13, warm_up: int = 2) -> dict[str, float]:
    """Median milliseconds until the `first` chart changes, `all` have, and the `last` paint."""
    timings = [press(page, turn) for turn in range(warm_up + presses)][warm_up:]
    page.close()
    return {when: statistics.median(t.get(when, np.inf) for t in timings) for when in MOMENTS}


def with_rows(page: Page, rows: int) -> Page:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(10, 2, (rows, 4)).round(3), columns=list("abcd"))
    frame.insert(0, "y", (frame.sum(axis=1) + rng.normal(size=rows)).round(3))
    file = {
        "name": "large.csv",
        "mimeType": "text/csv",
        "buffer": frame.to_csv(index=False).encode(),
    }
    page.locator('input[type="file"]').set_input_files(file)
    page.wait_for_selector("h1:has-text(\"'y'\")", timeout=120_000)
    settle(page)
    return page


def bare_time(browser: Browser) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "bare.py")).write_text(BARE_PAGE)
        with serve(*STREAMLIT, str(script), *BARE_OPTIONS) as server:
            return measure(open_timed(browser, server.url))["first"]


def main(pages: tuple[str, ...] = ADDRESSES) -> None:
    with chromium() as browser, serve() as server:
        bare, times = bare_time(browser), {}
        print(f"The bare page takes {bare:.0f} ms. Ratios to it:")
        print(f"{'page':34} {'main chart':>10} {'both, tall':>10} {'settled':>10}")
        for address in pages:
            url = f"{server.url}/{address}"
            first = times[address] = measure(open_timed(browser, url))["first"]
            tall = measure(open_timed(browser, url, TALL)) if address in PAGES else {}
            shown = first, tall.get("all", np.nan), tall.get("last", np.nan)
            print(f"{address:34}", *(f"{time / bare:10.2f}" for time in shown), flush=True)
        for address in [a for a in ("food_expenditure", "highway_accidents") if a in times]:
            large = measure(with_rows(open_timed(browser, f"{server.url}/{address}"), 100_000))
            first = large["first"] / times[address]
            print(f"{address + ', 100,000 rows':34} {first:10.2f} of its own")


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or ADDRESSES)
