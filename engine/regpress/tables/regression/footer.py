"""The rows under a regression table's estimates that hold words: what each model includes, and the author's own."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from regpress.analyses.derived import model_behind
from regpress.models.formula.design import Term
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.notices.phrases import counted
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.regression.shown_fits import Column, ModelRow
from regpress.tables.regression.terms import KnownTerms
from regpress.tables.values import BLANK, CellValues, NumberText, single
from regpress.tables.wording import name_in_sentence
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined

T = TypeVar("T")
ExtraRows = Mapping[Text, Sequence[Text | None]]

_NUMBER = re.compile(r"[(\[]?[-−+<]?(\d{1,3}([.,]\d{3})*|\d*)(?P<mark>[.,])\d+[)\]%]?")


def answer(included: int, asked: int) -> CellValues:
    """Return Yes, Some or No."""
    if included == asked:
        return single(phrase("tables.yes"))
    return single(phrase("tables.some" if included else "tables.no"))


def _has_effect(fit: Fit, effect: str) -> bool:
    """Return whether the fit absorbs this effect, or has a dummy for each of its groups."""
    variables = set(effect.split("^"))
    if any(set(absorbed.split("^")) == variables for absorbed in fit.effects):
        return True
    spellings = (effect, f"factor({effect})", f"as.factor({effect})")
    return any(
        len(term.pieces) == 1 and term.pieces[0].level and term.pieces[0].variable in spellings for term in fit.terms
    )


def _effect_answer(fit: Fit, has_it: bool) -> CellValues:
    """Return Yes or No, or a blank where the fit does not say which effects it has."""
    return answer(has_it, 1) if has_it or fit.estimator.lists_effects(fit) else BLANK


def _included(fit: Fit, named: Mapping[str, Sequence[Term]]) -> int:
    """Return how many of these names the fit has, as terms or as fixed effects."""
    present = {term.identity for term in fit.terms}
    return sum(name in fit.effects or any(term.identity in present for term in terms) for name, terms in named.items())


def _indicator(fit: Fit, named: Mapping[str, Sequence[Term]]) -> CellValues:
    """Return whether the fit has these terms. It is blank for a factor that outside results may have absorbed."""
    model = model_behind(fit)
    included = _included(model or fit, named)
    if model is None and not included:
        return BLANK
    may_be_absorbed = all(any(piece.level for piece in term.pieces) for terms in named.values() for term in terms)
    return _effect_answer(fit, has_it=False) if may_be_absorbed and not included else answer(included, len(named))


def _absorbed(fit: Fit) -> list[tuple[str, str]]:
    """Return each fixed effect with no variable, and then with each in which its groups have trends."""
    trends = [(effect, variable) for effect, variables in fit.trends.items() for variable in variables]
    return [*((effect, "") for effect in fit.effects), *trends]


def _effect_label(effect: str, variable: str, labels: Labels) -> Text:
    parts = effect.split("^")
    name = labels.get(effect) or joined(" × ", map(labels.expression, parts))
    if variable:
        label = phrase("tables.trends", effect=name, variable=name_in_sentence(variable, labels))
    else:
        label = phrase("tables.fixed_effects", effect=name)
    return label if any(map(labels.get, [effect, *parts])) else label.capitalised()


def _effect_rows(columns: Sequence[Column], indicated: set[str], labels: Labels) -> list[ModelRow]:
    # `a^b` and `b^a` are one effect.
    found = {
        (frozenset(effect.split("^")), variable): effect
        for column in columns
        for effect, variable in _absorbed(column.fit)
        if variable or effect not in indicated
    }
    rows = []
    for (parts, variable), effect in sorted(found.items(), key=lambda item: bool(item[0][1])):
        contents = {}
        for column in columns:
            trends = {(frozenset(name.split("^")), trend) for name, trend in _absorbed(column.fit)}
            has_it = (
                (parts, variable) in trends if variable else _has_effect(model_behind(column.fit) or column.fit, effect)
            )
            contents[column] = _effect_answer(column.fit, has_it)
        rows.append(ModelRow(_effect_label(effect, variable, labels), contents, effect))
    return rows


def indicator_rows(
    columns: Sequence[Column], known: KnownTerms, options: RegressionOptions, labels: Labels
) -> list[ModelRow]:
    """Return the rows of `indicate`, then those of fixed effects and trends."""
    rows = []
    for title, names in options.indicate.items():
        named: dict[str, list[Term]] = {name: known.picked([name]) for name in names}
        if any(named.values()):
            rows.append(ModelRow(title, {column: _indicator(column.shown, named) for column in columns}))
    if options.fixed_effect_rows:
        rows += _effect_rows(columns, {name for names in options.indicate.values() for name in names}, labels)
    return rows


def _extra_content(text: Text | None, decimal: str) -> CellValues:
    """Return one of the author's values. A number with decimals lines up with the estimates; all else is centred."""
    number = _NUMBER.fullmatch(str(text or ""))
    if number and number["mark"] == decimal:
        return single(NumberText(number[0].replace("−", "-")))
    return single(text or None)


def extra_contents(
    title: Text, values: Sequence[Text | None], models: Sequence[T], columns: Sequence[T], options: RegressionOptions
) -> Iterable[tuple[T, CellValues]]:
    """Return each place with its value from `extra_rows`, which has one for each model, for each column, or for all."""
    contents = [_extra_content(value, options.notation.decimal) for value in values]
    if len(contents) == 1:
        contents *= len(models)
    if len(contents) not in (len(models), len(columns)):
        if not options.sets_itself("extra_rows"):
            # The row is from `defaults`, for tables of another width.
            return ()
        raise Fault(
            "extra_row_length",
            "the row {title:quoted} has {values} for {columns}; give one for each, with '' for a blank",
            title=title,
            values=counted(len(values), "value"),
            columns=counted(len(columns), "column"),
            at=title,
        )
    return zip(models if len(contents) == len(models) else columns, contents)
