"""The order of labels that form a scale, from their words or their numbers."""

import math
import re
from collections.abc import Iterable

from .answers import NEGATION, plain, word_set

# Each from low to high. Words between commas share a step.
_SCALES = [
    [word_set(step) for step in scale.split("<")]
    for scale in (
        "never, not at all < almost never, hardly ever < very rarely < rarely, seldom, "
        "infrequently < once in a while < occasionally < sometimes, some of the time < about half "
        "the time < fairly often, quite often < often, frequently, regularly < very often, very "
        "frequently < usually, most of the time, mostly < almost always, nearly always < always, "
        "all the time, all of the time",
        "never < rarely, less often < yearly, annually, once a year < a few times a year, several "
        "times a year, quarterly < less than once a month, less than monthly < monthly, once a "
        "month < a few times a month, several times a month, fortnightly < less than once a week "
        "< weekly, once a week < twice a week < a few times a week, several times a week < most "
        "days, almost daily < daily, every day, once a day < several times a day",
        "none, no, zero, absent, control, placebo < very low, lowest, minimal < low, lo, lower < "
        "medium-low, lower middle, below average < medium, med, mid, middle, moderate, "
        "intermediate, average, normal < medium-high, upper middle, above average, elevated < "
        "high, hi, upper, higher < very high, highest < extreme, critical",
        "none, no, absent, normal < minimal, very mild < mild, slight, minor, light < moderate < "
        "moderately severe < severe, major, serious, marked, heavy < very severe < extreme, "
        "critical, profound < fatal",
        "terrible, awful < very poor, very bad < poor, bad < below average < fair < average, ok, "
        "okay, neutral, satisfactory, acceptable < above average < good < very good, great < "
        "excellent < outstanding",
        "not at all, none < very little < a little, a little bit, slightly < somewhat, some < "
        "moderately, a moderate amount < quite a bit, quite a lot < a lot, very, much < very "
        "much, a great deal < extremely, completely",
        "definitely not, definitely no < probably not, probably no < maybe, possibly, unsure, "
        "might or might not < probably, probably yes < definitely, definitely yes",
        "tiny, very small, extra small, xs < small < medium < large, big < very large, extra "
        "large, huge, xl",
        "xxs < xs < s < m < l < xl < xxl",
        "underweight < normal, normal weight, healthy < overweight < obese",
        "nie < sehr selten < selten < gelegentlich < manchmal < oft, häufig < sehr oft < immer",
        "keine < sehr niedrig, sehr gering < niedrig, gering < mittel < hoch < sehr hoch",
        "stimme überhaupt nicht zu, stimme gar nicht zu, trifft gar nicht zu, trifft überhaupt "
        "nicht zu < stimme nicht zu, trifft nicht zu < stimme eher nicht zu, trifft eher nicht zu "
        "< teils/teils, teils teils, teils-teils, weder noch, neutral < stimme eher zu, trifft "
        "eher zu < stimme zu, trifft zu < stimme voll zu, stimme voll und ganz zu, trifft voll "
        "zu, trifft voll und ganz zu",
        "jamais < rarement < parfois < souvent < très souvent < toujours",
        "très faible < faible, bas < moyen, modéré < élevé, fort, haut < très élevé",
        "pas du tout d'accord < pas d'accord < plutôt pas d'accord < neutre, ni d'accord ni pas "
        "d'accord < plutôt d'accord < d'accord < tout à fait d'accord",
        "nunca < casi nunca, rara vez < a veces < a menudo, frecuentemente < casi siempre "
        "< siempre",
        "muy bajo < bajo < medio < alto < muy alto",
        "totalmente en desacuerdo < muy en desacuerdo < en desacuerdo < neutral, ni de acuerdo ni "
        "en desacuerdo < de acuerdo < muy de acuerdo < totalmente de acuerdo",
    )
]
# Any other scale is one word and its opposite, in degrees: very unlikely, somewhat likely.
_DEGREES = {"not at all": -9, "not very": -1, "not so": -1, "not too": -1, "a little": 1}
_DEGREES |= {"a bit": 1, "slightly": 1, "mildly": 1, "somewhat": 2, "tend to": 2, "partly": 2}
_DEGREES |= {"rather": 2, "moderately": 3, "fairly": 3, "quite": 4, "mostly": 4, "": 5}
_DEGREES |= {"very": 6, "much": 6, "highly": 6, "strongly": 6, "definitely": 6, "a lot": 6}
_DEGREES |= {"very strongly": 7, "extremely": 7, "completely": 8, "totally": 8, "fully": 8}
_OPPOSITES = {"oppose": "support", "difficult": "easy", "hard": "easy", "bad": "good"}
_OPPOSITES |= {"poor": "good", "worse": "better", "negative": "positive", "sad": "happy"}
_MIDDLE = re.compile(r"neutral|neither.*|undecided|unsure|uncertain|indifferent|(about |the )*same")

_AMOUNT = (
    r"[$€£]? ?(?P<whole>-?(?:[1-9]\d?\d?(?:[,.]\d{3})+|\d+))(?:[.,](?P<part>\d+))? ?(?P<k>k\b)?"
)
_BELOW = r"<=?|≤|under|below|less than|fewer than|younger than|up to|unter|bis|moins de"
_ABOVE = r">=?|≥|over|above|more than|older than|at least|uber|ab|plus de"
_REST = (
    r"|st|nd|rd|th|(?:[-–—+%, ]|(?<= ))(?:\D*[^a-z\d])?[\d,.]*\D*"  # with one more number at most
)
_BAND = re.compile(
    rf"(?:(?P<below>{_BELOW})|(?P<above>{_ABOVE}))? ?[(\[]?{_AMOUNT}(?P<rest>{_REST})"
)
_BAND_WORDS = word_set(
    "to, or, and, bis, a, per, more, over, older, above, under, less, plus, younger, old, up, k, "
    "st, nd, rd, th"
)
_DAYS_IN = {"min": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30.4, "year": 365.25}


def scale_order(labels: Iterable[str]) -> list[str] | None:
    """The labels from low to high, if their words or their numbers give each its own place."""
    words = {label: plain(label) for label in labels}
    texts = list(words.values())
    if len(texts) < 2:
        return None
    steps = (_by_step(texts, scale) for scale in _SCALES)
    for places in (_by_band(texts), _by_point(texts), *steps, _by_degree(texts)):
        if places and len(set(places)) == len(texts):
            return [label for _, label in sorted(zip(places, words, strict=True))]
    return None


def _by_step(words: list[str], scale: list[set[str]]) -> list[float] | None:
    """A word that all the labels end in, as in "low risk" and "high risk", is set aside."""
    if len({word.rpartition(" ")[2] for word in words}) == 1:
        words = [word.rpartition(" ")[0] for word in words]
    places = {word: float(place) for place, step in enumerate(scale) for word in step}
    initials = len(words) < 3 and all(len(word) == 1 for word in words)
    return (
        [places[word] for word in words] if places.keys() >= set(words) and not initials else None
    )


def _by_degree(words: list[str]) -> list[float] | None:
    degrees = "|".join(sorted(filter(None, _DEGREES), key=len, reverse=True))
    graded = {
        word: re.fullmatch(rf"(?:({degrees}) )?(.*?)(?: ({degrees}))?", word)
        for word in words
        if not _MIDDLE.fullmatch(word)
    }
    split = {word: (m[1] or m[3] or "", m[2]) for word, m in graded.items() if m}
    if len(words) < 3 or not split:
        return None
    stems = {stem for _, stem in split.values()}
    for stem in stems:
        against = re.compile(NEGATION + re.escape(stem))
        if all(s == stem or against.fullmatch(s) or _OPPOSITES.get(s) == stem for s in stems):
            signed = {w: _DEGREES[d] * (1 if s == stem else -1) for w, (d, s) in split.items()}
            return [signed.get(word, 0) for word in words]
    return None


def _by_point(words: list[str]) -> list[float] | None:
    """Numbered answers, such as "1 - Poor" and "2 - Fair"."""
    points = [re.match(r"\(?(-?1?\d)(?: ?[-–=:.)] ?| )[^\W\d]", word) for word in words]
    numbers = [float(point[1]) for point in points if point]
    unbroken = len(numbers) == len(words) and max(numbers) - min(numbers) <= len(words) + 2
    return numbers if unbroken and len(_time_units(words)) < 2 else None


def _by_band(words: list[str]) -> list[float] | None:
    """Bands such as "under 18", "18-24" and "65+", in one unit or in units of time."""
    numbered = [word for word in words if word not in ("none", "never")]
    bands = {word: band for word in numbered if (band := _BAND.fullmatch(word))}
    if len(bands) < max(2, len(numbered)) or all(word.isdecimal() for word in bands):
        return None
    nouns = {noun for band in bands.values() for noun in re.findall("[a-z]+", band["rest"])}
    units = _time_units(words)
    others = {noun.rstrip("s") for noun in nouns - _BAND_WORDS if not noun.startswith(tuple(units))}
    if len(others) > 1 or (len(units) > 1 and (others or nouns & {"a", "per"})):
        return None
    places = {}
    for word, band in bands.items():
        amount = float(f"{re.sub('[,.]', '', band['whole'])}.{band['part'] or 0}")
        amount *= 1000 if band["k"] or re.match(r"[^a-z]*\dk\b", band["rest"]) else 1
        side = bool(band["above"]) - bool(band["below"])
        days = _DAYS_IN[own[0]] if len(units) > 1 and (own := _time_units([word])) else 1
        places[word] = (amount + side / 1000) * days
    return [places.get(word, -math.inf) for word in words]


def _time_units(words: list[str]) -> list[str]:
    return list(dict.fromkeys(re.findall(rf"\b({'|'.join(_DAYS_IN)})", " ".join(words))))
