"""The note that says how a regression table's numbers were computed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from regpress.analyses.derived import model_behind
from regpress.models.pooled import imputation_count
from regpress.models.results.factors import factor_label, factor_variables
from regpress.models.results.fit import Errors, Fit
from regpress.models.results.summary import confidence_levels
from regpress.models.results.terms import Labels
from regpress.tables.patterns import STARS, CellPatterns
from regpress.tables.regression.estimates import EstimateValues
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.regression.presets import UNCERTAINTY_NAMES
from regpress.tables.regression.sample_values import SAMPLE_VALUES
from regpress.tables.regression.shown_fits import Slot, TablePanel
from regpress.tables.wording import count_text, errors_text, in_quotes, sentence
from regpress.text.catalogue import all_of, phrase
from regpress.text.inline import Text, joined, on_one_line
from regpress.text.markup import plain

_BRACKETS = {"()": "tables.in_parentheses", "[]": "tables.in_brackets", "{}": "tables.in_braces"}
# A note refers to a row, a column or a panel by its position if its label is longer than this.
_MAX_QUOTED = 36


class Location(NamedTuple):
    """A fit, and what a note calls the part of the table and the column that it is in."""

    fit: Fit
    part: Text
    column: Text
    is_exponentiated: bool
    # The author's heading of its column and title of its panel, which may name its estimator already.
    headings: tuple[Text, ...] = ()
    # In a merged column: the fit that the column's name stands for, and what the note calls this fit's own terms.
    first_fit: Fit | None = None
    terms: tuple[Text, ...] = ()


def locations_in(panel: TablePanel, slot: Slot, part: Text, column_name: Text, labels: Labels) -> Iterator[Location]:
    """Yield the location of each of a slot's fits."""
    headings = (slot.heading or Text(), panel.title)
    for column in slot.columns:
        location = Location(column.fit, part, column_name, panel.exponentiates(column), headings)
        if column is not slot.models[0]:
            terms = (term for term in column.shown.terms if term.identity not in column.shared_terms)
            names = (
                factor_label(variables, labels) if (variables := factor_variables(term)) else labels.term(term)
                for term in terms
            )
            location = location._replace(
                first_fit=slot.models[0].fit, terms=tuple(dict.fromkeys(in_quotes(on_one_line(name)) for name in names))
            )
        yield location


def panel_names(titles: Sequence[Text]) -> list[Text]:
    """Return what a note calls each panel: the "Panel A" of "Panel A: Wages", or else its title or position."""
    starts = [re.match(r"(\w+ \w{1,3})[:.] ", title.source) for title in titles]
    return [Text(start[1]) if start else name for start, name in zip(starts, names_for_notes(titles, "tables.panel"))]


def names_for_notes(labels: Sequence[Text], key: str) -> list[Text]:
    """Return each label in quotes or, if it is long, blank or repeated, its position by the catalogue's `key`."""
    counts = Counter(labels)
    return [
        in_quotes(on_one_line(label))
        if counts[label] == 1 and 0 < len(plain(label)) <= _MAX_QUOTED
        else phrase(key, number=number)
        for number, label in enumerate(labels, start=1)
    ]


def _with_ranges(names: Iterable[Text]) -> Text:
    """Return columns as a sentence lists them. Three or more numbered in a row read as (2)–(6)."""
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
    """Return where these fits are: in whole columns, or else in whole parts or some columns of each."""
    columns = dict.fromkeys(holder.column for holder in holders)
    if len(holders) == sum(other.column in columns for other in everywhere):
        return _with_ranges(columns)
    texts = []
    for part in dict.fromkeys(holder.part for holder in holders):
        of_part = [holder.column for holder in holders if holder.part == part]
        if len(of_part) == sum(other.part == part for other in everywhere):
            texts.append(part)
        else:
            names = _with_ranges(dict.fromkeys(of_part))
            texts.append(phrase("tables.columns_of_panel", columns=names, panel=part) if part else names)
    return all_of(texts)


class Description(NamedTuple):
    text: Text
    holds_everywhere: bool


def _described(locations: Sequence[Location], describe: Callable[[Location], Text]) -> Description:
    """Return one description, or each with where it holds."""
    texts_by_location = {location: describe(location) for location in locations}
    of_first_fits = {(at.fit, at.part, at.column): text for at, text in texts_by_location.items()}
    holders: dict[Text, list[Location]] = {}
    for at, text in texts_by_location.items():
        # A merged fit that differs from the first of its column is known by its terms.
        differs = at.first_fit is not None and of_first_fits[at.first_fit, at.part, at.column] != text
        holders.setdefault(text, []).extend([at._replace(column=name) for name in at.terms] if differs else [at])
    everywhere = [at for where in holders.values() for at in where]
    if len(holders) == 1:
        return Description(next(iter(holders)), holds_everywhere=True)
    texts = [
        phrase("tables.in_columns", description=text, columns=_where(where, everywhere))
        for text, where in holders.items()
        if text
    ]
    return Description(joined("; ", texts), holds_everywhere=False)


def _is_in_heading(text: Text, location: Location) -> bool:
    """Return whether a fit's heading is these very words."""
    return plain(text).casefold() in (plain(heading).casefold() for heading in location.headings)


def _has_heading_in_it(text: Text, location: Location) -> bool:
    """Return whether these words hold a fit's heading, as "ordered logit" holds "Logit"."""
    words = f" {plain(text).casefold()} "
    return any(f" {plain(heading).casefold()} " in words for heading in location.headings if heading)


def _estimator_names(locations: Sequence[Location], name_of: Callable[[Location], Text]) -> Text:
    """Return which estimator is where, as far as the headings do not show that."""
    # Least squares goes without saying.
    unsaid = [at for at in locations if name_of(at) and not _is_in_heading(name_of(at), at)]
    if all(at.fit.estimator.is_least_squares for at in unsaid):
        return Text()
    if all((model_behind(at.fit) or at.fit).estimator.is_least_squares for at in unsaid):
        unsaid = [at for at in unsaid if not at.fit.estimator.is_least_squares]
    if all(_has_heading_in_it(name_of(at), at) for at in locations):
        return all_of(list(dict.fromkeys(map(name_of, locations))))
    return _described(locations, lambda at: name_of(at) if at in unsaid else Text()).text


def _estimator_notes(locations: Sequence[Location], labels: Labels) -> list[Text]:
    """Return the estimators' descriptions. What the fits of one estimator share is said once."""
    if len(locations) == 1:
        locations = [locations[0]._replace(headings=())]
    facts = {at.fit: at.fit.estimator.facts(at.fit, labels) for at in locations}
    by_estimator: dict[Text, list[Location]] = {}
    for at in locations:
        by_estimator.setdefault(facts[at.fit]["estimator"], []).append(at)
    names: dict[Fit, Text] = {}
    differences = []
    for alike in by_estimator.values():
        topics = dict.fromkeys(topic for at in alike for topic in facts[at.fit])
        differing = [topic for topic in topics if len({facts[at.fit].get(topic) for at in alike}) > 1]
        first = alike[0].fit
        shared = joined(", ", (text for topic, text in facts[first].items() if topic not in differing))
        names |= {at.fit: shared if differing else first.estimator.describe(first, labels) for at in alike}
        for topic in differing:
            texts = {at.fit: facts[at.fit].get(topic, Text()) for at in alike}
            differences.append(_described(locations, lambda at, texts=texts: texts.get(at.fit, Text())).text)  # type: ignore[misc]
    return [_estimator_names(locations, lambda at: names[at.fit]), *differences]


def _measure_notes(locations: Sequence[Location], estimates: EstimateValues) -> list[Text]:
    """Return which ratios the estimates are, and what the others beside them are, unless the headings say so."""
    if all(at.fit in estimates.named_by_heading for at in locations):
        return []
    ratios = _described(locations, lambda at: at.fit.estimator.ratios_name(at.fit) if at.is_exponentiated else Text())
    if not estimates.has_own_cells:
        return [ratios.text]

    def other_measure(at: Location) -> Text:
        measure = at.fit.estimator.measure(at.fit, is_exponentiated=False)
        if at.is_exponentiated or (not ratios.text and not at.fit.estimator.ratios_name(at.fit)):
            return Text()
        if measure != phrase("models.measure_estimate"):
            return measure
        return phrase("tables.not_exponentiated") if ratios.text else Text()

    measures = filter(None, dict.fromkeys(map(other_measure, locations)))
    return [
        ratios.text,
        *(_described(locations, partial(_if_equal, other_measure, measure)).text for measure in measures),
    ]


def _if_equal(describe: Callable[[Location], Text], wanted: Text, location: Location) -> Text:
    return wanted if describe(location) == wanted else Text()


def _weights_note(locations: Sequence[Location], labels: Labels) -> Text:
    def weights(at: Location) -> Text:
        text = phrase("tables.weighted", weights=labels.expression(at.fit.weights)) if at.fit.weights else Text()
        return Text() if _is_in_heading(text, at) else text

    return _described(locations, weights).text


def _pooling_note(location: Location) -> Text:
    count = imputation_count(model_behind(location.fit) or location.fit)
    return phrase("tables.pooled", count=count_text(count)) if count else Text()


def _errors(locations: Sequence[Location], labels: Labels) -> Description:
    """Describe the errors. Those that differ only in their numbers of clusters get one description, with a range."""

    def kind(location: Location) -> Text:
        errors = location.fit.errors
        return errors_text([replace(errors, clusters=dict.fromkeys(errors.clusters, 0))], labels)

    alike: dict[Text, list[Errors]] = {}
    for location in locations:
        alike.setdefault(kind(location), []).append(location.fit.errors)
    texts = {text: errors_text(errors, labels) for text, errors in alike.items()}
    return _described(locations, lambda at: Text() if at.fit.errors.kind == "none" else texts[kind(at)])


def _has_normal_tests(fit: Fit) -> bool:
    """Return whether a fit's tests are z tests. Outside results that give no df may still have had some."""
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


def _brackets(cells: CellPatterns, options: RegressionOptions) -> dict[str, str]:
    """Return the brackets, or "", around each kind of uncertainty that the cells show and no heading names."""
    kinds = {names[0]: kind for kind, names in UNCERTAINTY_NAMES.items()} | {
        method: method for method in options.adjust
    }
    brackets = {}
    for heading, lines in cells.columns:
        # A heading such as "SE" or "HR (95% CI)" names what is in its first line.
        for pattern in lines if heading is None else lines[1:]:
            for name in (field.name for field in pattern.fields if field.name in kinds):
                brackets[kinds[name]] = pattern.bracket_around(name) or ""
    return brackets


def _uncertainty_notes(
    locations: Sequence[Location], cells: CellPatterns, options: RegressionOptions, labels: Labels
) -> list[Text]:
    fits = [location.fit for location in locations]
    errors = _errors(locations, labels)
    brackets = _brackets(cells, options)

    def bracketed(kind: str) -> Text:
        name = _uncertainty_name(kind, fits, options)
        return phrase(_BRACKETS[brackets[kind]], what=name) if brackets.get(kind) else name

    usual = [kind for kind in brackets if kind not in options.adjust]
    if not errors.text:
        # Rows without standard errors may still bring intervals or p-values.
        given = [kind for kind in usual if kind in ("ci", "p")]
        return [sentence(joined(", ", map(bracketed, given)))] if given else []
    has_stars = bool(options.stars) and STARS in cells.names
    has_errors_alone = usual == ["se"] and brackets["se"] == "()"
    notes = []
    # Their description goes on to the tests, so "in parentheses" cannot follow it.
    have_own_tests = any(fit.errors.has_own_tests for fit in fits)
    have_own_wording = any(fit.errors.wording for fit in fits)
    if has_errors_alone and (have_own_wording or not errors.holds_everywhere):
        notes.append(phrase("tables.parentheses_hold", errors=errors.text))
    elif has_errors_alone and not have_own_tests:
        notes.append(sentence(phrase("tables.in_parentheses", what=errors.text)))
    elif has_stars or not set(cells.names) <= {"estimate", STARS, *SAMPLE_VALUES}:
        if usual:
            notes.append(sentence(joined(", ", map(bracketed, usual))))
        notes.append(
            phrase("tables.based_on", errors=errors.text) if errors.holds_everywhere else sentence(errors.text)
        )

    if adjusted := [bracketed(method) for method in dict.fromkeys(options.adjust) if method in cells.names]:
        notes.append(phrase("tables.adjusted", p_values=all_of(adjusted)))
    if adjusted and has_stars:
        notes.append(phrase("tables.stars_unadjusted"))
    return notes


def _merge_notes(panels: Sequence[TablePanel], locations: Sequence[Location], labels: Labels) -> list[Text]:
    """Return which columns hold several models, with the terms that those share and that are therefore not shown."""
    texts: dict[Fit, Text] = {}
    for slot in (slot for panel in panels for slot in panel.slots if len(slot.columns) > 1 and len(slot.models) > 1):
        shared = dict.fromkeys(
            labels.expression(piece.variable)
            for column in slot.models
            for parameter in column.shown.parameters
            if parameter.role == "coefficient" and parameter.term.identity in column.shared_terms
            for piece in parameter.term.pieces
        )
        text = (
            phrase("tables.separate_models_with", terms=all_of(list(shared)))
            if shared
            else phrase("tables.separate_models")
        )
        texts |= {column.fit: text for column in slot.columns}
    return [_described(locations, lambda at: texts.get(at.fit, Text())).text]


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
    note_keys: Iterable[str],
    estimates: EstimateValues,
    options: RegressionOptions,
    labels: Labels,
) -> tuple[Text, ...]:
    """Return the sentences on the estimators and their errors, and then those of these keys of the catalogue."""
    if not options.method_note:
        return ()
    descriptions = [
        *_estimator_notes(locations, labels),
        *_merge_notes(panels, locations, labels),
        *_measure_notes(locations, estimates),
        _weights_note(locations, labels),
        _described(locations, _pooling_note).text,
    ]
    notes = [
        *map(sentence, filter(None, descriptions)),
        *_uncertainty_notes(locations, estimates.cells, options, labels),
    ]
    repaired = _described(
        locations, lambda at: phrase("models.errors_repaired") if at.fit.errors.is_repaired else Text()
    )
    if repaired.text:
        notes.append(sentence(repaired.text))
    if any(map(_has_dropped_terms, panels)):
        notes.append(phrase("tables.dropped_terms"))
    keys = dict.fromkeys(note_keys)
    if "tables.other_tests" in keys:
        keys.pop("tables.wald_tests", None)
    return (*notes, *map(phrase, keys))
