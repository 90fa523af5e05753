"""What a column's name hints at."""

import re

TIME = {"year", "quarter", "month", "week", "day", "hour", "minute", "time", "date", "t", "period"}
IDENTIFIER = {"id", "subject", "subj", "patient", "person", "participant", "respondent", "child"}
IDENTIFIER |= {"school", "sch", "class", "teacher", "hospital", "clinic", "centre", "center"}
IDENTIFIER |= {"site", "plot", "block", "batch", "cluster", "household", "family", "firm", "store"}
IDENTIFIER |= {"herd", "litter", "animal", "judge", "rater", "item", "team", "zip", "postcode"}
CATEGORY = {"group", "grp", "arm", "treatment", "trt", "condition", "diet", "type", "kind", "code"}
CATEGORY |= {"category", "method", "brand", "variety", "species", "breed", "colour", "color"}
CATEGORY |= {"region", "origin", "country", "state", "district", "race", "ethnicity", "religion"}
CATEGORY |= {"occupation", "sector", "department", "marital", "status", "season", "party"}
MEASURE = {"age", "height", "weight", "length", "depth", "altitude", "elevation", "distance"}
MEASURE |= {"area", "income", "price", "dose", "temperature", "speed", "population"}
RATING = {"rating", "grade", "stars", "satisfaction", "sat", "agree", "agreement", "likert"}
RATING |= {"score", "stage", "severity", "level", "quality", "rank", "scale", "pain"}
COUNT = {"n", "num", "number", "count", "visits", "children", "kids", "persons", "size"}
SHARE = {"share", "proportion", "prop", "fraction", "frac", "percent", "percentage", "pct", "%"}
TRIALS = {"n", "trials", "total", "size", "asked", "attempts", "tested", "decided", "exposed"}


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|%", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def hints(name: str, vocabulary: set[str]) -> bool:
    return any(word in vocabulary for word in words(name))


def names_a_time(name: str) -> bool:
    return any(word.removesuffix("s") in TIME for word in words(name))
