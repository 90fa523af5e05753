from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import CHROMIUM, QUIET, serve, settle

expect.set_options(timeout=60_000)
NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="session")
def window(tmp_path_factory):
    """It keeps its compiled scripts, which halves the cost of opening a page."""
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=CHROMIUM,
            args=[*QUIET, NO_OTHER_HOST],
        )
        context.set_default_timeout(60_000)
        yield context
        context.close()


@pytest.fixture(scope="session")
def server():
    with serve() as running:
        yield running


@pytest.fixture
def open_link(window):
    """Each link opens in a new tab, and so a new visit. None may ask anything of another host."""
    before, elsewhere = window.pages, []

    def guard(request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            elsewhere.append(request.url)

    def open_(url, viewport=None, offline=False):
        window.set_offline(offline)
        page = window.new_page()
        page.set_viewport_size(viewport or {"width": 1366, "height": 768})
        page.goto(url)
        if url.startswith("http"):
            settle(page)
        return page

    window.on("request", guard)
    yield open_
    window.remove_listener("request", guard)
    for page in set(window.pages) - set(before):
        page.close()
    assert not elsewhere
