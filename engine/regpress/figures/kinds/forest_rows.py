"""The rows of a forest plot: of the analysis `subgroups`, of any other estimates, or of models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from regpress.analyses.columns import INFERENCE
from regpress.analyses.inputs import Inputs
from regpress.analyses.subgroups import OVERALL, Subgroups, treatment_terms
from regpress.data.frame import Frame
from regpress.expressions.vector import factor, number
from regpress.figures.kinds.coefficient_rows import coefficient_rows
from regpress.figures.kinds.model_estimates import TermEstimate, term_labels
from regpress.models.results.fit import Fit, distinct_terms
from regpress.models.results.terms import Labels
from regpress.tables.descriptive.column_values import column_title, level_namer
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined, on_two_lines


class ForestEntry(NamedTuple):
    """One row of the plot, with its heading and its position among the estimates. A reference level has no position."""

    heading: Text
    label: Text
    position: int | None
    is_overall: bool = False


@dataclass(frozen=True, eq=False)
class ForestSource:
    frame: Frame
    entries: list[ForestEntry]
    labels: Labels
    # The fits on whose coefficients' scale the estimates are; none if that is unknown.
    fits: Sequence[Fit]
    confidences: Sequence[float]
    label_heading: Text = Text()
    # The patterns of the usual columns of counts, by their headings.
    counts: Mapping[Text, str] = field(default_factory=dict)


def _origin(name: str, inputs: Inputs) -> str:
    """Return the analysis or the first dataset from which this one is made."""
    dataset = inputs.dataset(name)
    return _origin(dataset.from_, inputs) if dataset and dataset.from_ else name


def _fits_behind(name: str, frame: Frame, inputs: Inputs) -> list[Fit]:
    """Return the fits whose coefficients or effects in subgroups the rows hold, or none if they hold other numbers."""
    original = inputs.frame(_origin(name, inputs))
    models = original.provenance.models
    shown = frame["model"].used_levels() if "model" in frame.columns else []
    names = [models[heading] for heading in shown if heading in models] or models.values()
    fits = [fit for model in names for fit in inputs.fits(model)]
    known = [row.estimate for fit in fits for row in fit.coefficients if row.role == "coefficient"]
    if original.provenance.analysis == "subgroups":
        known = original["estimate"].tolist()
    return fits if set(frame["estimate"].tolist()) <= {None, *known} else []


def _words(frame: Frame, name: str, labels: Labels) -> list[Text]:
    """Return what a reader sees for each value of a column."""
    name_of = level_namer(name, labels, frame.provenance)
    column = frame[name].as_labels()
    return [Text() if text is None else name_of(text) for text in column.texts()]


def _joined_words(frame: Frame, names: Sequence[str], labels: Labels) -> list[Text]:
    columns = [_words(frame, name, labels) for name in names]
    return [joined(", ", filter(None, (column[row] for column in columns))) for row in range(frame.rows)]


def _naming_columns(frame: Frame) -> list[str]:
    """Return the first columns of text, or of an analysis's settings, that together tell the rows apart."""
    settings = [*frame.provenance.varied, *(["time"] if frame.provenance.analysis == "survival" else [])]
    names = [name for name, column in frame.columns.items() if column.is_categorical or name in settings]
    chosen: list[str] = []
    count = 1
    for name in names:
        if (more := frame.groups([*chosen, name]).count) > count:
            chosen, count = [*chosen, name], more
    return chosen or [name for name in names if name != "model"][:1]


def _arm_names(name: str, fits: Sequence[Fit], inputs: Inputs, labels: Labels) -> tuple[Text, Text]:
    """Return the names of the treated and the control arm, which are their levels if all rows compare the same two."""
    names = [phrase("figures.treated"), phrase("figures.control")]
    analysis = inputs.definition(_origin(name, inputs))
    if fits and isinstance(analysis, Subgroups):
        piece, *others = dict.fromkeys(term.pieces[0] for fit in fits for term in treatment_terms(fit, analysis.of))
        column = analysis.of.tree.names()[0]
        levels = (piece.level or "1", fits[0].design.levels.get(piece.variable, ("0",))[0])
        for index, level in enumerate(levels):
            if not (others and index == 0):
                is_code = level in ("0", "1", "TRUE", "FALSE") and not labels.get(f"{column}.{level}")
                names[index] = names[index] if is_code else labels.level(column, level)
    return names[0], names[1]


def _count_columns(frame: Frame, arms: tuple[Text, Text]) -> dict[Text, str]:
    is_by_arm = {"n_treated", "n_control"} <= frame.columns.keys()
    columns = {}
    for arm, suffix in zip(arms, ("_treated", "_control")) if is_by_arm else [(Text(), "")]:
        has_events = f"events{suffix}" in frame.columns
        heading = phrase("figures.events_of_n" if has_events else "tables.column_count")
        if f"n{suffix}" in frame.columns:
            pattern = f"{{events{suffix}}}/" * has_events + f"{{n{suffix}}}"
            columns[on_two_lines(arm, heading) if arm else heading] = pattern
    return columns


def _subgroup_entries(frame: Frame, labels: Labels) -> list[ForestEntry]:
    varying = [name for name in ("contrast", "model") if name in frame.columns and frame.groups([name]).count > 1]
    entries = []
    described = zip(frame["subgroup"].texts(), frame["level"].texts(), _words(frame, "subgroup", labels))
    for position, (subgroup, level, heading) in enumerate(described):
        words = Text()
        if level is not None:
            is_answer = level in ("TRUE", "FALSE") and not labels.get(f"{subgroup}.{level}")
            words = phrase(f"figures.{level.lower()}") if is_answer else labels.level(str(subgroup), level)
        entries.append(ForestEntry(heading, words, position, subgroup == OVERALL))
    # Each model has its own tests of interaction, and so its own headings.
    models = _joined_words(frame, [name for name in varying if name == "model"], labels)
    contrasts = _joined_words(frame, [name for name in varying if name == "contrast"], labels)
    return [
        entry._replace(
            heading=joined(": ", filter(None, (model, entry.heading))),
            label=joined(", ", filter(None, (entry.label, contrast))),
        )
        for entry, model, contrast in zip(entries, models, contrasts)
    ]


def source_of_rows(
    name: str, frame: Frame, label: str | None, group: str | None, labels: Labels, inputs: Inputs
) -> ForestSource:
    """Return the source for the rows of the dataset or analysis `name`. `label` and `group` are the figure's keys."""
    fits = _fits_behind(name, frame, inputs)
    confidences = [frame.provenance.confidence] if frame.provenance.confidence else []
    is_of_subgroups = frame.provenance.analysis == "subgroups"
    counts = _count_columns(frame, _arm_names(name, fits, inputs, labels)) if is_of_subgroups else {}
    if is_of_subgroups and not (label or group) and {"subgroup", "level"} <= frame.columns.keys():
        heading = column_title("subgroup", labels, "subgroups")
        return ForestSource(frame, _subgroup_entries(frame, labels), labels, fits, confidences, heading, counts)
    groups = [frame.name_of(group)] if group else []
    names = [frame.name_of(label)] if label else [name for name in _naming_columns(frame) if name not in groups]
    if len(names) > 1 and not group:
        groups, names = names[:1], names[1:]
    # A fit's term knows its variable and level, which its name alone does not give.
    of_terms = {term.name: labels.term(term) for term in distinct_terms(fits)}
    labels = Labels({**labels.exact, **of_terms})
    headings, words = _joined_words(frame, groups, labels), _joined_words(frame, names, labels)
    entries = [ForestEntry(*pair, position) for position, pair in enumerate(zip(headings, words))]
    title = joined(", ", (column_title(name, labels, frame.provenance.analysis) for name in names if name != "term"))
    return ForestSource(frame, entries, labels, fits, confidences, title, counts)


def source_of_models(estimates: Sequence[TermEstimate], series: Mapping[Fit, Text], labels: Labels) -> ForestSource:
    """Return the source for models' terms. Of several series, each has a row under each term."""
    fits = list(series)
    words = term_labels(estimates, labels)
    is_several = len(set(series.values())) > 1
    models = [series[fit] if is_several else Text() for fit, _, _ in estimates]
    equations = [labels.level(fit.outcome, row.equation) if row.equation else Text() for fit, _, row in estimates]
    names = [joined(": ", filter(None, pair)) for pair in zip(models, equations)]
    if any(names):
        entries = [ForestEntry(*pair, position) for position, pair in enumerate(zip(words, names))]
    else:
        known = {term.identity: term for term in distinct_terms(fits)}
        terms = {label: known[estimate.term.identity] for label, estimate in zip(words, estimates)}
        entries = [
            ForestEntry(row.heading, row.words, words.index(row.label) if row.label in terms else None)
            for row in coefficient_rows(terms, fits, labels)[0]
            if not row.is_heading
        ] or [ForestEntry(Text(), label, position) for position, label in enumerate(words)]
    columns = {name: number([getattr(row, name) for _, _, row in estimates]) for name in INFERENCE}
    columns["term"] = factor(term.name for _, term, _ in estimates)
    columns["n"] = number([fit.statistics.get("nobs") for fit, _, _ in estimates])
    are_coefficients = all(row.role == "coefficient" for _, _, row in estimates)
    confidences = [fit.confidence for fit in fits]
    return ForestSource(Frame(columns), entries, labels, fits if are_coefficients else [], confidences)
