"""The models on which samplers are timed, with data from R's packages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    family: str
    package: str
    frame: str  # these four are R expressions
    outcome: str
    predictors: str
    roles: str = ""  # g and h are groups, n is the trials, and seen marks what was not censored
    terms: str = ""  # what the first predictor has: a "slope" by group, a "smooth", a "spread"


PIMA = "type == 'Yes'", "npreg + glu + bp + skin + bmi + ped + age"
ARTICLES = "pscl", "bioChemists", "art", "fem + mar + kid5 + phd + ment"
LUNG = "survival", "subset(lung, ph.ecog >= 0)", "time / 400", "age + sex + ph.ecog"
BOSTON = "MASS", "Boston", "scale(medv)", "rm + lstat + crim + ptratio"
HOURS = "AER", "get(data(PSID1976))", "hours / 1000", "youngkids + age + education + experience"
CRASH = "MASS", "mcycle", "scale(accel)", "times"
DIED = "seen = status - 1"
CASES = {
    "Boston": Case("normal", *BOSTON),
    "Boston, t": Case("student_t", *BOSTON),
    "Pima": Case("binomial", "MASS", "rbind(Pima.tr, Pima.te)", *PIMA),
    "cbpp": Case("beta_binomial", "lme4", "cbpp", "incidence", "period", "n = size"),
    "bioChemists, Poisson": Case("poisson", *ARTICLES),
    "quine": Case("negative_binomial", "MASS", "quine", "Days", "Eth + Sex + Age + Lrn"),
    "bioChemists, ZIP": Case("zero_inflated_poisson", *ARTICLES),
    "bioChemists, ZINB": Case("zero_inflated_negative_binomial", *ARTICLES[:3], "kid5 + ment"),
    "lung": Case("weibull", *LUNG, DIED),
    "lung, log-normal": Case("lognormal", *LUNG, DIED),
    "lung, exponential": Case("exponential", *LUNG, DIED),
    "Cars93": Case("gamma", "MASS", "Cars93", "Price / 20", "Horsepower + Weight + Origin"),
    "swiss": Case("beta", "datasets", "swiss", "Fertility / 100", "Education + Catholic"),
    "PSID1976": Case("hurdle_gamma", *HOURS),
    "PSID1976, log-normal": Case("hurdle_lognormal", *HOURS),
    "wine": Case("ordinal", "ordinal", "wine", "id(rating)", "temp + contact"),
    "Womenlf": Case("categorical", "carData", "Womenlf", "id(partic)", "hincome + children"),
    "sleepstudy": Case(
        "normal", "lme4", "sleepstudy", "scale(Reaction)", "Days", "g = id(Subject)", "slope"
    ),
    "epil": Case("poisson", "MASS", "epil", "y", "lbase + trt + lage + V4", "g = id(subject)"),
    "bacteria": Case("binomial", "MASS", "bacteria", "y == 'y'", "week + trt", "g = id(ID)"),
    "wine, judges": Case(
        "ordinal", "ordinal", "wine", "id(rating)", "temp + contact", "g = id(judge)"
    ),
    "mcycle": Case("normal", *CRASH, terms="smooth"),
    "mcycle, spread": Case("normal", *CRASH, terms="smooth spread"),
    "Pima, smooth": Case("binomial", "MASS", "Pima.te", PIMA[0], "age + glu", terms="smooth"),
    "cars": Case("normal", "datasets", "cars", "scale(dist)", "speed", terms="spread"),
    "airquality": Case("normal", "datasets", "airquality", "scale(Temp)", "Ozone + Solar.R + Wind"),
    "survey": Case(
        "normal", "MASS", "subset(survey, Wr.Hnd > 0)", "scale(Wr.Hnd)", "Age + Height + Pulse"
    ),
    "survey, sex": Case(
        "binomial", "MASS", "subset(survey, !is.na(Sex))", "Sex == 'Male'", "Height + Pulse + Age"
    ),
    "Pima.tr2": Case("binomial", "MASS", "Pima.tr2", *PIMA),
    "lung, blanks": Case("weibull", *LUNG[:3], "age + sex + meal.cal + wt.loss", DIED),
    "birthwt": Case("binomial", "MASS", "birthwt", "low", "age + lwt + smoke + ht + ui"),
    "Salamanders": Case(
        "zero_inflated_poisson", "glmmTMB", "Salamanders", "count", "mined + cover"
    ),
    "veteran": Case("weibull", "survival", "veteran", "time / 120", "trt + karno", "seen = status"),
    "Arabidopsis": Case(
        "negative_binomial",
        "lme4",
        "Arabidopsis",
        "total.fruits",
        "nutrient + amd",
        "g = id(gen), h = id(popu)",
    ),
    "Orthodont": Case(
        "normal", "nlme", "Orthodont", "scale(distance)", "age + Sex", "g = id(Subject)"
    ),
    "quakes": Case("poisson", "datasets", "quakes", "stations", "mag + depth", terms="smooth"),
    "pbc": Case(
        "binomial", "survival", "pbc", "status == 2", "age + log(bili) + log(chol) + platelet"
    ),
    "UN": Case(
        "gamma",
        "carData",
        "subset(UN, infantMortality > 0)",
        "infantMortality / 30",
        "log(ppgdp) + fertility + pctUrban",
    ),
    "airquality, smooth": Case(
        "normal", "datasets", "airquality", "scale(Temp)", "Wind + Ozone + Solar.R", terms="smooth"
    ),
    "brandsma": Case(
        "normal",
        "mice",
        "subset(brandsma, sch <= 30 & lpo > 0)",
        "scale(lpo)",
        "iqv + lpr + ses",
        "g = id(sch)",
    ),
}
# No sampler was tuned on these.
HELD_BACK = {
    "Mroz": Case("binomial", "carData", "Mroz", "lfp == 'yes'", "k5 + age + wc + lwg + inc"),
    "Ornstein": Case(
        "negative_binomial", "carData", "Ornstein", "interlocks", "log(assets) + nation"
    ),
    "ovarian": Case("weibull", "survival", "ovarian", "futime / 600", "age + rx", "seen = fustat"),
    "Machines": Case("normal", "nlme", "Machines", "scale(score)", "Machine", "g = id(Worker)"),
    "Owls": Case(
        "poisson",
        "glmmTMB",
        "Owls",
        "SiblingNegotiation",
        "FoodTreatment + ArrivalTime",
        "g = id(Nest)",
    ),
    "Prestige": Case(
        "normal", "carData", "Prestige", "scale(prestige)", "income + education", terms="smooth"
    ),
    "mgus": Case(
        "normal", "survival", "subset(mgus, hgb > 0)", "scale(hgb)", "age + alb + log(creat)"
    ),
    "mgus2": Case("binomial", "survival", "mgus2", "death", "age + hgb + log(creat) + mspike"),
}
