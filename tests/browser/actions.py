"""What a visitor does, each followed by the wait for the page."""

import re
from pathlib import Path

from benchmarks.serving import SETTLED

QUIET = f"() => ({SETTLED})() && !window.unseenTab?.pending && document.querySelector('h1')"
REMOVE = 'button[aria-label^="Remove"]:visible'
RUNS = "window.unseenTab.data.run"


def rest(page):
    page.wait_for_function(QUIET, timeout=120_000)


def then_rerun(page, action):
    runs = page.evaluate(RUNS)
    action()
    page.wait_for_function(f"runs => {RUNS} > runs", arg=runs)
    rest(page)


def click(page, name, role="button"):
    then_rerun(page, page.get_by_role(role, name=name, exact=True).first.click)


def open_example(page, name):
    page.get_by_role("button", name="Examples").click()
    then_rerun(page, page.get_by_role("link", name=re.compile(rf"^\d\. {name}")).last.click)


def upload(page, content, name="mine.csv", nth=0):
    content = content.encode() if isinstance(content, str) else content
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    then_rerun(page, lambda: page.locator('input[type="file"]').nth(nth).set_input_files(file))
    past_the_table(page)


def past_the_table(page):
    """Your data shows a new table first, and asks what to do with it."""
    if page.locator("h1").inner_text().endswith("with this table?"):
        click(page, "Predict")


def paste(page, text):
    click(page, "Type or paste")
    page.locator("textarea").fill(text)
    click(page, "Use these values")
    past_the_table(page)


def type_in(page, label, value):
    box = page.get_by_label(f"{label}, typed", exact=True)
    box.fill(str(value))
    then_rerun(page, lambda: box.press("Enter"))


def reload(page):
    page.reload()
    page.wait_for_function("window.unseenTab?.data")
    rest(page)


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label, exact=True).first.click()
    return Path(started.value.path()).read_bytes()


def headline(page):
    return page.locator(".st-key-headline")
