"""What a visitor does on the heels of a move, before the server has answered it."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.serving import SLIDER, settle

# Keeps the server's messages from the page, or throws the page's own away.
LINE = """
const [send, listen] = [WebSocket.prototype.send, WebSocket.prototype.addEventListener];
window.line = { held: null, cut: false, lost: 0 };
WebSocket.prototype.send = function (message) {
    if (line.cut) line.lost++;
    else send.call(this, message);
};
WebSocket.prototype.addEventListener = function (kind, hear) {
    const later = (event) => (line.held ? line.held.push(() => hear(event)) : hear(event));
    listen.call(this, kind, kind === "message" ? later : hear);
};
window.release = () => { line.held.forEach((deliver) => deliver()); line.held = null; };
"""
RESET_ONCE_RUNNING = """() => {
    const app = document.querySelector(".stApp");
    const reset = document.querySelector(".st-key-prior-head button");
    new MutationObserver((_, watch) => {
        if (app.dataset.testScriptState !== "running") return;
        watch.disconnect();
        reset.click();
    }).observe(app, { attributes: true });
}"""


@pytest.fixture
def page(open_link, server):
    page = open_link(f"{server.url}/hurricanes")
    page.add_init_script(LINE)
    page.reload()
    settle(page)
    return page


def rate(page):
    return page.get_by_label("Average you expect in one season, typed")


def drag(page, *shares):
    track = page.locator(SLIDER).first.bounding_box()
    spots = [(track["x"] + s * track["width"], track["y"] + track["height"] / 2) for s in shares]
    page.mouse.move(*spots[0])
    page.mouse.down()
    for spot in spots[1:]:
        page.mouse.move(*spot)
    page.mouse.up()


def test_a_click_that_carries_the_old_address_does_not_undo_the_move(page):
    page.evaluate("line.held = []")
    page.locator(SLIDER).first.press("End")
    page.wait_for_function("line.held.length > 30")
    page.wait_for_timeout(500)
    page.get_by_role("button", name="Download").first.click()
    page.wait_for_timeout(200)
    page.evaluate("release()")
    expect(page.get_by_test_id("stCode")).to_contain_text("prior.rate=30.4")
    expect(rate(page)).to_have_value("30.4")


def test_reset_wins_over_the_move_before_it(page):
    page.evaluate("line.cut = true")  # so that both arrive in one rerun
    page.locator(SLIDER).first.press("End")
    page.wait_for_function("line.lost")
    page.evaluate("line.cut = false; document.querySelector('.st-key-prior-head button').click()")
    expect(rate(page)).to_have_value("12")


def test_a_move_that_was_lost_is_sent_again(page):
    page.evaluate("line.cut = true")
    page.locator(SLIDER).first.press("End")
    page.wait_for_function("line.lost")
    page.evaluate("line.cut = false")
    expect(page).to_have_url(re.compile(r"prior\.rate=30\.4"))


def test_a_drag_that_ends_where_it_began_has_ended(page):
    drag(page, 0.6)
    expect(page).to_have_url(re.compile(r"prior\.rate="))
    shown = rate(page).input_value()
    rate(page).fill(f"{float(shown) + 0.001:.3f}")
    rate(page).press("Enter")
    expect(page).to_have_url(re.compile(r"01$"))
    drag(page, 0.6, 0.9, 0.6)
    expect(page).to_have_url(re.compile(f"={re.escape(shown)}$"))


def test_a_click_while_an_upload_is_being_read(page):
    file = {"name": "long.csv", "mimeType": "text/csv", "buffer": b"n\n" + b"3\n5\n" * 400_000}
    page.evaluate(RESET_ONCE_RUNNING)
    page.locator('input[type="file"]').set_input_files(file)
    expect(page.locator("h1")).to_contain_text("'n'")
    settle(page)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def test_a_picker_whose_script_loads_late_keeps_its_choice(open_link, server):
    page, held = open_link("about:blank"), []
    page.route(re.compile("Multiselect"), lambda request: held.append(request))
    page.goto(f"{server.url}/highway_accidents?tab=Check")
    page.get_by_role("radio", name="Residuals").click()
    expect(page).to_have_url(re.compile("check=Residuals"))
    (request,) = held
    request.continue_()
    settle(page)
    page.get_by_role("radio", name="Backtest").click()
    expect(page).to_have_url(re.compile("check=Backtest$"))
    expect(page.get_by_test_id("stMultiSelect").first).to_contain_text("Speed limit")


def test_a_box_that_may_be_empty_keeps_its_value_when_its_script_loads_late(open_link, server):
    page, held = open_link("about:blank"), []
    link = "data=highway&only+rows+by=daily_traffic&only+lower+of+daily_traffic=5"
    page.route(re.compile("NumberInput"), lambda request: held.append(request))
    page.goto(f"{server.url}/your_data?{link}")
    settle(page)

    def set_level(value):  # with the menu left open
        box = page.get_by_label("Probability in the interval (%), typed")
        box.evaluate("(box, value) => { box.value = value; box.onchange(); }", value)
        expect(page).to_have_url(re.compile(f"level={value}"))

    with page.expect_request(re.compile("NumberInput")):
        page.get_by_role("button", name="More").click()
    set_level(80)
    (request,) = held
    request.continue_()
    expect(page.get_by_test_id("stNumberInput")).to_have_count(2)
    set_level(70)
    assert link in page.url
