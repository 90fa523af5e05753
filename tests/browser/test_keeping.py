"""Work is kept through all that only a browser can do to it."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.serving import settle
from tests.browser.actions import (
    REMOVE,
    click,
    download,
    headline,
    open_example,
    paste,
    reload,
    rest,
    then_rerun,
    type_in,
    upload,
)

LEVEL = "Probability in the interval (%)"
LINE = "x,w,y\n" + "".join(f"{i},{i * 5 % 7},{i / 2 + i * 7 % 5 / 3:.2f}\n" for i in range(1, 13))


@pytest.fixture
def page(open_link, server):
    return open_link(f"{server.url}/your_data")


def test_a_reload_keeps_the_data_and_every_setting_and_the_link_holds_none(page, open_link):
    upload(page, LINE, "secret.csv")
    type_in(page, "w", 7.5)
    answer = headline(page).inner_text()
    for _ in range(2):
        reload(page)
        expect(headline(page)).to_have_text(answer)
    expect(page.get_by_label("w, typed", exact=True)).to_have_value("7.5")
    assert page.url.endswith("/your_data?data=own&job=predict")
    stored = page.evaluate("JSON.stringify([sessionStorage, localStorage, document.cookie])")
    assert "secret" not in stored and "7.5" not in stored
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.get_by_text("A link never holds data")).to_be_visible()
    expect(other_tab.locator("h1")).to_contain_text("Start with")


def test_a_copy_of_a_tab_has_a_copy_of_its_work(page):
    upload(page, LINE)
    answer = headline(page).inner_text()
    with page.expect_popup() as opened:
        page.evaluate("open(location.href)")
    expect(headline(copy := opened.value)).to_have_text(answer)
    rest(copy)
    upload(copy, "z\n1.5\n2\n4\n")
    reload(page)
    expect(headline(page)).to_have_text(answer)


@pytest.mark.parametrize("second", ["file", "paste", "analysis"])
def test_the_latest_data_stay_through_any_click(page, second):
    upload(page, "b\n10.5\n12\n14\n", "b.csv")
    click(page, "Download")
    saved = download(page, "Save the analysis")
    then_rerun(page, lambda: page.keyboard.press("Escape"))
    upload(page, "a\n1.5\n2\n4\n", "a.csv")
    if second == "paste":
        paste(page, "b\n10.5\n12\n14\n")
    else:
        upload(page, saved if second == "analysis" else "b\n10.5\n12\n14\n", "b.csv")
    click(page, "The maths", "tab")
    click(page, "Download")
    expect(page.locator("h1")).to_contain_text("'b'")
    table = pd.read_csv(io.BytesIO(download(page, "This prediction as CSV")))
    assert table["median"].item() == pytest.approx(12.17, abs=0.01)


def test_an_edit_in_the_paste_box_outlasts_a_click_outside_and_a_reload(page):
    click(page, "Type or paste")
    with page.expect_response("**/upload*"):
        page.locator("textarea").fill("3, 5, 4")
    then_rerun(page, page.locator("h1").click)
    reload(page)
    click(page, "Type or paste")
    expect(page.locator("textarea")).to_have_value("3, 5, 4")


def test_typed_rows_outlast_a_new_predictor_and_a_reload(page):
    page.set_viewport_size({"width": 1366, "height": 1500})
    upload(page, LINE)
    click(page, "Many rows", "radio")
    grid = page.get_by_test_id("stDataFrame").first
    expect(cell := grid.get_by_test_id("glide-cell-1-0")).to_be_attached()
    grid.click(position={"x": 200, "y": 52})
    expect(cell).to_be_focused()
    page.keyboard.press("Enter")
    page.locator("#portal input").fill("3.25")
    then_rerun(page, lambda: page.keyboard.press("Enter"))
    typed = pd.read_csv(io.BytesIO(download(page, "Predictions as CSV")))
    (name,) = typed.columns[(typed == 3.25).any()]
    while page.locator(REMOVE).count():
        then_rerun(page, page.locator(REMOVE).last.click)
    click(page, "Use all that suit")
    reload(page)
    assert pd.read_csv(io.BytesIO(download(page, "Predictions as CSV")))[name].tolist() == [3.25]


def test_back_holds_long_after_a_button(open_link, server):
    page = open_link(f"{server.url}/food_expenditure")
    normal = headline(page).inner_text()
    click(page, "Log-normal", "radio")
    page.wait_for_timeout(6000)
    page.go_back()
    expect(headline(page)).to_have_text(normal)
    rest(page)
    click(page, "The maths", "tab")
    expect(headline(page)).to_have_text(normal)


def test_the_open_pages_own_link_changes_nothing(open_link, server):
    page = open_link(f"{server.url}/hurricanes?prior.rate=20")
    click(page, "Data", "tab")
    expect(page).to_have_url(re.compile("tab=Data"))
    address, answer = page.url, headline(page).inner_text()
    open_example(page, "Hurricanes")
    expect(page).to_have_url(address)
    click(page, "The maths", "tab")
    expect(headline(page)).to_have_text(answer)


def test_back_to_another_page_finds_its_link(open_link, server):
    page = open_link(f"{server.url}/hurricanes")
    type_in(page, LEVEL, 80)
    type_in(page, LEVEL, 60)
    open_example(page, "Beetles")
    page.evaluate("history.go(-2)")
    expect(page.get_by_label(f"{LEVEL}, typed")).to_have_value("80")
    expect(page).to_have_url(re.compile(r"hurricanes\?level=80$"))


def test_a_link_opened_in_a_tab_with_data_shows_its_view_and_keeps_the_data(page, server):
    upload(page, LINE)
    page.goto(f"{server.url}/your_data?data=highway&level=80")
    settle(page)
    rest(page)
    expect(page.locator("h1")).to_contain_text("Accidents per")
    page.goto(f"{server.url}/your_data?data=own&job=predict")
    expect(page.locator("h1")).to_contain_text("'y'")


def test_a_count_is_not_rounded_in_silence(open_link, server):
    page = open_link(f"{server.url}/opinion_poll")
    box = page.get_by_label("People still to ask, typed")
    box.fill("7.5")
    box.press("Enter")
    assert "whole number" in box.evaluate("box => box.validationMessage")
    expect(box).to_have_value("100")


def test_a_download_that_fails_shows_its_own_message(page):
    upload(page, "x,.imp,y\n1,1,2.5\n,2,3\n3,4,4.5\n4,3,7\n5,9,7.5\n")
    click(page, "Download")
    page.get_by_role("button", name="Filled tables as CSV").click()
    expect(page.get_by_role("alert")).to_contain_text("Rename that column")
