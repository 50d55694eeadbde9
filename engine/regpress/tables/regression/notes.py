"""The note that says how a regression table's numbers were computed."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from regpress.models.results.fit import Errors, Fit
from regpress.models.results.summary import confidence_levels
from regpress.models.results.terms import Labels
from regpress.tables.regression.columns import ModelRow, TablePanel
from regpress.tables.regression.estimates import brackets_of
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.wording import all_of, count_text, errors_text, in_quotes, sentence
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined

_BRACKETS = {"()": "tables.in_parentheses", "[]": "tables.in_brackets", "{}": "tables.in_braces"}


class Location(NamedTuple):
    """A fit, and what a note calls the part of the table and the column that it is in."""

    fit: Fit
    part: Text
    column: Text
    is_exponentiated: bool


def panel_name(title: Text) -> Text:
    """The "Panel A" of "Panel A: Wages". A title without such a letter or number is quoted whole."""
    start = re.match(r"(\w+ \w{1,3})[:.] ", title.source)
    return Text(start[1]) if start else in_quotes(title)


def _with_ranges(names: Iterable[Text]) -> Text:
    """Columns in a sentence. Three or more numbered in a row read as (2)–(6)."""
    runs: list[list[Text]] = []
    previous = None
    for name in names:
        match = re.fullmatch(r"\((\d+)\)", str(name))
        number = int(match[1]) if match else None
        if previous is not None and number == previous + 1:
            runs[-1].append(name)
        else:
            runs.append([name])
        previous = number
    texts = []
    for run in runs:
        texts += [run[0] + "–" + run[-1]] if len(run) > 2 else run
    return all_of(texts)


def _where(holders: Sequence[Location], everywhere: Sequence[Location]) -> Text:
    """Whole columns where that describes them; otherwise whole parts, or the columns of each."""
    columns = dict.fromkeys(holder.column for holder in holders)
    if len(holders) == sum(other.column in columns for other in everywhere):
        return _with_ranges(columns)
    texts = []
    for part in dict.fromkeys(holder.part for holder in holders):
        own = [holder.column for holder in holders if holder.part == part]
        if len(own) == sum(other.part == part for other in everywhere):
            texts.append(part)
        else:
            texts.append(phrase("tables.columns_of_panel", columns=_with_ranges(own), panel=part))
    return all_of(texts)


class Description(NamedTuple):
    text: Text
    holds_everywhere: bool


def _described(locations: Sequence[Location], describe: Callable[[Location], Text]) -> Description:
    """One description, or each with where it holds."""
    holders: dict[Text, list[Location]] = {}
    for location in locations:
        holders.setdefault(describe(location), []).append(location)
    if len(holders) == 1:
        return Description(next(iter(holders)), holds_everywhere=True)
    texts = [
        phrase("tables.in_columns", description=text, columns=_where(own, locations))
        for text, own in holders.items()
        if text
    ]
    return Description(joined("; ", texts), holds_everywhere=False)


def _estimator_notes(locations: Sequence[Location], labels: Labels) -> list[Text]:
    def estimator(location: Location) -> Text:
        text = location.fit.estimator.describe(location.fit, labels)
        is_its_heading = len(locations) > 1 and in_quotes(text.capitalised()) in (location.column, location.part)
        return Text() if is_its_heading else text

    def ratios(location: Location) -> Text:
        key = location.fit.estimator.ratios
        return phrase(key) if key and location.is_exponentiated else Text()

    def weights(location: Location) -> Text:
        name = location.fit.weights
        return phrase("tables.weighted", weights=labels.expression(name)) if name else Text()

    descriptions = [_described(locations, ratios), _described(locations, weights)]
    # Least squares goes without saying.
    if any(estimator(location) and not location.fit.estimator.is_least_squares for location in locations):
        descriptions.insert(0, _described(locations, estimator))
    return [sentence(description.text) for description in descriptions if description.text]


def _errors(locations: Sequence[Location], labels: Labels) -> Description:
    """Errors that differ only in their numbers of clusters get one description, with the range of those."""

    def kind(location: Location) -> Text:
        errors = location.fit.errors
        return errors_text([replace(errors, clusters=dict.fromkeys(errors.clusters, 0))], labels)

    alike: dict[Text, list[Errors]] = {}
    for location in locations:
        alike.setdefault(kind(location), []).append(location.fit.errors)
    texts = {own: errors_text(errors, labels) for own, errors in alike.items()}
    return _described(locations, lambda location: texts[kind(location)])


def _has_normal_tests(fit: Fit) -> bool:
    """Outside results that give no degrees of freedom may still have had them."""
    return bool(fit.formula) and all(row.df is None for row in fit.coefficients if row.role == "coefficient")


def _uncertainty_name(kind: str, fits: Sequence[Fit], options: RegressionOptions) -> Text:
    match kind:
        case "se":
            return phrase("tables.standard_errors")
        case "ci":
            return phrase("tables.confidence_intervals", levels=confidence_levels(fits))
        case "t":
            return phrase("tables.z_statistics" if all(map(_has_normal_tests, fits)) else "tables.t_statistics")
        case "p":
            return phrase("tables.p_values")
    return phrase(f"tables.{kind}", draws=count_text(options.draws))


def _uncertainty_notes(locations: Sequence[Location], options: RegressionOptions, labels: Labels) -> list[Text]:
    fits = [location.fit for location in locations]
    errors = _errors(locations, labels)
    brackets = brackets_of(options)
    bracketed = {
        kind: phrase(_BRACKETS[pair], what=_uncertainty_name(kind, fits, options)) for kind, pair in brackets.items()
    }
    usual = [text for kind, text in bracketed.items() if kind not in options.adjust]
    # Their description goes on to the tests, so "in parentheses" cannot follow it.
    have_own_tests = any(fit.errors.has_own_tests for fit in fits)
    have_own_wording = any(fit.errors.wording for fit in fits)
    notes = []
    if set(options.uncertainty) == {"se"} and (have_own_wording or not errors.holds_everywhere):
        notes.append(phrase("tables.parentheses_hold", errors=errors.text))
    elif set(options.uncertainty) == {"se"} and not have_own_tests:
        notes.append(sentence(phrase("tables.in_parentheses", what=errors.text)))
    elif brackets or options.stars:
        if usual:
            notes.append(sentence(joined(", ", usual)))
        notes.append(
            phrase("tables.based_on", errors=errors.text) if errors.holds_everywhere else sentence(errors.text)
        )
    if options.adjust:
        adjusted = all_of([bracketed[method] for method in dict.fromkeys(options.adjust)])
        notes.append(phrase("tables.adjusted", p_values=adjusted))
    if options.adjust and options.stars:
        notes.append(phrase("tables.stars_unadjusted"))
    return notes


def _has_dropped_terms(panel: TablePanel) -> bool:
    shown = {term.identity for term in panel.terms}
    return any(
        row.estimate is None and term.identity in shown
        for column in panel.columns
        for term, row in zip(column.shown.terms, column.shown.coefficients)
    )


def method_notes(
    locations: Sequence[Location],
    panels: Sequence[TablePanel],
    model_rows: Iterable[ModelRow],
    options: RegressionOptions,
    labels: Labels,
) -> tuple[Text, ...]:
    if not options.method_note:
        return ()
    notes = [*_estimator_notes(locations, labels), *_uncertainty_notes(locations, options, labels)]
    repaired = _described(
        locations, lambda at: phrase("models.errors_repaired") if at.fit.errors.is_repaired else Text()
    )
    if repaired.text:
        notes.append(sentence(repaired.text))
    if any(map(_has_dropped_terms, panels)):
        notes.append(phrase("tables.dropped_terms"))
    keys = dict.fromkeys(note for row in model_rows for note in row.notes)
    if "tables.other_tests" in keys:
        keys.pop("tables.wald_tests", None)
    return (*notes, *map(phrase, keys))
