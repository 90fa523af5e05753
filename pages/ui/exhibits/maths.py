"""The model's formulas, with the current numbers filled in. No user's text enters the LaTeX."""

import numpy as np

from core import Reference, quoted
from core.inference.exact import (
    BinomialBeta,
    ExponentialGamma,
    NormalLinear,
    PoissonGamma,
    ZeroInflation,
)

from ..fit import Fit

Working = tuple[str, str]  # a sentence, and its formula
AVERAGE = (
    r"p(y^* \mid \text{data}) = \int p(y^* \mid \theta)\, p(\theta \mid \text{data})\, d\theta"
)
BENDS = r"p(f \mid \tau) \propto \exp\left(-\frac{c}{2\tau^2} \int f''(x)^2\, dx\right)"
ENTRY = r"p(y \mid y > e,\ \theta) = p(y \mid \theta) \,/\, P(y > e \mid \theta)"
SPREADS = {"sigma": r"\sigma", "shape": "k", "dispersion": r"\phi", "precision": r"\phi"}
MOST_WRITTEN = 6  # linear predictors


def _n(value: float) -> str:
    digits, _, power = f"{value:.5g}".partition("e")
    return rf"{digits} \times 10^{{{int(power)}}}" if power else digits


def steps(fit: Fit) -> list[Working]:
    posterior = fit.posterior
    model, rate = posterior.family.maths, fit.problem.regression.naturals.get("rate")
    if rate:
        model += rf",\quad \lambda = e^{{{'-' * (rate[1].sign < 0)}\eta}}"
    found = [(f"The model for '{fit.analysis.model.formula.outcome}':", model)]
    if fit.many_labels:
        names = quoted(fit.label_names, len(fit.label_names))
        found[0] = (f"{found[0][0][:-1]}, whose values 0, 1, … stand for {names}:", model)
    for channel in range(len(fit.problem.regression.designs))[:MOST_WRITTEN]:
        if fit.problem.values:
            found.append(_linear_predictor(fit, channel))
    if fit.problem.regression.curves:
        found.append(("Each curve's bends are a cubic spline, whose size τ is learnt:", BENDS))
    if fit.problem.model.entry:
        found.append(
            ("A row that joined at e could be seen only because it lasted so long:", ENTRY)
        )
    for term in fit.problem.groupings:
        own = (
            r"u_g \sim \text{Normal}(0,\ \tau^2)"
            if term.columns == 1
            else r"u_g \sim \text{Normal}(0,\ \Sigma)"
        )
        eta = _symbol(fit, term.channel)
        added = "u_g" if term.design.names == ["Intercept"] else r"z^\top u_g"
        sentence = (
            f"Each '{term.grouping.name}', g, adds its own effect on {quoted(term.design.names)}:"
        )
        found.append((sentence, rf"{eta} \leftarrow {eta} + {added},\quad {own}"))
    found.append(("A prediction averages the model over all that the parameters may be:", AVERAGE))
    match posterior.distribution:
        case PoissonGamma() | ExponentialGamma():
            return found + _gamma(fit)
        case BinomialBeta():
            return found + _beta(fit)
        case NormalLinear() if not fit.case.isna().to_numpy().any():
            return found + _normal(fit)
        case ZeroInflation():
            return found + _zero_inflation(fit)
    if fit.problem.outcome.censored.any():
        censored = r"P(l < y \le u \mid \theta) = F(u \mid \theta) - F(l \mid \theta)"
        found.append(
            (f"Each of {fit.problem.outcome.censored.sum():,} censored rows adds", censored)
        )
    draws = len(posterior.distribution.theta)
    mixture = (
        rf"p(y^* \mid \text{{data}}) \approx \frac{{1}}{{{draws}}} \sum_s p(y^* \mid \theta_s)"
    )
    return [*found, ("Here the average is taken over draws from the posterior:", mixture)]


def _symbol(fit: Fit, channel: int) -> str:
    predictor = fit.posterior.family.predictors[channel]
    if predictor.extra:
        return rf"\log {SPREADS[predictor.extra.name]}"
    if predictor.side == "presence":
        return r"\zeta"
    return rf"\eta_{{{channel + 1}}}" if predictor.prefix else r"\eta"


def _linear_predictor(fit: Fit, channel: int) -> Working:
    regression = fit.problem.regression
    design, prefix = regression.designs[channel], regression.family.predictors[channel].prefix
    names = np.array(regression.names[regression.spans[channel]])[~design.penalised].tolist()
    means = [fit.posterior.parameter(name).mean()[0] for name in names[:9]]
    names = [name.removeprefix(prefix) for name in names]
    slopes = [name for name in names[:9] if name != "Intercept"]
    terms = [
        _n(mean) + ("" if name == "Intercept" else rf"\,x_{{{slopes.index(name) + 1}}}")
        for name, mean in zip(names, means, strict=False)
    ]
    terms += [r"\dots"] * (len(names) > 9) + [f"f_{{{j + 1}}}" for j in range(len(design.smooths))]
    key = [f"x{'₁₂₃₄₅₆₇₈₉'[j]} is '{name}'" for j, name in enumerate(slopes)]
    if curves := [":".join(map(str, term)) for term, _ in design.smooths]:
        key.append(f"f stands for the bends of {quoted(curves)}")
    lead = "With each coefficient at its posterior mean" + f", for '{prefix[:-1]}'" * bool(prefix)
    formula = " + ".join(terms).replace("+ -", "- ")
    return lead + f", where {', '.join(key)}" * bool(
        key
    ) + ":", f"{_symbol(fit, channel)} = {formula}"


def _gamma(fit: Fit) -> list[Working]:
    before, after = fit.posterior.prior_distribution, fit.posterior.distribution
    assert isinstance(before, PoissonGamma | ExponentialGamma) and isinstance(after, type(before))
    a, b, shape, rate = before.rate.shape, before.rate.rate, after.rate.shape, after.rate.rate
    update = (
        rf"\lambda \mid \text{{data}} \sim \text{{Gamma}}({_n(a)} + {_n(shape - a)},\ "
        rf"{_n(b)} + {_n(rate - b)}) = \text{{Gamma}}({_n(shape)},\ {_n(rate)})"
    )
    if isinstance(after, ExponentialGamma):
        lomax = rf"P(y^* > t \mid \text{{data}}) = (1 + t / {_n(rate)})^{{-{_n(shape)}}}"
        return [
            ("The events join the prior's shape, and the time its rate:", update),
            ("So", lomax),
        ]
    size = fit.posterior.prediction(fit.case).cases.size[0]
    count = (
        r"y^* \sim "
        rf"\text{{NegBin}}\left({_n(shape)},\ \frac{{{_n(rate)}}}{{{_n(rate)} + {_n(size)}}}\right)"
    )
    return [
        ("The counts join the prior's shape, and the exposure joins its rate:", update),
        ("The average of a Poisson over that gamma is a negative binomial:", count),
    ]


def _beta(fit: Fit) -> list[Working]:
    before, after = fit.posterior.prior_distribution, fit.posterior.distribution
    assert isinstance(before, BinomialBeta) and isinstance(after, BinomialBeta)
    a, b, yes, no = (
        before.probability.a,
        before.probability.b,
        after.probability.a,
        after.probability.b,
    )
    update = (
        rf"p \mid \text{{data}} \sim \text{{Beta}}({_n(a)} + {_n(yes - a)},\ {_n(b)} + "
        rf"{_n(no - b)})"
        rf" = \text{{Beta}}({_n(yes)},\ {_n(no)})"
    )
    trials = fit.posterior.prediction(fit.case).cases.size[0]
    count = rf"y^* \sim \text{{BetaBinomial}}({_n(trials)},\ {_n(yes)},\ {_n(no)})"
    return [
        ("Successes and failures join the prior's two counts:", update),
        ("The average of a binomial over that beta is a beta-binomial:", count),
    ]


def _normal(fit: Fit) -> list[Working]:
    exact = fit.posterior.distribution
    assert isinstance(exact, NormalLinear)
    matrix = fit.posterior.prediction(fit.case).rows(np.array([0])).matrices[0]
    mean, scale = exact.combination(matrix), exact.scale[0]
    if isinstance(fit.posterior.prior, Reference):
        lead = "Under the reference prior 1/σ², the posterior centres on least squares:"
        update = r"m_n = (Z^\top Z)^{-1} Z^\top y,\quad K_n = Z^\top Z,\quad r_n = n - p"
    else:
        lead = "The normal-inverse-χ² prior acts like extra rows of data:"
        update = (
            r"m_n = K_n^{-1}(K_0 m_0 + Z^\top y),\quad K_n = K_0 + Z^\top Z,\quad r_n = r_0 + n"
        )
    outcome = r"\log y^*" if fit.posterior.family.support.positive else "y^*"
    predictive = (
        rf"{outcome} \sim z^\top m_n + s_n \sqrt{{1 + z^\top K_n^{{-1}} z}}\; t_{{r_n}} = "
        rf"{_n(mean.eta[0, 0])} + {_n(scale)} \sqrt{{1 + {_n((mean.sigma[0, 0] / scale) ** 2)}}}"
        rf"\; t_{{{_n(exact.df)}}}"
    )
    return [
        (lead, rf"{update} = {_n(exact.df)},\quad s_n = {_n(scale)}"),
        ("A new value is a Student t. The plug-in drops the root and takes a normal:", predictive),
    ]


def _zero_inflation(fit: Fit) -> list[Working]:
    exact = fit.posterior.distribution
    assert isinstance(exact, ZeroInflation)
    a, b, shape, rate = (_n(float(value)) for value in exact.conditional(np.array(0)))
    given = (
        rf"\pi \mid j \sim \text{{Beta}}({a} + j,\ {b} - j),\quad "
        rf"\lambda \mid j \sim \text{{Gamma}}({shape},\ {rate} + j)"
    )
    occupied = (
        rf"j \mid \pi, \lambda \sim \text{{Binomial}}\left({exact.zeros},\ "
        r"\frac{\pi e^{-\lambda}}{1 - \pi + \pi e^{-\lambda}}\right)"
    )
    weights = (
        rf"P(j \mid \text{{data}}) \propto \binom{{{exact.zeros}}}{{j}} B({a} + j,\ {b} - j)\, "
        rf"({rate} + j)^{{-{shape}}}"
    )
    return [
        ("Given presence at j of the zeros, its chance π and the rate λ are conjugate:", given),
        ("Data augmentation alternates between those and", occupied),
        ("The exact answer sums over j instead, with the weights", weights),
    ]
