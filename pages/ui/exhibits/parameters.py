"""What the data did to the prior."""

from dataclasses import replace

import numpy as np

from core import (
    Beta,
    Gamma,
    InverseChiSquared,
    LogNormal,
    Normal,
    NormalInverseChiSquared,
    ParameterPrior,
    Posterior,
    Prior,
    Reference,
    quoted,
)
from core.elicitation import at_fitted_noise
from core.families import PRESENCE

from ..charts.base import DATA, IMPUTED, POSTERIOR, PRIOR, Spec, faint, figure, line
from ..charts.distribution import Layer
from ..fit import Exhibit, Fit
from ..text import bold, capital, number, percent_span, share, short, span

FAR_WIDER = 8
CALLED = {
    "rate": "the rate",
    "probability": "the true share",
    "presence_probability": "the share {present}",
    "sigma": "the spread (sigma)",
}


def textbook(prior: ParameterPrior) -> str:
    def digits(*values: float) -> list[str]:
        return [short(float(f"{value:.4g}")) for value in values]

    match prior:
        case Gamma():
            return "Gamma(shape {}, rate {})".format(*digits(prior.shape, prior.rate))
        case Beta():
            return "Beta({}, {})".format(*digits(prior.a, prior.b))
        case Normal():
            return "Normal(mean {}, sd {})".format(*digits(prior.mean, prior.sd))
        case InverseChiSquared():
            return "Inverse-χ²(df {}, scale {})".format(*digits(prior.df, prior.scale))
        case LogNormal():
            return "Log-normal(median {}, log sd {})".format(*digits(prior.median, prior.log_sd))
    raise NotImplementedError(prior)


def parts_of(prior: Prior, noise: str) -> dict[str, ParameterPrior]:
    if isinstance(prior, NormalInverseChiSquared):
        return {**prior.coefficients, noise: InverseChiSquared(prior.sigma, prior.df)}
    return dict(prior) if isinstance(prior, dict) else {}


def worth_showing(fit: Fit) -> list[str]:
    """The textbook form of an intercept stands in for it, and slopes come before it."""
    regression = fit.problem.regression
    replaced = [regression.names[position] for position, _ in regression.naturals.values()]
    names = [n for n in regression.reported_names if n not in (*replaced, *regression.naturals)]
    if fit.problem.values:
        names.sort(key=lambda name: name.rpartition(":")[2] == "Intercept")
    return [*regression.naturals, *names]


def prior_and_posterior(fit: Fit, name: str, marks: dict[str, float] | None = None) -> Exhibit:
    posterior = fit.posterior.parameter(name)
    layers = [Layer("Posterior", posterior)]
    called = CALLED.get(name, "") if name in fit.problem.regression.bounded else ""
    called = called.format(present=fit.words.present)
    shares = bool(called) and name.endswith("probability")
    after = (fit.chance_range if shares else fit.range)(posterior)
    slope = name in fit.problem.regression.slope_names and not name.endswith("Intercept")
    named = called or "the coefficient of " * slope + quoted([name])
    sentence = f"After the data, {named} is {after}."
    if isinstance(fit.posterior.prior, Reference):
        sentence += " The reference prior is flat, so there is no prior curve to draw."
    else:
        prior = _as_it_acts(fit, name).prior_parameter(name)
        layers.append(Layer("Prior", prior, PRIOR))
        (lower,), (upper,) = prior.interval(fit.level)
        sentence += f" Before, it was {(percent_span if shares else span)(lower, upper)}."
    return Exhibit(
        sentence,
        fit.chart(
            "parameter",
            layers,
            capital(called.removeprefix("the ")) if called else name,
            marks=marks,
            fit_all=True,
            shares=shares,
        ),
    )


def _as_it_acts(fit: Fit, name: str) -> Posterior:
    posterior, prior = fit.posterior, fit.posterior.prior
    if isinstance(prior, NormalInverseChiSquared) and name in prior.coefficients.keys() - {
        "Intercept"
    }:
        return replace(posterior, prior=at_fitted_noise(fit.problem, prior))
    return posterior


def prior_predictive(fit: Fit) -> Exhibit:
    before, words = fit.posterior.predict_prior(fit.case), fit.words
    sentence = (
        f"Before any data, this prior puts {words.outcome} for a new {words.row} at "
        f"{fit.range(before)}. If that is absurd, so is the prior."
    )
    layers = [Layer("Before the data", before, PRIOR), Layer("After", fit.future)]
    first, second = (np.ptp(layer.predictive.interval(fit.level)) for layer in layers)
    if not first < FAR_WIDER * second:  # on the prior's axis, the posterior would be a line
        layers = [layers[1], replace(layers[0], rough=not fit.posterior.exact)]
    return Exhibit(
        sentence, fit.chart("prior predictive", layers, capital(words.outcome), fit_all=True)
    )


def summary(fit: Fit) -> Exhibit:
    table, posterior = fit.posterior.summary(fit.level), fit.posterior
    sentence = f"Each parameter, with its {share(fit.level)} interval. "
    if fit.problem.values:
        presence = ", and those marked presence on the log odds of being present"
        sentence += f"Slopes act on {posterior.family.link.scale}"
        if posterior.family.support.atoms:
            presence = ", if above zero, and those marked presence on the log odds of being so"
        sentence += presence * (PRESENCE in posterior.family.predictors)
        if fit.many_labels:
            first = f" of each label against '{fit.label_names[0]}'"
            sentence += " of a higher label" if posterior.ordered else first
        if spread := posterior.family.predictors[-1].extra:
            sentence += f", and those marked {spread.name} on its log"
        sentence += ". "
    if fit.problem.regression.curves:
        sentence += (
            "A curve's slope is that of the line through it, and its sd is how far it bends. "
        )
    widths = table["upper"] - table["lower"]
    shown = table[["mean", "sd", "lower", "upper"]].apply(lambda c: list(map(number, c, widths)))
    shown.columns = ["Mean", "Standard deviation", "Lower", "Upper"]
    if posterior.exact:
        sentence += f"The answer is {posterior.method}."
    elif fit.problem.series:
        sentence += (
            "'trend' is the change in one period now, and 'sigma' a typical surprise. The sizes "
            f"of the changes rest on about {bold(f'{table.ess.min():,.0f}')} weighted draws."
        )
    else:
        sentence += (
            f"Sampled by {posterior.method}; the draws are worth at least "
            f"{bold(f'{table.ess.min():,.0f}')} independent ones, and an R-hat near 1 means that "
            "the chains agree."
        )
        shown["Effective draws"] = table["ess"].map("{:,.0f}".format)
        shown["R-hat"] = table["r_hat"].map("{:.3f}".format)
        shown["Monte Carlo error"] = table["mcse"].map("{:.2g}".format)
    return Exhibit(sentence, table=shown.rename_axis("Parameter").reset_index())


def trace_chart(chains: np.ndarray, title: str, imputed: bool = False, shown: int = 300) -> Spec:
    """The start of a few chains, a row each, laid end to end."""
    length, colour = min(chains.shape[1], shown), IMPUTED if imputed else POSTERIOR
    traces = [
        line(np.arange(length) + i * length, chain[:length], faint(colour, 1 - i % 2 / 2), width=1)
        for i, chain in enumerate(chains[:4])
    ]
    ticks = {
        "tickvals": (np.arange(len(traces)) + 0.5) * length,
        "ticktext": [f"Chain {i + 1}" for i in range(len(traces))],
        "linecolor": DATA,
    }
    return figure(traces, f"The first {length} draws of each chain", title, ticks, height=260)


def traces(fit: Fit, name: str) -> Exhibit:
    chains = fit.posterior.draws[name].unstack().to_numpy()
    sentence = f"The draws of '{name}' in order. Chains that agree look like one even band."
    return Exhibit(sentence, trace_chart(chains, name))
