"""Recognises the answers of a Likert scale, such as "Strongly disagree" to "Strongly agree", in five languages."""

import re
from collections.abc import Sequence

_MAX_ANSWERS = 14


def _any_of(*lines: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(lines)})\b", re.IGNORECASE)


_NO_ANSWER = _any_of(
    r"do ?n[o'’]?t know|dk|not sure|unsure|no (?:answer|opinion|response)|refus\w+|not applicable|n/a|prefer not",
    r"wei(?:ß|ss) nicht|keine angabe|ne sai[st] pas|sans opinion|no sabe|no contesta|não sabe|não respondeu",
)
_NEUTRAL = _any_of(r"neither|neutr\w+|undecided|indiff?erente?|same|fair|average|weder|teils|unentschieden|ni|nem")
_NEGATIVE = _any_of(
    r"disagree|dissatisfied|disapprove|distrust|opposed?|against|bad|poor|worse|negative|difficult",
    r"un(?:satisfied|likely|important|happy|favou?rable|comfortable|zufrieden)|lehne|schlecht",
    r"désaccord|insatisf\w+|mauvaise?|desacuerdo|mal[oa]|discordo|ruim",
)
_POSITIVE = _any_of(
    r"agree|satisfied|approve|trust|support|favou?r|good|excellent|better|positive|easy",
    r"likely|important|happy|favou?rable|comfortable|zufrieden|zu|gut",
    r"accord|satisf(?:ait|ech|eit)\w*|bon(?:ne)?|acuerdo|buen[oa]|concordo|bom|boa",
)
_NEGATION = _any_of(r"not|nicht|pas|nada|poco|pouco")
_STRONG = _any_of(
    r"strongly|very|extremely|completely|totally|much|at all|sehr|voll|völlig|überhaupt|gar|très|tout|muy|muito",
    r"totalmente|completamente|fortemente|nada",
)
_WEAK = _any_of(r"somewhat|slightly|fairly|rather|tend|little|not very|eher|plutôt|assez|algo|parcialmente")


def is_no_answer(level: str) -> bool:
    """Return whether the level is one such as "Don't know", which is not on the scale."""
    return bool(_NO_ANSWER.search(level))


def _score(level: str) -> int | None:
    """Return how far an answer lies below or above the neutral one, or None if it is not a known answer."""
    if _NEUTRAL.search(level):
        return 0
    if _NEGATIVE.search(level):
        sign = -1
    elif _POSITIVE.search(level):
        sign = -1 if _NEGATION.search(level) else 1
    else:
        return None
    if "excellent" in level.casefold():
        return 4
    return sign * (1 if _WEAK.search(level) else 3 if _STRONG.search(level) else 2)


def answer_scores(levels: Sequence[str], *, are_in_order: bool) -> dict[str, float] | None:
    """Return each answer's signed distance from the middle of its scale, or None if the levels are not a scale.

    Levels such as "Don't know" are left out. If the levels `are_in_order`, it is enough that the ends are opposites.
    """
    if len(levels) > _MAX_ANSWERS:
        return None
    answers = [level for level in levels if not is_no_answer(level)]
    if len(answers) < 3:
        return None
    scores = [_score(answer) for answer in answers]
    known = {answer: float(score) for answer, score in zip(answers, scores) if score is not None}
    if len(set(known.values())) == len(answers):
        return known
    first, *_, last = scores
    if not (are_in_order and first and last and first * last < 0):
        return None
    middle = scores.index(0) if 0 in scores else (len(answers) - 1) / 2
    return {answer: (position - middle) * (1 if last > 0 else -1) for position, answer in enumerate(answers)}
