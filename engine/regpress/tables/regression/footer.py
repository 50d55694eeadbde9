"""The rows under a regression table's estimates that hold words: what each model includes, and the author's own."""

import re
from collections.abc import Mapping, Sequence

from regpress.models.formula.design import Term
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.notices.phrases import counted
from regpress.tables.regression.columns import Column, ModelRow
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.regression.terms import KnownTerms
from regpress.tables.table import Cell, RowBlock, heading, line, spanning
from regpress.tables.wording import name_in_sentence
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined

_NUMBER = re.compile(r"[(\[]?[-−+<]?(\d{1,3}([.,]\d{3})*|\d*)(?P<mark>[.,])\d+[)\]%]?")


def answer(included: int, asked: int) -> Cell:
    """Yes, Some or No."""
    if included == asked:
        return heading(phrase("tables.yes"))
    return heading(phrase("tables.some" if included else "tables.no"))


def _has_effect(fit: Fit, effect: str) -> bool:
    """Return whether the fit absorbs this effect, or has a dummy for each of its groups."""
    variables = set(effect.split("^"))
    if any(set(absorbed.split("^")) == variables for absorbed in fit.effects):
        return True
    spellings = (effect, f"factor({effect})", f"as.factor({effect})")
    return any(
        len(term.pieces) == 1 and term.pieces[0].level and term.pieces[0].variable in spellings for term in fit.terms
    )


def _effect_answer(fit: Fit, has_it: bool) -> Cell:
    """Return Yes or No, or a blank where the fit does not say which effects it has."""
    return answer(has_it, 1) if has_it or fit.estimator.lists_effects(fit) else Cell()


def _included(fit: Fit, named: Mapping[str, Sequence[Term]]) -> int:
    """How many of these names the fit has, as terms or as fixed effects."""
    own = {term.identity for term in fit.terms}
    return sum(name in fit.effects or any(term.identity in own for term in terms) for name, terms in named.items())


def _indicator(fit: Fit, named: Mapping[str, Sequence[Term]]) -> Cell:
    """A factor that outside results do not show may have been absorbed, so that they have no answer."""
    included = _included(fit, named)
    may_be_absorbed = all(any(piece.level for piece in term.pieces) for terms in named.values() for term in terms)
    return _effect_answer(fit, has_it=False) if may_be_absorbed and not included else answer(included, len(named))


def _absorbed(fit: Fit) -> list[tuple[str, str]]:
    """Each fixed effect with no variable, and then with each in which its groups have trends."""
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
        cells: dict[Column, tuple[Cell, ...]] = {}
        for column in columns:
            trends = {(frozenset(name.split("^")), trend) for name, trend in _absorbed(column.fit)}
            has_it = (parts, variable) in trends if variable else _has_effect(column.fit, effect)
            cells[column] = (_effect_answer(column.fit, has_it),)
        rows.append(ModelRow(_effect_label(effect, variable, labels), cells))
    return rows


def indicator_rows(
    columns: Sequence[Column], known: KnownTerms, options: RegressionOptions, labels: Labels
) -> list[ModelRow]:
    """The rows of `indicate`, then those of fixed effects and trends."""
    rows = []
    for title, names in options.indicate.items():
        named: dict[str, list[Term]] = {name: known.picked([name]) for name in names}
        cells = {column: (_indicator(column.shown, named),) for column in columns}
        rows.append(ModelRow(title, cells))
    if options.fixed_effect_rows:
        rows += _effect_rows(columns, {name for names in options.indicate.values() for name in names}, labels)
    return rows


def _extra_cell(text: Text | None, decimal: str) -> Cell:
    """A number with decimals lines up with the estimates; anything else is centred."""
    number = _NUMBER.fullmatch(str(text or ""))
    if number and number["mark"] == decimal:
        return Cell(number=number[0].replace("−", "-"), align="decimal")
    return heading(text or Text())


def extra_blocks(rows: Mapping[Text, Sequence[Text | None]], widths: Sequence[int], decimal: str) -> list[RowBlock]:
    """`widths` has the columns that each model takes. A row has a value for each model, for each column, or for all."""
    blocks = []
    for title, values in rows.items():
        cells = [_extra_cell(value, decimal) for value in values]
        if len(cells) == 1:
            cells *= len(widths)
        if len(cells) == len(widths):
            cells = list(map(spanning, cells, widths))
        elif len(cells) != sum(widths):
            raise Fault(
                "extra_row_length",
                "the row {title:quoted} has {values} for {columns}; give one for each, with '' for a blank",
                title=title,
                values=counted(len(values), "value"),
                columns=counted(sum(widths), "column"),
                at=title,
            )
        blocks.append(line(title, cells))
    return blocks
