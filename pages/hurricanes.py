"""Counts: next season's storms, under a Poisson with a gamma prior."""

import pandas as pd

from core.analysis import Window
from core.lessons.cases import seen_range, typical_value
from core.models.formula import Formula
from core.models.model import Model
from pages.ui.exhibits.prediction import answer
from pages.ui.page import Page, open_page
from pages.ui.panels.answer import Answer, fit_study, textbook_problem
from pages.ui.panels.columns import count_columns, pick_column, pick_optional
from pages.ui.panels.present import present
from pages.ui.panels.priors import Priors
from pages.ui.panels.upload import choose_source
from pages.ui.text import Words, bold, percent, short

SERIES = {
    "named_storms": "Storms",
    "hurricanes": "Hurricanes",
    "major_hurricanes": "Major hurricanes",
}
EXPECTED = {"named_storms": 12, "hurricanes": 6, "major_hurricanes": 3}
CUT_OFFS = {"named_storms": 15, "hurricanes": 8, "major_hurricanes": 4}

with open_page("hurricanes", "What will the next count be?") as page:
    settings, source = page.settings, choose_source(page, {"hurricanes": "Atlantic seasons"})
    table, exposure = source.table, None
    order: str | None = "year"
    with page.pickers if source.own else page.toolbar:
        if source.own:
            column = pick_column(
                page, table, "Counts", "counts", [*SERIES, *count_columns(page, table)]
            )
            exposure = pick_optional(page, table, "Exposure (time or area)", "exposure")
            dated = "year" in table.frame and table.frame["year"].dtype.kind in "iu"
            order = pick_optional(page, table, "Years, for a window", "years", ["year"] * dated)
            words, question = Words(f"'{column}'"), f"What will the next count of '{column}' be?"
        else:
            column = settings.choice("Series", "series", SERIES)
            words = Words(SERIES[column].lower(), "season", "seasons")
            question = f"How many Atlantic {words.outcome} will next season bring?"

    problem = textbook_problem(page, source, Model(Formula(column), "poisson", exposure=exposure))

    @present(page)
    def respond(page: Page) -> Answer:
        priors = Priors(
            page, problem, words, {} if source.own else {"rate": (EXPECTED[column], 3)}
        ).draw()
        with page.controls:
            start = round(typical_value(problem, column)) if source.own else CUT_OFFS[column]
            most = seen_range(problem, column)[1] + 5
            cut_off = page.settings.slider(
                "Cut-off", "ask.cutoff", start, 0, most, 1, limits=(0, 1e15)
            )
            case, window = pd.DataFrame(index=[0]), None
            if exposure:
                usual, high = typical_value(problem, exposure), seen_range(problem, exposure)[1]
                label = "Exposure to predict for"
                case[exposure] = page.settings.slider(
                    label, "case.exposure", usual, 0, 2 * high, limits=(1e-30, 1e30)
                )
            if order:
                first, last = seen_range(problem, order)
                # The long record has shifted, so one rate suits only the recent seasons.
                starts = {"from": first if source.own else 1995, "to": last}
                step = None if first % 1 or last % 1 else 1
                years = [
                    page.settings.slider(
                        f"Use the years {end}", f"data.{end}", year, first, last, step
                    )
                    for end, year in starts.items()
                ]
                window = Window(min(years), max(years), order)

        study = fit_study(priors, question, source, case, window)
        future = study.future
        when = "in the next row" if source.own else "next season"
        sentence = (
            f"{bold(study.centre(future))} {words.outcome} are expected {when}; "
            f"{study.range(future)}. The chance of more than {short(cut_off)} is "
            f"{bold(percent(future.sf(cut_off)[0]))}."
        )
        exhibit = answer(study, sentence, {f"More than {short(cut_off)}": cut_off + 0.5})
        return Answer(priors, study, exhibit, cut_off=cut_off)
