"""Extra zeros: an island with no beetles found may or may not have any."""

from functools import partial

from core.exports import Origin
from core.lessons import simulate_islands
from core.models import Formula, Model
from pages.ui.controls.columns import count_columns, pick_column
from pages.ui.controls.priors import Priors
from pages.ui.controls.roles import refuse_censored_counts
from pages.ui.exhibits import presence
from pages.ui.exhibits.prediction import answer
from pages.ui.page import Page
from pages.ui.panels.answer import Answer, fit_model, textbook_problem
from pages.ui.panels.show import Views, side_by_side
from pages.ui.run import show_page
from pages.ui.state.source import Source
from pages.ui.text import Words, bold, capital

SPECIES = {"ec_a": "Species EC-A", "ec_l": "Species EC-L"}


def respond(page: Page) -> Answer:
    truth, really_occupied = {}, None
    if page.data == "simulated":
        truth = simulation_sliders(page)
        simulate = partial(simulate_islands, truth[presence.PRESENCE], truth["rate"])
        table = page.memory.recall("islands", repr(truth), simulate)
        source, column = Source(Origin("made", page.data), table), "beetles"
        words = Words("beetles", "island", "islands", present="occupied")
        question = "How many beetles will be found on a new island?"
        really_occupied = table.frame["truly_occupied"].sum()
    elif (source := page.source).own:
        page.notes.caption("To predict from other columns, use the same file on Your data.")
        with page.pickers:
            counts = count_columns(page, source.table)
            column = pick_column(page, source.table, "Counts", "counts", counts)
        refuse_censored_counts(page, source.table, column)
        words, question = Words(f"'{column}'"), f"What will '{column}' be in a new row?"
    else:
        with page.toolbar:
            column = page.settings.choice("Species", "species", SPECIES)
        words = Words("salamanders", "site", "sites", present="occupied")
        question = "How many salamanders will be found at a new site?"

    problem = textbook_problem(page, source, Model(Formula(column), "zero_inflated_poisson"))
    priors = Priors(page, problem, words, {"rate": (3, 1)} if truth else {}).draw()
    fit = fit_model(priors, question, source)
    future = fit.future
    sentence = f"A count of {bold(fit.centre(future))} is expected; {fit.range(future)}."
    predict: Views = {"Against a Poisson": lambda: [presence.frequencies(fit)]}
    posterior: Views = {}
    missing: Views = {}
    if problem.model.family == "zero_inflated_poisson":
        sentence += f" {presence.zero_sentence(fit)}"
        posterior = {"Presence and rate": lambda: [presence.joint(fit, truth)]}
        occupied = f"{words.rows} {words.present}" if source.own else f"occupied {words.rows}"
        missing = {
            capital(occupied): lambda: [presence.occupied(fit, really_occupied)],
            "Data augmentation": lambda: side_by_side(*presence.augmentation(fit)),
        }
    return Answer(priors, fit, partial(answer, fit, sentence), predict, posterior, missing)


def simulation_sliders(page: Page) -> dict[str, float]:
    slider = page.settings.slider
    with page.case:
        label = "True share occupied, for the simulation (%)"
        share = slider(label, "presence", 60, 5, 100, width=400) / 100
        rate = slider("True average where present", "rate", 2, 0.2, 10, width=400)
    return {presence.PRESENCE: share, "rate": rate}


show_page("beetles", "What will the next count be?", respond)
