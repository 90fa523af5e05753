"""Filling a table's blanks, with no model chosen."""

from dataclasses import replace

from core import InputError, Table
from core.exports import r_recipe
from core.imputation import Filling, fillable_columns

from ..charts.axes import Axes
from ..exhibits import blanks
from ..page import Page
from ..tabs.each_blank import each_blank
from ..text import Words
from .filled import answers, ask_if_it_applies, check_and_download, how_many
from .show import one_of, say, show

MOST_PATTERNS, LEVEL = 6, 0.95
NONE_SUITS = "The blanks are all in identifiers, free text or empty columns, which are not filled."


def fill(page: Page) -> None:
    page.ask("What do the blanks hold?")
    table = page.source.table
    usable = page.memory.recall("fillable", table.digest, lambda: fillable_columns(table))
    holed = [name for name in table.frame if table.frame[name].isna().any()]
    if not holed:
        say("No cell of this table is blank.", page.headline)
        return
    with page.pickers:
        offered = [name for name in holed if name in usable]
        wanted = page.settings.several("Columns to fill", "fill.columns", offered, offered)
        others = [name for name in usable if name not in wanted]
        teaching = page.settings.several(
            "Other columns to learn from", "fill.from", others, others, placeholder="None"
        )
    with page.body:
        names = list(table.frame.columns)
        show(blanks.pattern(table, names, Words(""), MOST_PATTERNS))
        if not wanted:
            raise InputError("Choose a column to fill." if offered else NONE_SUITS)
        used = [name for name in usable if name in {*wanted, *teaching}]
        _filled(page, table, used, wanted)


def _filled(page: Page, table: Table, used: list[str], wanted: list[str]) -> None:
    learnt_key = table.digest, tuple(used), tuple(wanted)
    learnt = page.memory.recall("filling", learnt_key, lambda: Filling.learn(table, used, wanted))
    ask_if_it_applies(page, learnt.skips.found)
    key = learnt_key, tuple((applies := answers(page, wanted)).items())
    filling = page.memory.recall("answered", key, lambda: replace(learnt, applies=applies))

    def download() -> None:
        m = how_many(page, table)
        tables = page.memory.recall("filled", (key, m), lambda: filling.tables(m))
        check_and_download(page, table, tables, r_recipe(table))

    def inspect() -> None:
        cells = page.memory.recall("cells", key, lambda: filling.cells(LEVEL))
        each_blank(
            page,
            table,
            used,
            cells,
            lambda row, name: blanks.cell(filling.cell(row, name), table, row, name, LEVEL, Axes()),
        )

    one_of(page, "fill.view", {"Check and download": download, "Each blank": inspect})
