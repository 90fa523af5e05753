"""A random walk over a visitor's actions. After each, the data on the screen are the visitor's, and
the headline is that of a fresh fit of what the controls show."""

import random

import numpy as np
import pandas as pd
import pytest

from core import fit
from pages.ui.text import span
from tests.browser.actions import (
    REMOVE,
    click,
    download,
    headline,
    open_example,
    past_the_table,
    paste,
    reload,
    rest,
    then_rerun,
    type_in,
    upload,
)

LEVEL = "Probability in the interval (%)"
TABS = ["Predict", "Prior and posterior", "Missing values", "Data", "The maths"]


class Walk:
    def __init__(self, page, seed):
        self.page, self.rng, self.made = page, random.Random(seed), 0
        self.frame, self.earlier, self.saved = None, None, []

    def new_frame(self):
        """Each has its own scale, and all have the same names, so a setting could slip across."""
        self.made += 1
        rng, scale = np.random.default_rng(self.made), 10.0 ** self.rng.randint(0, 3)
        frame = pd.DataFrame(rng.uniform(1, 9, (15, 2)), columns=["a", "b"])
        frame["y"] = scale * (50 + frame.sum(axis=1) + rng.uniform(-2, 2, 15))
        self.earlier, self.frame = self.frame, frame.round(2)
        return self.frame.to_csv(index=False)

    def upload(self):
        upload(self.page, self.new_frame(), f"{self.made}.csv")

    def paste(self):
        paste(self.page, self.new_frame())

    def bring_back(self):
        if self.earlier is not None:
            then_rerun(self.page, self.page.get_by_role("button", name="Back to").click)
            self.frame, self.earlier = self.earlier, self.frame

    def change_predictors(self):
        remove = self.page.locator(REMOVE)
        if remove.count():
            then_rerun(self.page, remove.first.click)
        else:
            click(self.page, "Use all that suit")

    def change_a_slider(self):
        label = self.rng.choice([LEVEL, *self.case()])
        type_in(
            self.page, label, round(self.rng.uniform(*((50, 99) if label == LEVEL else (1, 9))), 3)
        )

    def switch_tab(self):
        closed = self.page.get_by_role("tab", selected=False).all_inner_texts()
        click(self.page, self.rng.choice([tab for tab in TABS if tab in closed]), "tab")

    def visit_another_page(self):
        if (name := self.rng.choice(["Hurricanes", "Unseen", "Your data"])) == "Hurricanes":
            open_example(self.page, name)
        else:
            click(self.page, name, "link")
        click(self.page, "Your data", "link")

    def back(self):
        if self.page.evaluate("navigation.canGoBack"):
            self.page.go_back()
            self.page.wait_for_timeout(300)
            rest(self.page)
            if "/your_data" not in self.page.url:
                click(self.page, "Your data", "link")

    def reload(self):
        before = headline(self.page).inner_text()
        reload(self.page)
        assert headline(self.page).inner_text() == before

    def save(self):
        click(self.page, "Download")
        file = download(self.page, "Save the analysis")
        self.saved.append((file, self.frame, headline(self.page).inner_text()))
        then_rerun(self.page, lambda: self.page.keyboard.press("Escape"))

    def reopen(self):
        if not self.saved:
            self.save()
        file, frame, answer = self.rng.choice(self.saved)
        upload(self.page, file, "analysis.unseen")
        self.earlier, self.frame = self.frame, frame
        assert headline(self.page).inner_text() == answer

    def typed(self, label):
        return float(self.page.get_by_label(f"{label}, typed", exact=True).input_value())

    def case(self):
        return [
            name for name in "ab" if self.page.get_by_role("slider", name=name, exact=True).count()
        ]

    def check(self):
        shown = {
            label: self.page.get_by_role("combobox", name=label).input_value()
            for label in ("What to predict", "Family")
        }
        assert shown == {"What to predict": "y", "Family": "Normal"}
        case = {name: self.typed(name) for name in self.case()}
        future = fit(self.frame, f"y ~ {' + '.join(case) or 1}").predict(case or None)
        (lower,), (upper,) = future.interval(self.typed(LEVEL) / 100)
        assert f"; {span(lower, upper)} with" in headline(self.page).inner_text()


ACTIONS = [
    *(Walk.upload, Walk.paste, Walk.bring_back, Walk.change_predictors, Walk.change_a_slider),
    *(Walk.switch_tab, Walk.visit_another_page, Walk.back, Walk.reload, Walk.save, Walk.reopen),
]


@pytest.mark.parametrize("seed", range(2))
def test_the_screen_is_always_the_visitors_work(open_link, server, seed):
    walk = Walk(open_link(f"{server.url}/your_data"), seed)
    for action in [Walk.upload, *walk.rng.sample(2 * ACTIONS, 2 * len(ACTIONS))]:
        print(action.__name__)
        action(walk)
        past_the_table(walk.page)
        walk.check()
