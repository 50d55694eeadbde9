"""Nothing given is ignored: each key of each kind, set in turn, changes what is built or is refused.

The keys come from the kinds' classes, so a new key fails here until `VALUES` has a value for it.
"""

import json
import os
import random
import typing
from functools import cache

import pytest

from regpress import analyses, figures, tables
from regpress.figures.layers import LAYERS
from regpress.models.registry import ESTIMATORS
from regpress.models.schema import Model
from regpress.models.standard_errors import StandardErrors
from regpress.pipeline.plan.json_schema import classes_of
from support import REFERENCE, Project

PANEL = {"unit": "firm", "time": "year"}
SHARED = {
    "data": {
        "d": {"file": "panel.csv", "panel": PANEL, "steps": [{"mutate": {"big": "5000 * w", "lo": "z - 1"}}]},
        "other": {"from": "d", "steps": [{"filter": "year > 2002"}]},
        "years": {
            "from": "d",
            "steps": [{"summarize": {"z": "mean(z)", "q": "mean(q)", "big": "mean(big)"}, "by": ["year", "treated"]}],
        },
        "series": {"from": "years", "steps": [{"filter": "treated == 1"}, {"panel": {"time": "year"}}]},
        "adoption": {"file": str(REFERENCE / "adoption.csv"), "panel": PANEL},
        "threshold": {"file": str(REFERENCE / "threshold.csv")},
        "drawn": {"seed": 1, "let": {"n": 20}, "simulate": {"z": "rnorm(n)", "y": "z + rnorm(n)"}},
    },
    "models": {
        "m": {"data": "d", "formula": "y ~ z + kind + I(z^2) + I(1 / big)"},
        "m2": {"data": "d", "formula": "y ~ z"},
        "absorbed": {"data": "d", "formula": "q ~ x + z | firm", "where": "year > 2001"},
        "several": {"data": "d", "formula": ". ~ z + kind", "outcomes": ["q", "w"]},
        "logit": {"data": "d", "formula": "event ~ z + kind", "family": "logit"},
        "crossed": {"data": "d", "formula": "event ~ x * q * z + kind + treated", "family": "logit"},
        "trend": {"data": "series", "formula": "z ~ year"},
        "drawn": {"data": "drawn", "formula": "y ~ z"},
        "two_way": {"data": "adoption", "formula": "y ~ I(year >= coalesce(cohort, 9999)) | firm + year"},
        "rd": {"data": "threshold", "formula": "y ~ score", "kind": "rd", "cutoff": 50, "bandwidth": 20},
    },
    "analyses": {
        "profile": {"kind": "predictions", "model": "m2", "over": "z", "points": 5},
        "slopes": {"kind": "slopes", "model": "logit"},
        "ahead": {"kind": "forecast", "model": "trend", "over": "year", "horizon": 2},
    },
    "figures": {"part": {"kind": "histogram", "data": "d", "x": "z", "formats": "svg"}},
}
XY = {"data": "d", "x": "z", "y": "q"}
# For each section, definitions that build. Each key that one lacks is added to it.
BASES = {
    "models": [
        {"formula": "y ~ z"},
        {"formula": "y ~ z | x ~ q"},
        {"formula": "event ~ z", "family": "logit"},
        {"formula": "w ~ z", "family": "tobit"},
        {"formula": "y ~ z + (1 | firm)"},
        {"formula": "y ~ z", "kind": "quantile"},
        {"formula": "y ~ z", "kind": "gee", "se": {"cluster": "firm"}},
        {"formula": "y ~ z", "kind": "random_effects"},
        {"formula": "Surv(w, event) ~ z", "family": "cox"},
        {"data": "adoption", "formula": "y ~ sunab(cohort, year) | firm + year"},
        {"data": "adoption", "formula": "y ~ 1", "kind": "did", "cohort": "cohort"},
        {"data": "threshold", "formula": "y ~ score", "kind": "rd", "cutoff": 50},
        {"results": "tidy.csv"},
    ],
    "se": [
        {},
        {"cluster": "firm"},
        {"cluster": "firm", "bootstrap": "wild"},
        {"permute": "treated"},
        {"newey_west": 1},
    ],
    "analyses": [
        {"kind": "predictions", "model": "m2", "at": {"z": 1}},
        {"kind": "predictions", "model": "logit", "over": "z", "intervals": "simulation"},
        {"kind": "predictions", "model": "logit", "over": "kind"},
        {"kind": "predictions", "model": "logit", "at": {"z": 1}, "relative_to": {"z": 0}},
        {"kind": "slopes", "model": "logit"},
        {"kind": "marginal_means", "model": "crossed", "of": "kind"},
        {"kind": "johnson_neyman", "model": "crossed", "of": "x", "moderator": "q"},
        {"kind": "forecast", "model": "trend", "over": "year", "horizon": 2},
        {"kind": "fitted", "model": "m"},
        {"kind": "test", "model": "m", "terms": "kind"},
        {"kind": "test", "model": "m", "hypotheses": "kindlow = 1"},
        {"kind": "delta_method", "model": "m", "of": {"twice": "2 * z"}},
        {"kind": "anova", "model": "m"},
        {"kind": "diagnostics", "model": "m", "tests": "breusch_godfrey"},
        {"kind": "diagnostics", "model": "m", "tests": "reset"},
        {"kind": "comparison", "data": "d", "of": "z", "by": "event"},
        {"kind": "comparison", "data": "years", "of": "z", "by": "treated"},
        {"kind": "cronbach_alpha", "data": "d", "items": ["z", "x", "y"]},
        {"kind": "cronbach_alpha", "data": "d", "items": ["z", "x", "y"], "reverse": "z"},
        {"kind": "omitted_variable_bias", "long": "m", "short": "m2", "of": "z"},
        {"kind": "bacon", "model": "two_way"},
        {"kind": "rd_density", "model": "rd"},
        {"kind": "survival", "data": "d", "time": "w"},
        {"kind": "survival", "data": "d", "time": "w", "weights": "big"},
        {"kind": "subgroups", "model": "m2", "of": "z", "by": "kind"},
        {"kind": "estimates", "model": "m"},
        {"kind": "compute", "data": "d", "columns": {"b": "coef(m) * mean(z)"}},
        {"kind": "bootstrap", "model": "m2", "replications": 5},
        {"kind": "monte_carlo", "model": "drawn", "term": "z", "replications": 5},
    ],
    "tables": [
        {"models": ["m", "absorbed"]},
        {"models": {"A": "m"}, "stars": [], "method_note": False},
        {"models": {"A": "several"}, "rows": "outcomes", "adjust": "romano_wolf"},
        {"models": ["slopes"]},
        {"stack": {"First": ["m"], "Second": ["absorbed"]}},
        {"kind": "summary", "data": "d"},
        {"kind": "summary", "data": "years", "by": "treated"},
        {"kind": "summary", "model": "m"},
        {"kind": "summary", "data": "d", "by": "treated", "columns": "x", "compare": "p_value"},
        {"kind": "correlation", "data": "d"},
        {"kind": "correlation", "data": "d", "cells": "{conf_low}"},
        {"kind": "covariance", "data": "d"},
        {"kind": "balance", "data": "years", "by": "treated"},
        {"kind": "crosstab", "data": "d", "rows": "kind"},
        {"kind": "data", "data": "series"},
        {"kind": "sample", "models": ["m"]},
        {"kind": "pivot", "data": "series", "rows": "year", "cells": "{z}"},
    ],
    "figures": [
        {"layers": [{"geom": "box"}], "data": "d", "x": "z"},
        {"layers": [{"geom": "box"}], "data": "d", "y": "q"},
        {"kind": "scatter", **XY},
        {"kind": "scatter", **XY, "smooth": "loess", "color": "kind", "facet": "region"},
        {"kind": "line", "data": "years", "x": "year", "y": "z"},
        {"kind": "line", "data": "years", "x": "year", "y": "z", "band": ["q", "z"]},
        {"kind": "bar", "data": "d", "x": "kind"},
        {"kind": "bar", "data": "years", "x": "year", "y": "z", "color": "treated"},
        {"kind": "histogram", "data": "d", "x": "z"},
        {"kind": "coefficients", "model": "m"},
        {"kind": "coefficients", "model": "slopes"},
        {"kind": "curve", "data": "profile"},
        {"kind": "curve", "data": "ahead"},
        {"kind": "survival", "data": "d", "time": "w", "event": "event"},
        {"kind": "forest", "model": "logit"},
        {"kind": "forest", "data": "slopes"},
        {"kind": "flow", "data": "other"},
        {"kind": "flow", "data": "other", "by": "kind"},
        {"kind": "survival", "data": "d", "time": "w", "event": "firm %% 3"},
        {"kind": "rd", "model": "rd"},
        {"kind": "residuals", "model": "m2", "panels": "fitted"},
        {"kind": "projection"},
        {"kind": "grid", "figures": ["part", "part"]},
    ],
    "layers": [
        *({"geom": geom} for geom in ("point", "line", "step", "smooth", "binned", "histogram", "density")),
        {"geom": "abline", "slope": "mean(z)"},
        {"geom": "abline", "intercept": "mean(z)"},
        {"geom": "smooth", "method": "lm"},
        {"geom": "text", "label": "q", "steps": {"head": 3}},
        {"geom": "errorbar", "y": "q", "ymin": "lo", "ymax": "z"},
        {"geom": "ribbon", "ymin": "lo", "ymax": "z"},
        {"geom": "segment", "yend": "lo"},
        {"geom": "bar", "data": "years", "x": "year", "color": "treated"},
        {"geom": "box"},
        *({"geom": geom} for geom in ("jitter", "violin")),
        {"geom": "area", "data": "years", "x": "year", "color": "treated"},
        {"geom": "tile", "data": "years", "x": "year", "y": "treated"},
        {"geom": "rect", "xmin": "z", "xmax": "q"},
        {"geom": "function", "y": "mean(z) * x"},
        {"geom": "hline", "at": "mean(z)"},
        {"geom": "vline", "at": "mean(z)"},
    ],
}
# Keys that make another definition of it, and so are varied by `BASES`; and the one whose effect is on a failure.
NOT_VARIED = {"kind", "geom", "family", "formula", "results", "extends", "model", "models", "stack", "optional"}
# What to set each key to, unless it is true or false or has choices. A list has values to try in turn.
VALUES = {
    "against": 1, "alt": "Words", "at": {"z": 2}, "band": [["q", "z"]], "band_label": "Words", "bandwidth": 15,
    "bins": 7, "binwidth": 0.3, "block": 2, "blocks": "region", "bold": 0.5, "by": "treated", "caption": "Words",
    "cluster": "region", "cohort": "cohort", "color": "region", "column_digits": {"z": 5},
    "column_formats": {"z": "percent"}, "column_groups": [{"Words": "m"}, {"Words": "several"}],
    "columns": [["z", "q"], 2], "confidence": 0.8, "controls": "z", "covariates": "x", "cutoff": 40, "data": "other",
    "digits": 4, "dpi": 50, "draws": 199, "driscoll_kraay": 1, "event": "event", "extra_columns": {"Words": {"z": "a"}},
    "extra_rows": {"Words": "a"}, "facet": "region", "facet_columns": 1, "format": "percent", "from": 0,
    "fuzzy": "taken", "group": "treated", "height": 2, "history": 2, "hline": 0.5, "hypotheses": "z = 2",
    "indicate": {"Words": "z"}, "intercept": 0.5, "interval": [["q", "z"]], "label": ["Words", "term"],
    "labels": {"z": "Words"},
    "lags": 2, "layers": {"geom": "hline", "at": 0.5}, "left": 1, "legend_title": "Words", "let": {"unread": 1},
    "new_data": "other", "newey_west": 1, "notes": "Words.", "omit": "z", "order": 2, "outcomes": "count",
    "over": "z", "permute": "treated", "points": 7, "redraw": "d", "replications": 6, "right": 1.5,
    "of": ["z", {"twice": "2 * z"}], "relative_to": {"z": 0.5}, "type": 2,
    "row_groups": [{"Words": "z"}, {"Words": "q"}], "se": "HC0", "seed": 2, "shade": "x > 0", "significant": 5,
    "slope": 2, "span": 0.4, "split": "treated", "stars": 0.9, "statistics": [["aic"], ["sum"]],
    "steps": {"filter": "z > 0"}, "strata": "region", "subtitle": "Words", "symbols": [["a", "b", "c"]], "tau": 0.3,
    "start": "w / 2", "times": 1,
    "terms": "z", "tests": {"Words": "z"}, "title": "Words", "to": 1, "truth": [{"z": 1}], "vary": {"n": 30},
    "range": [[-50, 60]], "reverse": "z",
    "vline": 0.5, "weights": "w", "where": "firm > 2", "width": 4, "x": ["q", "kind"], "x_breaks": 0.5,
    "x_format": "percent", "x_label": "Words", "x_limits": [[0.1, 0.9]], "xend": "lo", "xmax": "z", "xmin": "lo",
    "y": ["z", "kind"], "y_breaks": 0.5, "y_format": "percent", "y_label": "Words", "y_limits": [[0.1, 0.9]],
    "yend": "lo", "ymax": "z", "ymin": "lo", "cells": "{n:1}", "footnotes": {"text": "Words.", "row": "z"},
    "font_size": 12,
    "alpha": 0.5, "colors": "red", "shape": "square", "size": 3,
    "causes": 1, "directions": [["Less", "More"]], "split_after": "d",
    "row_digits": {"z": 5}, "panels": "treated", "imputations": "region",
}  # fmt: skip
# No value above makes these work: each needs a second key, or is already in the definitions that take it.
ALWAYS_REFUSED = {
    ("analyses", "redraw"),
    ("analyses", "let"),
    ("tables", "data"),
    ("figures", "data"),
    ("models", "cohort"),
    ("models", "cutoff"),
    ("layers", "xmin"),
    ("layers", "xmax"),
}
# What these ask for may already be so, as when no number has thousands. Each must have an effect somewhere.
MAY_HOLD_ALREADY = {"style", "average", "scale", "fixed_effect_rows", "labels", "leading_zero", "numbered", "thousands"}
MAY_HOLD_ALREADY |= {"missing_rows"}
KINDS = {"analyses": analyses.KINDS, "tables": tables.KINDS, "figures": figures.KINDS, "layers": LAYERS}
DEFAULT_KIND = {"tables": "regression", "figures": "layers"}


def fields_of(section, base):
    if section == "models":
        classes = [Model, *classes_of(ESTIMATORS).values()]
    elif section == "se":
        classes = [StandardErrors]
    else:
        classes = [KINDS[section][base.get("kind") or base.get("geom") or DEFAULT_KIND[section]].load()]
    fields = {field.alias or name: field for kind in classes for name, field in kind.model_fields.items()}
    return {name: field for name, field in fields.items() if name not in base and name not in NOT_VARIED}


def choices_in(annotation):
    if annotation is bool:
        return [True, False]
    if typing.get_origin(annotation) is typing.Literal:
        return list(typing.get_args(annotation))
    return [choice for part in typing.get_args(annotation) for choice in choices_in(part)]


def values_for(name, field):
    """Two choices other than the default are tried, since one of them may be what the default works out to."""
    if choices := [choice for choice in choices_in(field.annotation) if choice != field.default]:
        return choices[-2:]
    return VALUES[name] if isinstance(VALUES[name], list) else [VALUES[name]]


def spec_with(section, definition):
    if section == "se":
        return spec_with("models", {"formula": "y ~ z + treated", "se": definition or "iid"})
    if section == "layers":
        axes = XY | {"x": "kind"} if definition["geom"] in ("box", "violin") else XY
        return spec_with("figures", {**axes, "layers": [{"geom": "point"}, definition]})
    if section == "models" and "results" not in definition:
        definition = {"data": "d"} | definition
    if section == "figures":
        definition = {"formats": ["svg", "png"] if "dpi" in definition else "svg"} | definition
    if section in ("tables", "figures"):
        document = {"document": {"formats": "tex" if section == "tables" else "html", "body": f"{section}.md"}}
        return SHARED | {section: SHARED.get(section, {}) | {"it": definition}} | document
    return SHARED | {section: SHARED[section] | {"it": definition}}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """Gives what a definition builds, or None if it is refused. One folder lets the builds share a cache."""
    project = Project(tmp_path_factory.mktemp("keys"))
    project.write("tidy.csv", "term,estimate,std_error\nz,2,1\n")
    project.write("tables.md", '{{ table("it") }}')
    project.write("figures.md", '{{ figure("it") }}')

    @cache
    def of_spec(spec):
        project.write("spec.yaml", spec)
        if project.attempt().status:
            return None
        return {name: data for name, data in project.snapshot().items() if "manifest" not in name}

    return lambda section, definition: of_spec(json.dumps(spec_with(section, definition)))


def sample_of(bases, section, name):
    """Drawing is slow, so outside `make keys` a key that many figures or layers share is tried on a third."""
    if section not in ("figures", "layers") or len(bases) < 10 or os.environ.get("EVERY_KEY"):
        return bases
    return random.Random(name).sample(bases, len(bases) // 3)


KEYS = sorted({(section, name) for section in BASES for base in BASES[section] for name in fields_of(section, base)})


@pytest.mark.parametrize("section", KINDS)
def test_every_kind_is_varied(section):
    kinds = {base.get("kind") or base.get("geom") or DEFAULT_KIND[section] for base in BASES[section]}
    assert kinds == set(KINDS[section])


@pytest.mark.parametrize(("section", "name"), KEYS)
def test_a_key_changes_the_output_or_is_refused(outputs, section, name):
    ignored = []
    has_effect = False
    bases = [base for base in BASES[section] if name in fields_of(section, base)]
    sample = sample_of(bases, section, name)
    for base in [*sample, *(base for base in bases if base not in sample)]:
        if has_effect and base not in sample:
            break
        before = outputs(section, base | {"dpi": 60} if name == "dpi" else base)
        assert before is not None, base
        after = [outputs(section, base | {name: value}) for value in values_for(name, fields_of(section, base)[name])]
        has_effect |= any(files not in (None, before) for files in after)
        if all(files == before for files in after):
            ignored.append(base)
    assert name in MAY_HOLD_ALREADY or not ignored, "\n".join(map(json.dumps, ignored))
    assert has_effect != ((section, name) in ALWAYS_REFUSED)
