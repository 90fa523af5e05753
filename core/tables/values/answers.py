"""What well-known answers mean: yes, no, or no answer at all."""

import re
from collections.abc import Hashable, Iterable
from typing import TypeVar

from .days import unaccented

Label = TypeVar("Label", bound=Hashable)


def word_set(text: str) -> set[str]:
    return {word.strip() for word in unaccented(text).split(",")}


_YES = word_set(
    "1, yes, y, true, t, ja, j, oui, o, sí, sim, s, tak, ano, да, ναι, evet, igen, kyllä, "
    "はい, 是, wahr, vrai, verdadero, vero, waar, checked, ticked, selected, x, on, case, "
    "cases, fall, cas, caso, success, pass, passed, positive, pos, positiv, positif, "
    "positivo, +, +ve, present, presence, agree, treated, treatment, exposed, event, "
    "correct, win, won, accepted, approved"
)
_NO = word_set(
    "0, no, n, false, f, nein, non, não, nee, nej, nei, nie, ne, нет, όχι, hayır, nem, ei, "
    "いいえ, 否, falsch, faux, falso, onwaar, off, control, controls, kontrolle, témoin, "
    "placebo, none, failure, fail, failed, negative, neg, negativ, négatif, negativo, -, "
    "-ve, absent, absence, lose, lost, loss, wrong, rejected, denied"
)
_INITIALS = [set(pair) for pair in ("yn", "jn", "on", "sn", "tf", "y", "t", "x")]
NEGATION = r"(?:(?:did |does |do )?not |non[- ]?|no |never |nicht |pas |un|dis|in|im|ir)"
_NO_ANSWER = re.compile(
    r"(?:i )?(?:do ?n[o']?t know|dk|not sure|unknown|no (?:opinion|answer|response|data)|"
    r"(?:prefer|rather) not to (?:say|answer)|refus|declined|n/?a\b|not (?:applicable|asked|stated|"
    r"answered|available|reported)|inapplicable|does not apply|can'?t (?:say|choose)|"
    r"missing|skipped|other$|weiß nicht|keine angabe|k\.a\.|ne sait pas|nsp|no sabe|ns/nc).*"
)
_POINT = re.compile(r"\(?-?\d+ ?(?:[-–=:.)] ?| )(?=[^\W\d])")


def affirmative(labels: Iterable[Label]) -> Label | None:
    """Of two labels, the one that says yes: Ja, Checked, case, smoker beside non-smoker.

    A lone label is returned if it says yes. None means that the words do not tell.
    """
    words = {label: _POINT.sub("", plain(label), count=1) for label in labels}
    if not 0 < len(words) < 3 or set(words.values()) == {"1", "2"}:
        return None

    def says(word: str) -> int:
        if any(re.fullmatch(NEGATION + re.escape(other), word) for other in words.values()):
            return -2
        lead = word if word in _YES | _NO else re.split(r"[,:( ]", word)[0]
        if lead != word and lead not in ("yes", "no", "not", "ja", "nein", "oui", "non"):
            return 0
        if len(word) == 1 and word.isalpha() and set(words.values()) not in _INITIALS:
            return 0  # the F beside M is not false
        return (lead in _YES) - (lead in _NO | {"not"})

    said = {label: says(word) for label, word in words.items()}
    lowest = min(said.values()) if len(said) == 2 else 0
    return next((label for label, score in said.items() if score > lowest), None)


def says_no(label: Hashable) -> bool:
    word = plain(label)
    return word in _NO or bool(re.match(r"(?:no|non|not|never)\b", word))


def is_no_answer(label: str) -> bool:
    return bool(_NO_ANSWER.fullmatch(_POINT.sub("", plain(label), count=1)))


def plain(label: Hashable) -> str:
    whole = isinstance(label, float) and label.is_integer()
    text = str(label).removesuffix(".0") if whole else str(label)
    return " ".join(unaccented(text).replace("_", " ").removesuffix(".").split())
