"""A slider's short cut, apart from the rerun that follows it."""

import re

from playwright.sync_api import expect

from benchmarks.serving import SLIDER, settle

CHARTS = "[...document.querySelectorAll('.js-plotly-plot')].map((c) => JSON.stringify(c.data))"
ALL_CHANGED = f"before => {CHARTS}.every((chart, place) => chart !== before[place])"
HOLD_RERUNS = """() => {
    AbortSignal.timeout = () => undefined;  // however busy the machine
    const send = WebSocket.prototype.send, held = [];
    WebSocket.prototype.send = function (message) { held.push([this, message]); };
    window.release = () => {
        WebSocket.prototype.send = send;
        held.forEach(([socket, message]) => socket.send(message));
    };
}"""


def warmed(open_link, url):
    """The first fit of a process can be too slow to be previewed."""
    open_link(url)
    return open_link(url, viewport={"width": 1366, "height": 1400})


def test_the_answer_comes_before_the_rerun_and_stays_in_place_after_it(open_link, server):
    page = warmed(open_link, f"{server.url}/hurricanes")
    sentence, chart = (
        page.locator(".st-key-headline p:visible"),
        page.locator(".unseen-chart").last,
    )
    first = sentence.inner_text(), page.evaluate(CHARTS)
    page.evaluate(HOLD_RERUNS)
    page.locator(SLIDER).first.press("End")
    expect(sentence).not_to_have_text(first[0])
    page.wait_for_function(ALL_CHANGED, arg=first[1])
    previewed = sentence.inner_text(), page.evaluate(CHARTS), chart.bounding_box()
    page.evaluate("release()")
    expect(page).to_have_url(re.compile(r"prior\.rate="))
    expect(page.locator(".unseen-preview")).to_have_count(0)
    assert (sentence.inner_text(), page.evaluate(CHARTS), chart.bounding_box()) == previewed


def test_without_previews_the_rerun_still_answers(open_link, server):
    page = warmed(open_link, f"{server.url}/hurricanes")
    page.route("**/preview", lambda route: route.abort())
    before = page.evaluate(CHARTS)
    page.locator(SLIDER).first.press("End")
    page.wait_for_function(ALL_CHANGED, arg=before)


def test_quick_moves_of_two_sliders_end_as_their_link_does(open_link, server):
    page = warmed(open_link, f"{server.url}/food_expenditure")
    for turn in range(12):
        page.locator(SLIDER).nth(turn // 3 % 2).press("ArrowRight")
    # Not a tab, which Streamlit disables for a moment in each run.
    page.get_by_role("radio", name="The next few").click()
    expect(page).to_have_url(re.compile("predict="))
    settle(page)
    expect(page.locator(".unseen-preview")).to_have_count(0)
    again = open_link(page.url)
    assert (
        page.locator(".st-key-headline").inner_text()
        == again.locator(".st-key-headline").inner_text()
    )
    for place in (0, 1):
        assert (
            page.locator(SLIDER).nth(place).input_value()
            == again.locator(SLIDER).nth(place).input_value()
        )
