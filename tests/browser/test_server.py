"""What the server keeps, whom it answers, and whom it calls."""

import os
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.serving import DASHBOARD, serve
from tests.browser.actions import click, download, paste, upload

# The dashboard, with a mock in place of each of Streamlit's look-ups, and a count of its tables.
WATCHED = """
import gc, sys, threading, time
from pathlib import Path
from streamlit import net_util
from streamlit.web import cli

folder = Path(sys.argv.pop(1))
net_util.get_external_ip = net_util.get_internal_ip = (folder / "looked up").touch

def count():
    while True:
        if (folder / "count").exists():
            if (folder / "collect").exists():
                gc.collect()
            frames = [o for o in gc.get_objects() if type(o).__name__ == "DataFrame"]
            (folder / "count").write_text(str(sum("secret" in frame for frame in frames)))
            (folder / "count").replace(folder / "counted")
            del frames
        time.sleep(0.05)

threading.Thread(target=count, daemon=True).start()
cli.main()
"""
SECRET = "x,secret\n" + "".join(f"{i if i != 4 else ''},{i * 7 % 5 + i / 2}\n" for i in range(12))


def watched(folder, *options):
    return serve(sys.executable, "-c", WATCHED, str(folder), *DASHBOARD[3:], *options)


def secret_tables(folder):
    (folder / "count").touch()
    while not (folder / "counted").exists():
        time.sleep(0.05)
    found = int((folder / "counted").read_text())
    os.remove(folder / "counted")
    return found


def ask(server, route, body="", **headers):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request("POST" if body else "GET", route, body, headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def token_of(page):
    return {"unseen-token": page.evaluate("window.unseenTab.data.token")}


def test_data_are_really_gone_when_the_promised_time_ends(open_link, tmp_path):
    with watched(tmp_path, "--server.disconnectedSessionTTL", "3") as server:
        page = open_link(f"{server.url}/your_data")
        paste(page, SECRET)
        upload(page, SECRET)
        click(page, "Many rows", "radio")
        click(page, "Download")
        download(page, "Save the analysis")
        token, preview = token_of(page), '{"part": 0, "moves": {}}'
        time.sleep(4)  # an open tab keeps them however long it is idle
        assert ask(server, "/preview", preview, **token)[0] in (200, 204)
        assert secret_tables(tmp_path) > 0
        page.close()
        deadline = time.monotonic() + 30
        while secret_tables(tmp_path) and time.monotonic() < deadline:
            time.sleep(0.5)
        assert secret_tables(tmp_path) == 0
        assert ask(server, "/preview", preview, **token)[0] == 403


def test_a_data_set_that_is_replaced_twice_is_let_go(open_link, tmp_path):
    with watched(tmp_path) as server:
        page = open_link(f"{server.url}/your_data")
        upload(page, SECRET)
        for tab in ("Data", "Missing values"):
            click(page, tab, "tab")
        click(page, "Filled table", "radio")
        upload(page, "y\n1.5\n2\n4\n")
        assert secret_tables(tmp_path) > 0
        upload(page, "y\n2.5\n2\n4\n")
        (tmp_path / "collect").touch()
        assert secret_tables(tmp_path) == 0


def test_another_sites_handshake_is_refused_without_a_look_up(tmp_path):
    with watched(tmp_path) as server:
        address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
        with pytest.raises(InvalidStatus, match="403"):
            connect(address, origin="http://elsewhere.test", proxy=None)
        with connect(address, origin=server.url, proxy=None):
            pass
    assert not Path(tmp_path, "looked up").exists()


def test_a_host_name_that_is_not_allowed_is_told_what_to_do(server):
    status, text = ask(server, "/your_data", Host="stats.example.test:80")
    assert status == 403 and "--server.allowedHosts stats.example.test<" in text
    assert "<b>x" not in ask(server, "/", Host="<b>x")[1]
    assert ask(server, "/", Host=f"localhost:{server.port}")[0] == 200


def test_the_routes_refuse_what_no_page_sends(open_link, server):
    token = token_of(open_link(f"{server.url}/hurricanes"))
    for route in ("/preview", "/upload?page=hurricanes&slot=data", "/download?file=x"):
        assert ask(server, route, "{}", **{"unseen-token": "guess"})[0] == 403
    moves = (
        "1",
        "[]",
        '{"level": "x"}',
        '{"level": NaN}',
        '{"level": [1]}',
        f'{{"k": 1{"0" * 400}}}',
    )
    parts = ("-1", "0.5", '"0"', "true", "null", "{}")
    for body in (
        *("[]", "{", "{}", "null", "\xff", "[" * 50_000),
        *(f'{{"part": 0, "moves": {move}}}' for move in moves),
        *(f'{{"part": {part}, "moves": {{}}}}' for part in parts),
    ):
        assert ask(server, "/preview", body, **token)[0] == 400, body[:50]
    assert ask(server, "/preview", '{"part": 99, "moves": {}}', **token)[0] == 404
    assert ask(server, "/preview", "0" * 10**5, **token)[0] == 413
    assert ask(server, "/upload?page=x&slot=data", "1", **token)[0] == 400


def test_a_file_past_the_limit_is_refused_by_name(open_link):
    with serve(*DASHBOARD, "--server.maxUploadSize", "1") as server:
        page = open_link(f"{server.url}/hurricanes")
        file = {"name": "big.csv", "mimeType": "text/csv", "buffer": b"1\n" * 2**20}
        page.locator('input[type="file"]').set_input_files(file)
        page.get_by_text("'big.csv' was not used. The limit is 1 MB.").wait_for()
