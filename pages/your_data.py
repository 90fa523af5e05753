"""Any table: see it, then predict a column, forecast, or fill the blanks."""

from dataclasses import replace
from functools import partial

from core import Analysis
from core.families import FAMILIES
from pages.ui.controls.case import describe_case
from pages.ui.controls.groups import GROUPS
from pages.ui.controls.imputation import with_imputation_settings
from pages.ui.controls.model import Preset, pick_model
from pages.ui.controls.priors import Priors, positions
from pages.ui.controls.series import ROW, TIME, numbered
from pages.ui.controls.terms import PAIRS, SPREAD, form_key
from pages.ui.exhibits.prediction import answer
from pages.ui.page import Page
from pages.ui.panels.answer import Answer, Respond, fit_model, prepared
from pages.ui.panels.fill_job import fill
from pages.ui.panels.forecast import forecast_answer
from pages.ui.panels.jobs import FILL, TABLE, ask_for_job, pick_job
from pages.ui.panels.model_card import model_card
from pages.ui.panels.present import present
from pages.ui.panels.show import say
from pages.ui.run import show_page
from pages.ui.scales import tidy
from pages.ui.stories import worded
from pages.ui.text import Words, bold

# The first example keeps to straight lines, which fit at once despite its holes.
AIR = ["ozone_ppb", "solar_radiation_langleys", "wind_mph"]
STRAIGHT = dict.fromkeys(map(form_key, AIR), "plain") | dict.fromkeys([SPREAD, PAIRS, GROUPS], "")
PRESETS = {
    "air_quality": Preset("temperature_f", AIR, stated=STRAIGHT),
    "air_passengers": Preset("passengers"),
    "nhanes": Preset("cholesterol_mg_dl", ["age_group", "bmi", "hypertensive"]),
    "salamanders": Preset("ec_l", ["mined", "cover"]),
    "leukaemia": Preset("remission_weeks", ["treatment"]),
    "highway": Preset("accident_rate", ["access_points_per_mile", "highway_type"]),
    "food_engel": Preset("food_expenditure", ["income"]),
    "food_expenditure": Preset("food", ["income", "persons"]),
    "hurricanes": Preset("named_storms", ["year"]),
    "poll": Preset("in_favour"),
    "sleep_study": Preset("reaction_ms", ["day"]),
    "growth": Preset("height_cm", ["age_years"]),
    "housing": Preset("satisfaction", ["influence", "housing", "contact"], "residents"),
    "harry_potter": Preset("uk_pages", ["year"]),
}
MOST_BESIDE_THE_CHART = 2


def show(page: Page, respond: Respond) -> None:
    if (job := pick_job(page)) == TABLE:
        ask_for_job(page, preset(page).outcome)
    elif job == FILL:
        fill(page)
    else:
        present(page, respond)


def preset(page: Page) -> Preset:
    return Preset() if page.source.own else PRESETS[page.source.name]


def respond(page: Page) -> Answer:
    source = page.source
    if page.settings.values.get(TIME) == ROW:
        source = numbered(page, source)
    if saved := page.work.as_saved:
        describe_saved(page, saved)
        model, prior = saved.model, None
    else:
        model, suggestion = pick_model(page, source, preset(page))
        prior = suggestion.under(model, None)[1]
        model_card(page, model, suggestion)
        if not model.formula.series:
            model = with_imputation_settings(page, source.table, model)
    if model.formula.series:
        return forecast_answer(page, source, model)
    problem = prepared(page, source, model)
    outcome = worded(page.data, f"'{model.formula.outcome}'")
    starts = positions(problem, prior) if prior else {}
    if "Intercept" in starts:  # it is in sight, and so weak that its digits do not matter
        starts["Intercept"] = tidy(starts["Intercept"][0], 4), tidy(starts["Intercept"][1], 2)
    priors = Priors(page, problem, Words(outcome), starts, prefer_reference=not prior).draw()
    described = len(model.formula.predictors) + len(model.formula.group_columns)
    # The prior of a grouping, or of a curve, takes the room of two controls.
    scales = len(model.formula.groups) + bool(problem.regression.curves)
    beside = described + 2 * scales <= MOST_BESIDE_THE_CHART
    if described and beside:
        say(bold("The new row"), page.controls)
    with page.controls if beside else page.case:
        case = describe_case(page, problem, allow_unknown=True, width=440 if beside else 240)
    fit = fit_model(priors, f"What will {outcome} be in a new row?", source, case)
    return Answer(priors, fit, partial(answer, fit), track_record=True)


def describe_saved(page: Page, saved: Analysis) -> None:
    family = FAMILIES[saved.model.family].label
    told = (
        f"This model and its prior were made in Python. {family}: {saved.model.formula.described}."
    )
    row = page.pickers.container(horizontal=True, vertical_alignment="center")
    say(told, row)
    with row:
        hint = "The pickers start from the nearest model that they can make, with a default prior."
        page.settings.button("Change the model", lambda w: replace(w, as_saved=None), help=hint)


show_page("your_data", "What would you like to predict?", respond, show)
