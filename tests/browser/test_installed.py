"""The wheel, installed elsewhere, and the safety of the defaults."""

import os
import shutil
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.serving import ROOT, serve
from pages.ui.catalogue import PAGES


def test_an_installed_wheel_serves_every_page(open_link, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    skipped = shutil.ignore_patterns(".venv", ".git", ".*_cache", "*.egg-info", "build", "tests")
    shutil.copytree(ROOT, source, ignore=skipped)
    install = ["install", "-q", "--no-deps", "--no-build-isolation", "--target", site, source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    shutil.rmtree(source)
    assert {path.name for path in site.iterdir() if "-" not in path.name} == {"bin", "unseen"}
    command, env = str(site / "bin" / "unseen"), {**os.environ, "PYTHONPATH": str(site)}
    assert "--no-browser" in subprocess.check_output([command, "--help"], env=env, text=True)
    with serve(command, env=env) as installed:
        page = open_link(installed.url)
        expect(page.locator(".unseen-picture")).to_have_count(len(PAGES))
        page.wait_for_function("[...document.images].every((image) => image.naturalWidth)")
        for address in PAGES:
            page.goto(f"{installed.url}/{address}?level=95")
            expect(page.locator(".js-plotly-plot .main-svg").first).to_be_visible()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has all of 127/8 as loopback")
def test_it_listens_on_one_loopback_address_only(server):
    socket.create_connection(("127.0.0.1", server.port)).close()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", server.port))


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {p.parent for top in ("core", "pages") for p in (ROOT / top).rglob("*.py")}
    assert {".".join(["unseen", *f.relative_to(ROOT).parts]) for f in folders} == set(listed[1:])


@pytest.mark.skipif(sys.platform != "linux", reason="reads the server's writes from /proc")
def test_an_upload_touches_no_disk(open_link):
    content = b"y\n" + b"1.25\n2.5\n" * 400_000
    with serve() as server:
        page = open_link(f"{server.url}/food_expenditure")
        written = Path(f"/proc/{server.pid}/io")
        start = int(written.read_text().split("wchar:")[1].split()[0])
        file = {"name": "large.csv", "mimeType": "text/csv", "buffer": content}
        page.locator('input[type="file"]').set_input_files(file)
        expect(page.locator(".st-key-headline")).to_contain_text("800,000")
        assert int(written.read_text().split("wchar:")[1].split()[0]) - start < len(content) / 2
