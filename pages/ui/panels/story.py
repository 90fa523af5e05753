"""An example's few lines about itself."""

from ..catalogue import YOUR_DATA
from ..page import Page
from ..stories import STORIES
from ..text import bold
from .show import say


def tell_story(page: Page) -> None:
    if page.name == YOUR_DATA or page.data not in STORIES:
        return
    told = STORIES[page.data].told()
    places = page.story.container(border=True, key="story").columns(len(told))
    for place, (heading, text) in zip(places, told.items(), strict=True):
        say(f"{bold(heading)} {text}", place)
