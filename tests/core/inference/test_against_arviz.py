"""arviz-stats is the oracle of the diagnostics. docs/models.md says why they are not its own."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from pytest import approx
from scipy import signal

from core.checks.validation.psis import smoothed
from core.inference.diagnostics import diagnose, pareto_tail


@pytest.mark.parametrize("memory", [0, 0.5, 0.9])
def test_r_hat_and_effective_size(memory):
    noise = np.random.default_rng(0).standard_t(3, (4, 1000, 3))
    chains = signal.lfilter([1], [1, -memory], noise, axis=1)
    chains[0, :, 1] += 0.3
    chains[0, :, 2] *= 2
    found, axes = diagnose(chains), {"chain_axis": 0, "draw_axis": 1}
    assert found.r_hat == approx(array_stats.rhat(chains, **axes), rel=1e-6)
    # The two end Geyer's sum one lag apart.
    assert found.ess == approx(array_stats.ess(chains, **axes), rel=0.03)


@pytest.mark.parametrize("spread", [1, 2.5])
def test_pareto_smoothing(spread):
    log_ratios = spread * np.random.default_rng(0).standard_normal((3600, 1))  # a whole tail of 180
    expected, k = array_stats.psislw(-log_ratios[:, 0])
    assert pareto_tail(log_ratios[:, 0])[0] == approx(k, abs=1e-6)
    assert smoothed(log_ratios)[0][:, 0] == approx(expected, abs=1e-6)
