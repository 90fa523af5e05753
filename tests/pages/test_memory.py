import numpy as np
import pandas as pd

from core import fit
from pages.ui.state import memory
from pages.ui.state.memory import Memory, weight


def test_what_is_off_the_screen_is_let_go_oldest_first(monkeypatch):
    monkeypatch.setattr(memory, "QUICK", -1)
    held = Memory(most_bytes=2500)
    for slot in "abcd":
        held.recall(slot, 0, lambda: np.zeros(1000, dtype=np.uint8))
        held.trim()
    assert list(held.slots) == ["b", "c", "d"]


def test_a_value_is_made_again_only_when_its_key_changes():
    held, made = Memory(), iter(range(9))
    assert [held.recall("a", key, lambda: next(made)) for key in "xxyx"] == [0, 0, 1, 2]


def test_a_fit_weighs_its_table_and_its_design():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(10_000, 3)), columns=list("yab"))
    assert weight(fit(frame, "y ~ a + b"), set()) >= 2 * frame.to_numpy().nbytes
