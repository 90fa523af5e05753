"""A quick run of benchmarks/calibration.py, and proof that it can fail."""

import pytest

from benchmarks.calibration import narrowed, p_value, ranks
from core.families import FAMILIES
from core.inference.samplers.resampling import Resampling


@pytest.mark.parametrize("family", FAMILIES)
def test_ranks_are_uniform(family):
    assert p_value(ranks(family, 30 if "zero" in family else 60)) > 0.001


def test_draws_that_are_too_narrow_fail():
    assert p_value(ranks("poisson", 60, narrowed)) < 0.001


def test_a_sampler_that_forgets_its_proposal_fails(monkeypatch):
    def without_proposal(self, z):
        return 2 * self.target.value(self.peak.place(z))

    monkeypatch.setattr(Resampling, "_log_weights", without_proposal)
    assert p_value(ranks("poisson", 60)) < 0.001
