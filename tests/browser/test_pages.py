import re

import pytest
from playwright.sync_api import expect

from benchmarks.serving import SLIDER, serve, settle
from pages.ui.catalogue import PAGES
from tests.browser.actions import headline, open_example, upload

CHART = "document.querySelector('.js-plotly-plot')?.data"
OVERLAPPING = """nodes => nodes.filter((one) => nodes.some((other) => {
    const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
    const shared = (low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]) > 1;
    return one !== other && shared("left", "right") && shared("top", "bottom");
})).map((node) => node.innerText)"""
FILE = "site,n,other\n" + "".join(f"s{i // 4},{1 + i * 7 % 5},{9 + i * 3 % 7}\n" for i in range(20))


def changes_the_chart(page, action):
    before = page.evaluate(f"JSON.stringify({CHART})")
    action()
    page.wait_for_function(f"before => JSON.stringify({CHART}) !== before", arg=before)
    settle(page)


@pytest.mark.parametrize("address", PAGES)
def test_a_cold_link_a_slider_and_an_upload(open_link, address):
    with serve() as cold:
        page = open_link(f"{cold.url}/{address}?level=90")
        for part in (headline(page), page.locator(".js-plotly-plot"), page.locator(SLIDER)):
            expect(part.first).to_be_in_viewport(ratio=1)
        changes_the_chart(page, lambda: page.locator(SLIDER).first.press("ArrowRight"))
        changes_the_chart(page, lambda: upload(page, FILE))
        expect(page.get_by_text("mine.csv").or_(page.locator('[value="mine.csv"]'))).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)


def test_home_leads_to_each_page_and_settings_outlast_a_visit(open_link, server):
    page = open_link(server.url)
    links = page.locator(".st-key-lessons a, .st-key-start a")
    assert {link.get_attribute("href") for link in links.all()} == set(PAGES)
    links.filter(has_text="Hurricanes").click()
    upload(page, FILE)
    expect(page.locator("h1")).to_contain_text("'n'")
    settle(page)
    changes_the_chart(page, lambda: page.locator(SLIDER).first.press("End"))
    answer = headline(page).inner_text()
    open_example(page, "Beetles")
    expect(page.locator("h1")).to_contain_text("beetles")
    open_example(page, "Hurricanes")
    expect(headline(page)).to_have_text(answer)


def test_a_typed_value_goes_into_the_link_and_back_undoes_it(open_link, server):
    page = open_link(f"{server.url}/hurricanes")
    first = headline(page).inner_text()
    box = page.get_by_label("Average you expect in one season, typed")
    box.fill("123.5")
    changes_the_chart(page, lambda: box.press("Enter"))
    expect(page).to_have_url(re.compile(r"prior\.rate=123\.5"))
    expect(headline(open_link(page.url))).to_have_text(headline(page).inner_text())
    page.go_back()
    expect(headline(page)).to_have_text(first)
    expect(box).to_have_value("12")


def test_the_chart_follows_a_slider_before_it_is_let_go(open_link, server):
    page = open_link(f"{server.url}/hurricanes")
    track = page.locator(SLIDER).first.bounding_box()
    steps, middle = page.evaluate("history.length"), track["y"] + track["height"] / 2
    page.mouse.move(track["x"] + 0.4 * track["width"], middle)
    page.mouse.down()
    for share in (0.6, 0.8):
        changes_the_chart(
            page, lambda at=share: page.mouse.move(track["x"] + at * track["width"], middle)
        )
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"prior\.rate="))
    assert page.evaluate("history.length") == steps + 1


def test_typed_values_are_used(open_link, server):
    page = open_link(f"{server.url}/hurricanes")
    page.get_by_role("button", name="Type or paste").click()
    page.locator("textarea").fill("3, 5, 4, 4")
    page.get_by_role("button", name="Use these values").click()
    expect(headline(page)).to_contain_text("4.00")


def test_a_users_text_stays_text(open_link, server):
    names = [
        "![a](http://x.test/a)",
        "<img src=http://x.test/b>",
        "$x$ *y*",
        ":smile:",
        "www.x.test",
    ]
    rows = (",".join(str(i * k % 11 + i / 9) for k in (2, 3, 5, 7, 9)) for i in range(30))
    page = open_link(f"{server.url}/highway_accidents")
    upload(page, "\n".join([",".join(names), *rows]))
    expect(page.locator("h1")).to_have_text(f"What will '{names[0]}' be for a new row?")
    for name in names[1:]:
        expect(page.get_by_role("slider", name=name, exact=True)).to_be_visible()
    expect(page.locator(".xtitle").nth(1)).to_have_text(names[1])
    page.get_by_role("tab", name="The maths").click()
    expect(page.get_by_text("With each coefficient")).to_contain_text(
        ", ".join(f"x{'₁₂₃₄'[j]} is '{name}'" for j, name in enumerate(names[1:]))
    )
    assert page.locator('[data-testid="stMain"] :is(img, a[href*="x.test"])').count() == 0


@pytest.mark.parametrize("address", ["highway_accidents", "beetles", "your_data"])
def test_on_a_phone_nothing_overlaps_or_scrolls_sideways(open_link, server, address):
    page = open_link(f"{server.url}/{address}?level=90", viewport={"width": 375, "height": 700})
    assert page.locator(".unseen-slider, .unseen-chart, h1, a").evaluate_all(OVERLAPPING) == []
    page.locator(".st-key-stage").locator(SLIDER).last.scroll_into_view_if_needed()
    expect(page.locator(".unseen-chart").first).to_be_in_viewport(ratio=0.9)
    main = page.locator('[data-testid="stMain"]')
    assert main.evaluate("e => e.scrollWidth") <= 375
    assert page.locator(".main-svg").first.bounding_box()["width"] <= 375


def test_long_work_shows_progress_and_stops_when_a_setting_changes(open_link, server):
    page = open_link(f"{server.url}/clinical_trial")
    page.get_by_role("tab", name="Check").click()
    page.get_by_text("Coverage", exact=True).click()
    size = page.get_by_label("Patients in each data set, typed")
    size.fill("10000")
    size.press("Enter")
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("tab", name="The maths").click()
    expect(page.get_by_text("A prediction averages the model")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_have_count(0)
