import numpy as np
import pandas as pd
import pytest
from pytest import approx

from core import InputError, fit
from core.checks import compare_families, compare_models, overlay
from core.lessons.misfit import weighed_misfit
from tests.core.support import example, fitted


def test_skewed_spending_prefers_the_log_normal():
    engel = example("food_engel")
    found = compare_families(fit(engel, "food_expenditure ~ 1"))
    assert not found.passed and found.table.model[0] == "Log-normal"
    assert set(found.table.model) == {
        "Normal",
        "Log-normal",
        "Student t",
        "Exponential",
        "Weibull",
        "Gamma",
    }
    gaps = np.subtract(*(found.posteriors[n].loo().pointwise for n in ("Normal", "Log-normal")))
    normal = found.table.set_index("model").loc["Normal"]
    assert normal.difference == approx(gaps.sum())
    assert normal.difference_se == approx(gaps.std(ddof=1) * len(gaps) ** 0.5)
    curves = overlay(found.posteriors)
    assert np.trapezoid(curves, curves.index, axis=0) == approx(1, abs=0.03)


def test_a_hopeless_model_does_not_set_the_overlays_range():
    air = example("air_quality")  # 56 to 97 degrees, where an exponential reaches past 400
    families = ("normal", "weibull", "exponential")
    curves = overlay({family: fit(air, "temperature_f ~ 1", family) for family in families})
    assert 100 < curves.index.max() < 160


def test_salamander_larvae_prefer_a_negative_binomial():
    found = compare_families(fit(example("salamanders"), "ec_l ~ 1", "zero_inflated_poisson"))
    assert not found.passed and "egative binomial" in found.table.model[0]
    assert len(found.table) == 4


def test_quiet_on_a_right_model_and_a_pinned_one_joins_in():
    frame, posterior = fitted("normal")
    found = compare_families(posterior, {"Through zero": fit(frame, "y ~ x - 1")})
    assert found.passed
    assert found.table.query("clearly_worse").model.tolist() == ["Through zero"]


def test_only_rows_that_all_can_score_are_used():
    frame = pd.DataFrame({"g": list("aaaabbbbc"), "y": [1.0, 2, 4, 3, 7, 5, 6, 9, 40]})
    plain = fit(frame, "y ~ 1")
    found = compare_models({"plain": plain, "groups": fit(frame, "y ~ g")})
    assert found.rows == 8 and "1 row" in found.notes[0]
    assert found.table.set_index("model").elpd["plain"] == approx(plain.loo().pointwise[:8].sum())


def test_unlike_models_are_refused():
    seasons = example("hurricanes")
    counts = fit(seasons, "named_storms ~ 1", "poisson")
    for other, message in [
        (fit(seasons, "named_storms ~ 1"), "same kind"),
        (fit(seasons, "hurricanes ~ 1", "poisson"), "different rows or outcomes"),
        (fit(seasons[1:], "named_storms ~ 1", "poisson"), "different rows or outcomes"),
    ]:
        with pytest.raises(InputError, match=message):
            compare_models({"a": counts, "b": other})
    with pytest.raises(InputError, match="No other family"):
        compare_families(fit(example("salamanders"), "mined ~ 1", "binomial"))


def test_a_long_table_is_ranked_on_one_sample_of_its_rows_and_says_so():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    frame = pd.DataFrame({"x": x, "y": 3 * x + rng.normal(size=2000)})
    pinned = {"with x": fit(frame, "y ~ x")}
    ranking = compare_families(fit(frame, "y ~ 1"), pinned, most_rows=200)
    assert (ranking.rows, ranking.table["model"][0]) == (200, "with x")
    assert "200 of the 2,000 rows" in ranking.notes[0]


def test_the_interval_of_a_lead_is_the_bayesian_bootstraps():
    counts = pd.DataFrame({"n": np.random.default_rng(0).negative_binomial(2, 0.2, 60)})
    fits = {family: fit(counts, "n ~ 1", family) for family in ("poisson", "negative_binomial")}
    worse = compare_models(fits).table.iloc[1]
    behind = fits["poisson"].loo().pointwise - fits["negative_binomial"].loo().pointwise
    sums = 60 * np.random.default_rng(1).dirichlet(np.ones(60), 100_000) @ behind
    # The expansion is of first order: what it leaves out is about a tenth of a standard error.
    assert [worse["difference_lower"], worse["difference_upper"]] == approx(
        np.quantile(sums, [0.025, 0.975]), abs=0.15 * worse["difference_se"]
    )


@pytest.mark.parametrize(("first", "clear"), [(1995, False), (1851, True)])
def test_a_notice_says_clearly_only_where_the_comparison_does(first, clear):
    seasons = example("hurricanes").query("year >= @first")
    posterior = fit(seasons, "named_storms ~ 1", "poisson")
    notice = weighed_misfit(posterior.problem)
    assert ("clearly" in notice.verdict) == clear
    assert notice.passed == compare_families(posterior).passed == (not clear)
