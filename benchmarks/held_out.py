"""Leave-one-out against the fit, on public data sets with blanks or groups. It needs R."""

import io
from functools import partial

import pandas as pd

from core import fit

from .measuring import rscript, seconds

MODELS = {
    "carData::UN": ("infantMortality ~ log(ppgdp) + fertility + pctUrban + group", "lognormal"),
    "datasets::airquality": ("Temp ~ Ozone + Solar.R + Wind", "normal"),
    "MASS::Pima.tr2": ("type ~ glu + bp + skin + bmi + age", "binomial"),
    "mice::nhanes": ("chl ~ age + bmi + hyp", "normal"),
    "carData::SLID": ("wages ~ education + age + sex + language", "lognormal"),
    "lme4::sleepstudy": ("Reaction ~ Days + (1 + Days | Subject)", "normal"),
    "datasets::ChickWeight": ("weight ~ Time + C(Diet) + (1 + Time | Chick)", "lognormal"),
    "nlme::MathAchieve": ("MathAch ~ SES + (1 | School)", "normal"),
    "MASS::epil": ("y ~ lbase + trt + (1 | subject)", "poisson"),
    "lme4::grouseticks": ("TICKS ~ C(YEAR) + cHEIGHT + (1 | BROOD)", "poisson"),
    "MASS::bacteria": ("y ~ trt + week + (1 | ID)", "binomial"),
    "ordinal::wine": ("rating ~ temp + contact + (1 | judge)", "ordinal"),
    "lme4::Penicillin": ("diameter ~ 1 + (1 | plate) + (1 | sample)", "normal"),
    "lme4::Pastes": ("strength ~ 1 + (1 | batch/cask)", "normal"),
    "nlme::Oats": ("yield ~ nitro + (1 | Block/Variety)", "normal"),
}


def main() -> None:
    print(f"{'':22} {'fit, s':>7} {'rows':>7} {'groups':>7}   (held out, in fits)")
    for name, model in MODELS.items():
        frame = pd.read_csv(io.StringIO(rscript("-e", f"write.csv({name}, na = '')")))
        posterior, spent = fit(frame, *model), seconds(partial(fit, frame, *model), 3)
        units = [None, *posterior.problem.model.formula.group_columns[:1]]
        ratios = (f"{seconds(partial(posterior.loo, by)) / spent:7.1f}" for by in units)
        print(f"{name:22} {spent:7.3f}", *ratios, flush=True)
