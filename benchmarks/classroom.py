"""Thirty visitors on the exact pages, each moving a slider about every five seconds.

They are clients on loopback, beside one timed browser. Like it, they ask for a preview and then a
rerun. Memory is read from /proc.
"""

import html
import json
import random
import re
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from .serving import Server, chromium, serve, settle
from .sliders import open_timed, press

EXACT_PAGES = [
    "hurricanes",
    "food_expenditure",
    "highway_accidents",
    "harry_potter",
    "opinion_poll",
]
VISITORS, PAUSE, REPLAYED = 30, 5.0, 100


class Move(NamedTuple):
    address: str
    value: float
    preview: str  # the headline by each route; empty if there was no preview
    rerun: str
    preview_wait: float
    rerun_wait: float


class Visitor:
    def __init__(self, socket: ClientConnection, address: str) -> None:
        self.socket, self.address = socket, address
        self.slider, self.scale, self.moves, self.offer = "", {}, 0, {}
        self.token = ""
        self.run()

    def run(self, value: float | None = None) -> tuple[str, float]:
        """Reruns the page with its first slider at `value`: the headline, and how soon it came."""
        request, headline, start, wait = BackMsg(), "", time.perf_counter(), 0.0
        request.rerun_script.page_name = self.address
        if value is not None:
            self.moves += 1
            state = request.rerun_script.widget_states.widgets.add(id=self.slider)
            state.json_value = json.dumps({"move": {"value": value, "number": self.moves}})
        self.socket.send(request.SerializeToString())
        while not (reply := ForwardMsg.FromString(self.socket.recv(120))).HasField(
            "script_finished"
        ):
            element = reply.delta.new_element
            if element.HasField("exception") or element.HasField("alert"):
                raise RuntimeError(f"{self.address} showed an error: {element}")
            if element.bidi_component.component_name == "unseen_slider" and not self.slider:
                part = element.bidi_component
                self.slider, self.scale = part.id, json.loads(part.json or part.mixed.json)
            if (part := element.bidi_component).component_name == "unseen_chart":
                chart = json.loads(part.json or part.mixed.json)
                offer, self.token = chart["offer"], chart["token"]
                self.offer = offer if offer and offer["part"] == 0 else self.offer
            if not headline and "probability" in element.markdown.body:
                headline, wait = element.markdown.body, time.perf_counter() - start
        return headline, wait

    def move(self, value: float) -> Move:
        start, previewed = time.perf_counter(), self.preview(value)
        first = time.perf_counter() - start
        headline, second = self.run(value)
        wait = first if previewed else first + second
        return Move(self.address, value, previewed, headline, wait, first + second)

    def preview(self, value: float) -> str:
        if self.scale["key"] not in self.offer["answered"]:
            return ""
        body = json.dumps(self.offer | {"moves": {self.scale["key"]: value}})
        with closing(HTTPConnection(*self.socket.remote_address)) as connection:
            connection.request("POST", "/preview", body, {"Unseen-Token": self.token})
            reply = connection.getresponse().read()
        return re.sub("</?b>", "**", html.unescape(json.loads(reply)["sentence"])) if reply else ""


def connected(server: Server) -> ClientConnection:
    return connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", max_size=None, proxy=None)


def attend(server: Server, seat: int, until: float) -> list[Move]:
    rng, moves = random.Random(seat), []
    time.sleep(rng.uniform(0, PAUSE))
    with connected(server) as socket:
        visitor = Visitor(socket, EXACT_PAGES[seat % len(EXACT_PAGES)])
        while time.monotonic() + (pause := rng.uniform(0.5, 1.5) * PAUSE) < until:
            time.sleep(pause)
            moves.append(visitor.move(rng.uniform(visitor.scale["low"], visitor.scale["high"])))
    return moves


def alone(server: Server, moves: list[Move]) -> list[Move]:
    """The same moves by one visitor at a time, who can see nobody else's result."""
    again = []
    for address in EXACT_PAGES:
        with connected(server) as socket:
            visitor = Visitor(socket, address)
            for value in (move.value for move in moves if move.address == address):
                time.sleep(0.2)  # a move on the heels of another is slower, which would flatter us
                again.append(visitor.move(value))
    return again


def megabytes(server: Server) -> float:
    return int(Path(f"/proc/{server.pid}/statm").read_text().split()[1]) * 4096 / 2**20


def fit_large_models(server: Server, stop: threading.Event) -> None:
    """One visitor refits a logistic regression of 100,000 rows, again and again."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(100_000, 5)).round(3), columns=list("abcde"))
    frame["y"] = (frame.sum(axis=1) + rng.logistic(size=len(frame)) > 0).astype(int)
    file = {"name": "big.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
    with chromium() as browser:
        page = open_timed(browser, f"{server.url}/your_data")
        page.locator('input[type="file"]').set_input_files(file)
        page.get_by_role("button", name="Predict", exact=True).click(timeout=120_000)
        for turn in range(1000):
            settle(page)
            if stop.wait(1):
                return
            page.get_by_role("slider").first.press("ArrowLeft" if turn % 2 else "ArrowRight")


def lesson(server: Server, seconds: float, busy: bool) -> None:
    stop, memory, painted = threading.Event(), [], []
    with ThreadPoolExecutor(VISITORS + 1) as pool, chromium() as browser:
        page = open_timed(browser, f"{server.url}/hurricanes")
        lone_paint = statistics.median(press(page, turn)["first"] for turn in range(20))
        large = pool.submit(fit_large_models, server, stop) if busy else None
        until = time.monotonic() + seconds
        seats = [pool.submit(attend, server, seat, until) for seat in range(VISITORS)]
        while time.monotonic() < until:
            painted.append(press(page, len(painted))["first"])
            memory.append(megabytes(server))
            time.sleep(PAUSE)
        stop.set()
        moves = [move for seat in seats for move in seat.result()]
        if large:
            large.result()
    sample = random.Random(0).sample(moves, min(REPLAYED, len(moves)))
    again = alone(server, sample)
    first, second = ({(m.address, m.value, m.rerun) for m in made} for made in (sample, again))
    wrong = first - second
    thirds = [f"{np.median(part):.0f}" for part in np.array_split(memory, 3)]
    print(f"{VISITORS} visitors for {seconds:.0f} s{', and one large fit' * busy}:")
    print(f"  {len(moves):,} moves without an error; {len(wrong)} of {len(sample)} replayed differ")
    previewed = [move for move in moves if move.preview]
    differing = sum(move.preview != move.rerun for move in previewed)
    print(f"  {differing} of {len(previewed):,} previews differ from their rerun")
    for wait in ("preview_wait", "rerun_wait"):
        lone = statistics.median(getattr(move, wait) for move in again)
        most = np.quantile([getattr(move, wait) for move in moves], 0.9)
        print(f"  {wait}: 90% within {most / lone:.1f} lone medians of {1000 * lone:.0f} ms")
    print(
        f"  in the browser, {np.quantile(painted, 0.9) / lone_paint:.1f} times {lone_paint:.0f} ms"
    )
    print(f"  server memory in each third of the run: {', '.join(thirds)} MB")


def main(seconds: float = 120) -> None:
    for busy in (False, True):
        with serve() as server:
            lesson(server, seconds, busy)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
