"""Any table: pick an outcome and its predictors."""

from pages.ui.exhibits.prediction import answer
from pages.ui.page import Page, open_page
from pages.ui.panels.answer import Answer, fit_study, prepared
from pages.ui.panels.case import describe_case
from pages.ui.panels.knowledge import informed
from pages.ui.panels.model import Preset, pick_model
from pages.ui.panels.present import present
from pages.ui.panels.priors import Priors
from pages.ui.panels.show import say
from pages.ui.panels.upload import choose_source
from pages.ui.text import Words, bold

EXAMPLES = {
    "air_quality": (
        "Air quality, with holes",
        Preset("temperature_f", ["ozone_ppb", "solar_radiation_langleys", "wind_mph"]),
    ),
    "nhanes": (
        "A health survey, with holes",
        Preset("cholesterol_mg_dl", ["age_group", "bmi", "hypertensive"]),
    ),
    "salamanders": ("Salamander counts", Preset("ec_l", ["mined", "cover"])),
    "leukaemia": (
        "Censored remission times",
        Preset("remission_weeks", ["treatment"]),
    ),
    "highway": (
        "Highway accidents",
        Preset("accident_rate", ["access_points_per_mile", "highway_type"]),
    ),
    "food_engel": ("Food and income, 1857", Preset("food_expenditure", ["income"])),
    "food_expenditure": ("Food and income, US", Preset("food", ["income", "persons"])),
    "hurricanes": ("Hurricane seasons", Preset("named_storms", ["year"])),
    "poll": ("A poll by region", Preset("in_favour", trials="decided")),
    "harry_potter": ("Harry Potter books", Preset("uk_pages", ["year"])),
}
MOST_BESIDE_THE_CHART = 4

with open_page("your_data", "What would you like to predict?") as page:
    source = choose_source(
        page, {name: f"Example: {title}" for name, (title, _) in EXAMPLES.items()}
    )
    if not page.own:
        page.toolbar.caption(
            "Or upload your own: CSV, Excel, OpenDocument, SPSS, Stata or Parquet."
        )
    model = pick_model(page, source, Preset() if source.own else EXAMPLES[source.name][1])
    problem = prepared(page, source, informed(page, source.table, model))
    outcome = f"'{model.formula.outcome}'"

    @present(page)
    def respond(page: Page) -> Answer:
        priors = Priors(page, problem, Words(outcome), prefer_reference=True).draw()
        beside = len(model.formula.predictors) <= MOST_BESIDE_THE_CHART
        with page.controls if beside else page.case:
            if model.formula.predictors and beside and page.settings.drawing:
                say(bold("The new row"))
            case = describe_case(page, problem, allow_unknown=True, width=440 if beside else 240)
        study = fit_study(priors, f"What will {outcome} be in a new row?", source, case)
        return Answer(priors, study, answer(study))
