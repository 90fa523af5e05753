"""A quick run of benchmarks/calibration.py, and proof that it can fail."""

import pytest

from benchmarks.calibration import narrowed, p_value, ranks
from core.families import FAMILIES
from core.inference.groups.quadratic import Standardised
from core.inference.samplers.resampling import Resampling


@pytest.mark.parametrize("family", FAMILIES)
def test_ranks_are_uniform(family):
    assert p_value(ranks(family, 30 if "zero" in family else 60)) > 0.001


def test_draws_that_are_too_narrow_fail():
    assert p_value(ranks("poisson", 60, narrowed)) < 0.001


def test_a_sampler_that_forgets_its_proposal_fails(monkeypatch):
    def without_proposal(self, z):
        self.theta = self.peak.place(z)
        return 2 * self.target.value(self.theta)

    monkeypatch.setattr(Resampling, "_log_weights", without_proposal)
    assert p_value(ranks("poisson", 60)) < 0.001


@pytest.mark.parametrize(
    ("setting", "family", "runs"),
    [
        ("hmc", "poisson", 25),
        ("blanks", "poisson", 40),
        ("blanks by gibbs", "poisson", 20),
        ("groups", "normal", 60),
        ("groups", "binomial", 15),
    ],
)
def test_ranks_are_uniform_on_the_other_routes(setting, family, runs):
    assert p_value(ranks(family, runs, setting=setting)) > 0.001


def test_group_effects_without_their_jacobian_fail(monkeypatch):
    monkeypatch.setattr(Standardised, "log_jacobian", 0)
    assert p_value(ranks("normal", 25, setting="groups")) < 0.001
