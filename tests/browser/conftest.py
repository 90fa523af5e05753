from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.serving import chromium, serve, settle

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server():
    with serve() as running:
        yield running


@pytest.fixture
def open_link(browser):
    """Each link opens in a new browser context, which may ask nothing of any other host."""
    contexts, elsewhere = [], []

    def guard(route):
        elsewhere.append(route.request.url)
        route.abort()

    def open_(url, **options):
        context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options})
        context.set_default_timeout(60_000)
        context.route(lambda address: urlsplit(address).hostname not in ("127.0.0.1", None), guard)
        contexts.append(context)
        page = context.new_page()
        page.goto(url)
        if url.startswith("http"):
            settle(page)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not elsewhere
