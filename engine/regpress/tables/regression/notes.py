"""The note that says how a regression table's numbers were computed."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby

from regpress.models.results.fit import Errors, Fit
from regpress.models.results.summary import confidence_levels, describe_errors
from regpress.models.results.terms import Labels
from regpress.notices.phrases import listed
from regpress.tables.regression.coefficients import brackets_of
from regpress.tables.regression.options import RegressionOptions
from regpress.text.inline import Text, joined, shield

_BRACKET_NAMES = {"()": "parentheses", "[]": "brackets", "{}": "braces"}
_RATIOS = {"logit": "odds ratios", "poisson": "incidence-rate ratios"}
_FAMILIES = {"gaussian": "least squares", "logit": "logit", "probit": "probit", "poisson": "Poisson"}


def sentence(text: Text) -> Text:
    return text.capitalised() + "."


def errors_text(errors: Errors, labels: Labels) -> Text:
    def in_a_sentence(name: str) -> str:
        label = labels.expression(name).source
        is_capitalised_name = label[1:] == shield(name)[1:] and label[:1].lower() == name[:1]
        return shield(name) if is_capitalised_name else label

    return Text(describe_errors(errors, in_a_sentence))


def _ranges(names: Sequence[Text]) -> Text:
    """Columns in a sentence. Three or more numbered in a row read as (2)–(6)."""

    def run(place: tuple[int, Text]) -> object:
        number = re.fullmatch(r"\((\d+)\)", str(place[1]))
        return int(number[1]) - place[0] if number else place

    runs = [[name.source for _, name in own] for _, own in groupby(enumerate(names), run)]
    parts = [part for own in runs for part in ([f"{own[0]}–{own[-1]}"] if len(own) > 2 else own)]
    return Text(listed(parts, most=len(parts)))


def _by_column(fits: Sequence[Fit], names: Sequence[Text], describe: Callable[[Fit], Text]) -> tuple[Text, bool]:
    """One description, or each with the columns that it holds for; and whether it was one."""
    holders: dict[Text, list[Text]] = {}
    for fit, name in zip(fits, names):
        holders.setdefault(describe(fit), []).append(name)
    if len(holders) == 1:
        return next(iter(holders)), True
    return joined("; ", (text + " in " + _ranges(own) for text, own in holders.items() if text)), False


def _uncertainty(fits: Sequence[Fit], names: Sequence[Text], options: RegressionOptions, labels: Labels) -> list[Text]:
    levels = confidence_levels(fits)
    letter = "z" if all(fit.errors.df is None and fit.vcov is not None for fit in fits) else "t"
    nouns = {"se": "standard errors", "ci": f"{levels} confidence intervals", "t": f"${letter}$ statistics"}
    brackets = brackets_of(options.uncertainty)
    shown = [f"{nouns.get(kind, '$p$-values')} in {_BRACKET_NAMES[pair]}" for kind, pair in brackets.items()]
    errors, is_one = _by_column(fits, names, lambda fit: errors_text(fit.errors, labels))
    if is_one and list(brackets) == ["se"] and " with " not in errors.source:
        return [sentence(errors + " in parentheses")]
    if not is_one and list(brackets) == ["se"]:
        return ["In parentheses: " + errors + "."]
    if not shown and not options.stars:
        return []
    basis = sentence("based on " + errors) if is_one else sentence(errors)
    return [sentence(Text(", ".join(shown))), basis] if shown else [basis]


def method_notes(fits: Sequence[Fit], names: Sequence[Text], options: RegressionOptions, labels: Labels) -> list[Text]:
    def estimator(fit: Fit) -> Text:
        if fit.instruments:
            used = Text(listed((labels.expression(name).source for name in fit.instruments), most=4))
            return "two-stage least squares, instrumenting with " + used
        return Text(_FAMILIES[fit.family] if fit.formula else "")

    def ratios(fit: Fit) -> Text:
        return Text(_RATIOS.get(fit.family, "exponentiated coefficients") * options.exponentiate)

    def weights(fit: Fit) -> Text:
        return "weighted by " + labels.expression(fit.weights) if fit.weights else Text()

    is_plain = all(fit.family == "gaussian" and not fit.instruments for fit in fits)
    found = [_by_column(fits, names, describe) for describe in (*[estimator] * (not is_plain), ratios, weights)]
    notes = [sentence(text) for text, _ in found if text]
    return notes + _uncertainty(fits, names, options, labels)
