"""A dashboard on a loopback port, and a browser to look at it."""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
STREAMLIT = (sys.executable, "-m", "streamlit", "run")
DASHBOARD = (*STREAMLIT, str(ROOT / "app.py"))
# The one on PATH or, if there is none, Playwright's own.
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
SLIDER = 'input[type="range"]'
SETTLED = """() => document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector('[data-testid="stSkeleton"]')
    && [...document.querySelectorAll('[class*="st-key-chart-"], [data-testid="stPlotlyChart"]')]
        .every((chart) => chart.querySelector(".main-svg"))
    && [...document.querySelectorAll('[class*="st-key-slider-"]')]
        .every((slider) => slider.querySelector("input"))
    && [...document.querySelectorAll('[class*="st-key-upload-"], [class*="st-key-download-"]')]
        .every((element) => element.querySelector("button"))
    && (!document.querySelector(".st-key-navigation") || window.unseenTab?.data)"""


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


_used: list[int] = []  # ports that were ours, for which a browser has the scripts already


def free_port() -> int:
    if _used:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := _used.pop())):
            return port
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(port: int, process: subprocess.Popen) -> None:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        if process.poll() is not None:
            break
        time.sleep(0.1)
    raise RuntimeError(f"{process.args} did not start.")


@contextmanager
def serve(*command: str, env: dict[str, str] | None = None) -> Iterator[Server]:
    """Runs from an empty folder, so that nothing depends on where it was started."""
    port = free_port()
    options = ["--server.port", str(port), "--server.headless", "true"]
    with tempfile.TemporaryDirectory() as folder:
        started = [*(command or DASHBOARD), *options]
        process = subprocess.Popen(started, cwd=folder, env=env, stdout=subprocess.DEVNULL)
        try:
            wait_for(port, process)
            yield Server(port, process.pid)
        finally:
            process.kill()
            process.wait()
            _used.append(port)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


def settle(page: Page) -> None:
    page.wait_for_selector('h1, [data-testid="stPlotlyChart"]', timeout=120_000)
    page.wait_for_function(SETTLED, timeout=120_000)
