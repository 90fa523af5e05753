"""Draws the home page's pictures and the README's from the running dashboard.

Run `python -m benchmarks.pictures` when a test says that an example's answer has changed.
"""

import json
from urllib.parse import unquote, urlencode

from playwright.sync_api import Page

from benchmarks.serving import chromium, serve, settle
from pages.ui.catalogue import LESSONS, YOUR_DATA
from pages.ui.charts.base import DATA
from pages.ui.home import PICTURES

LINKS = {YOUR_DATA: {"data": "air_passengers"}} | {address: {} for address in LESSONS}
# Grey text suits both themes, which a picture cannot follow.
LARGE = {"width": 700, "height": 290, "font": {"family": "sans-serif", "color": DATA, "size": 12}}
BARE = {"visible": False, "automargin": False}
SMALL = {"width": 480, "height": 210, "showlegend": False, "annotations": []}
SMALL |= {"margin": dict.fromkeys("lrtb", 4), "xaxis": BARE, "yaxis": BARE}
AS_SVG = """async (look) => {
    const { data, layout } = document.querySelector(".js-plotly-plot");
    const xaxis = { ...layout.xaxis, ...look.xaxis }, yaxis = { ...layout.yaxis, ...look.yaxis };
    const size = { format: "svg", width: look.width, height: look.height };
    return Plotly.toImage({ data, layout: { ...layout, ...look, xaxis, yaxis } }, size);
}"""


def _open(page: Page, url: str) -> None:
    page.goto(url)
    settle(page)
    page.wait_for_timeout(1500)


def main() -> None:
    headlines = {}
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        for address, link in LINKS.items():
            _open(page, f"{server.url}/{address}?{urlencode(link)}")
            drawn = page.evaluate(AS_SVG, LARGE if address == YOUR_DATA else SMALL)
            (PICTURES / f"{address}.svg").write_text(unquote(drawn.partition(",")[2]), "utf-8")
            headlines[address] = page.locator(".st-key-headline").inner_text()
        _open(page, f"{server.url}/{YOUR_DATA}?data=air_quality&job=table")
        page.screenshot(path=PICTURES.parent / "table.png")
        _open(page, f"{server.url}/{YOUR_DATA}?data=air_quality")
        page.screenshot(path=PICTURES.parent / "screenshot.png")
    (PICTURES / "headlines.json").write_text(json.dumps(headlines, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
