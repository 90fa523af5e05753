"""Extra zeros: an island with no beetles found may or may not have any."""

from core.lessons.presence import simulate_islands
from core.models.formula import Formula
from core.models.model import Model
from pages.ui.exhibits import presence
from pages.ui.exhibits.prediction import answer
from pages.ui.page import Page, open_page
from pages.ui.panels.answer import Answer, fit_study, textbook_problem
from pages.ui.panels.columns import count_columns, pick_column
from pages.ui.panels.present import present
from pages.ui.panels.priors import Priors
from pages.ui.panels.show import Views, side_by_side
from pages.ui.panels.upload import choose_source
from pages.ui.source import Source
from pages.ui.text import Words, bold

EXAMPLES = {"simulated": "Simulated beetles", "salamanders": "Real salamanders"}
SPECIES = {"ec_a": "Species EC-A", "ec_l": "Species EC-L"}
TRUE_PRESENCE = ("True share occupied, for the simulation (%)", "presence", 60, 5, 100)
TRUE_RATE = ("True average where present", "rate", 2, 0.2, 10)

with open_page("beetles", "How many will be found at a new site?") as page:
    settings = page.settings
    truth = {
        presence.PRESENCE: settings.number(*TRUE_PRESENCE[1:3], TRUE_PRESENCE[3:]) / 100,
        "rate": settings.number(*TRUE_RATE[1:3], TRUE_RATE[3:]),
    }
    islands = page.memory.recall(
        "islands", repr(truth), lambda: simulate_islands(truth[presence.PRESENCE], truth["rate"])
    )
    source = choose_source(page, EXAMPLES, Source("made", "simulated", result=islands))
    table, column, words = source.table, "beetles", Words("beetles", "island", "islands")
    question = "How many beetles will be found on a new island?"
    if source.own:
        page.notes.caption("To predict from other columns, use the same file on Your data.")
        with page.pickers:
            column = pick_column(page, table, "Counts", "counts", count_columns(page, table))
        words, question = (
            Words(f"'{column}'", "site", "sites"),
            f"What will '{column}' be at a new site?",
        )
    elif source.name == "salamanders":
        with page.toolbar:
            column = settings.choice("Species", "species", SPECIES)
        words = Words("salamanders", "site", "sites")
        question = "How many salamanders will be found at a new site?"

    problem = textbook_problem(page, source, Model(Formula(column), "zero_inflated_poisson"))
    really_occupied = None
    if source.kind == "made":
        really_occupied = table.frame["truly_occupied"].sum()
        with page.case:
            settings.slider(*TRUE_PRESENCE, width=400)
            settings.slider(*TRUE_RATE, width=400)
    else:
        truth = {}

    @present(page)
    def respond(page: Page) -> Answer:
        priors = Priors(page, problem, words, {"rate": (3, 1)} if truth else {}).draw()
        study = fit_study(priors, question, source)
        future = study.future
        sentence = f"A count of {bold(study.centre(future))} is expected; {study.range(future)}."
        predict: Views = {"Against a Poisson": lambda: [presence.frequencies(study)]}
        posterior: Views = {}
        missing: Views = {}
        if problem.model.family == "zero_inflated_poisson":
            sentence += f" {presence.zero_sentence(study)}"
            posterior = {"Presence and rate": lambda: [presence.joint(study, truth)]}
            missing = {
                f"Occupied {words.rows}": lambda: [presence.occupied(study, really_occupied)],
                "Data augmentation": lambda: side_by_side(*presence.augmentation(study)),
            }
        return Answer(priors, study, answer(study, sentence), predict, posterior, missing)
