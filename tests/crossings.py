"""The cases of tests/formats/test_crossings.py: awkward data, and the ways to ask for each entry of each registry."""

from dataclasses import dataclass, field

from regpress.analyses.diagnostics import TESTS
from regpress.models import registry

# Firms over years, with missing values, rare and unused levels, odd names, and units that are very large and small.
COLUMNS = {
    "firm": "rep(1:firms, each = 7)",
    "year": "rep(2001:2007, firms)",
    "region": "firm %% 4 + 1",
    "town": "ifelse(runif(n) < 0.02, NA, (firm * 7 + year) %% 23)",
    "firm name": 'paste("Firm", firm)',
    "ability": "rnorm(firms)[firm]",
    "q": "rnorm(n)",
    "q2": "rnorm(n)",
    "x": "0.6 * q + 0.4 * q2 + 0.3 * ability + rnorm(n, 0, 0.7)",
    "z": "rnorm(n)",
    "gappy": "ifelse(runif(n) < 0.08, NA, rnorm(n))",
    "income": "round(rlnorm(n, 11, 0.6))",
    "output": "rlnorm(n, 21, 0.5)",
    "tiny": "rnorm(n) / 10000000",
    "stock": "pmax(round(rnorm(n, 5, 3)), 0)",
    "twice": "2 * z",
    "hours worked": "runif(n, 10, 50)",
    "sector": 'sample(c("farm", "Mill", "école", "shop"), n, replace = TRUE, prob = c(0.4, 0.3, 0.26, 0.04))',
    "size": 'factor(sample(c("small", "mid", "big"), n, replace = TRUE), c("small", "mid", "big", "unused"))',
    "large": "runif(n) < 0.5",
    "half": 'ifelse(firm %% 2 == 0, "north", "South")',
    "treated": "as.numeric(firm %% 3 == 0)",
    "cohort": "c(2003, 2005, 2006, NA, NA)[firm %% 5 + 1]",
    "crowded": "ifelse(firm <= 3, 0, c(2003, 2005, 2006)[firm %% 3 + 1])",
    "adopted": "as.numeric(coalesce(year >= cohort, FALSE))",
    "w": "runif(n, 0.5, 3)",
    "people": "round(runif(n, 500, 9000))",
    "patchy": "ifelse(runif(n) < 0.03, NA, rpois(n, 2))",
    "exposure": "runif(n, 1, 2)",
    "index": "0.5 * x - 0.3 * z + 0.8 * ability",
    "y": "1 + index + 0.5 * adopted + rnorm(n) * (1 + 0.3 * abs(z))",
    "y2": "ifelse(runif(n) < 0.05, NA, index + rnorm(n))",
    "event": "as.numeric(index + rlogis(n) > 0.5)",
    "answer": 'ifelse(index + rlogis(n) > 0, "yes", "no")',
    "wins": "rbinom(n, 5, plogis(index))",
    "count": "rpois(n, exp(index - 0.3) * rexp(n)) * (firm %% 17 > 0)",
    "grade": 'cut(index + rlogis(n), c(-Inf, -1, 0.5, 2, Inf), labels = c("poor", "fair", "good", "best"))',
    "mode": 'ifelse(index + rlogis(n) > 0.7, "rail", ifelse(z + rlogis(n) > 0, "car", "bus"))',
    "time": "ceiling(20 * rexp(n) / exp(index / 2))",
    "clock": 'as.POSIXct("2024-03-01 08:00") + minutes(round(20000 * runif(n)))',
}


def first_parts(seed):
    """Return the parts that every crossing has.

    `whole` is a balanced panel, `gaps` lacks some of its rows, and `series` is one long series. `staged` has the fitted
    values of a first step, and `new` is a few rows to predict for.
    """
    panel = {"unit": "firm", "time": "year"}
    # Firm 5 is left with one row, and the rows are in no order of time.
    steps = [{"filter": "(firm * year) %% 13 != 1 & (firm != 5 | year == 2002)"}, {"arrange": ["sector", "q"]}]
    data = {
        "whole": {"seed": seed, "let": {"firms": 48, "n": "7 * firms"}, "simulate": COLUMNS, "panel": panel},
        "gaps": {"from": "whole", "steps": steps, "panel": panel},
        "series": {"from": "whole", "steps": [{"mutate": {"year": "row_number()"}}, {"panel": {"time": "year"}}]},
        "new": {"from": "whole", "steps": [{"filter": "firm %in% c(7, 8) & year < 2004 & stock > 0"}]},
    }
    return {
        "data": data,
        "models": {"step": {"data": "gaps", "formula": "event ~ q + z", "family": "logit"}},
        "analyses": {"staged": {"kind": "fitted", "model": "step"}},
        "tables": {},
    }


@dataclass
class Recipe:
    """A model, in the pieces that `awkward_model` can change."""

    outcome: str
    terms: list = field(default_factory=lambda: ["x", "z"])
    # What the estimator reads itself, such as strata(g).
    special: list = field(default_factory=list)
    effects: str = ""
    instruments: str = ""
    keys: dict = field(default_factory=dict)

    def model(self, without=None):
        terms = [term for term in self.terms + self.special if term != without]
        right = " | ".join(filter(None, [" + ".join(terms) or "1", self.effects, self.instruments]))
        return {"data": "gaps", "formula": f"{self.outcome} ~ {right}", **self.keys}


def _family(family, outcome, **pieces):
    return Recipe(outcome, keys={"family": family, **pieces.pop("keys", {})}, **pieces)


def _gee(family, outcome, correlation):
    return _family(family, outcome, keys={"kind": "gee", "correlation": correlation, "se": {"cluster": "firm"}})


def _did(**keys):
    return Recipe("y", terms=[], keys={"data": "whole", "kind": "did", "cohort": "cohort", **keys})


def _sunab(term, **keys):
    return Recipe("y", special=[term], effects="firm + year", keys={"data": "whole", **keys})


# For each estimator, the ways to ask for it.
ESTIMATORS = {
    "least_squares": [
        Recipe("y", keys={"data": "series"}),
        Recipe("y", terms=["adopted"], effects="firm + year", keys={"data": "whole"}),
        Recipe("y"),
        Recipe("y2"),
        Recipe(".", keys={"outcomes": ["y", "y2"]}),
        Recipe("y", terms=["x", "csw(z, q)"]),
        Recipe("y", keys={"data": "staged", "weights": "1 / fitted"}),
        Recipe("y", terms=["x", "z", "lag(y)", "lag(x, 2)"], keys={"data": "series"}),
    ],
    "sun_abraham": [
        _sunab("sunab(cohort, year)"),
        _sunab("sunab(crowded, year)", aggregate="overall"),
        _sunab("sunab(cohort, year, ref.p = c(-1, -2))", aggregate="cohort"),
    ],
    "callaway_santanna": [
        _did(),
        _did(cohort="crowded", aggregate="overall"),
        _did(cohort="crowded", comparison="not_yet", aggregate="cohort"),
    ],
    "discontinuity": [Recipe("y", terms=["x"], keys={"kind": "rd"})],
    "two_stage": [
        Recipe("y", terms=["z"], instruments="x ~ q + q2"),
        Recipe("y", terms=["z"], instruments="x + I(x^2) ~ q + q2 + I(q^2)"),
    ],
    "logit": [_family("logit", outcome) for outcome in ("event", "answer", "cbind(wins, stock)")],
    "probit": [_family("probit", outcome) for outcome in ("event", "I(wins / 5)")],
    "poisson": [_family("poisson", outcome) for outcome in ("count", "I(count / exposure)")],
    "ordered_logit": [_family("ordered_logit", outcome) for outcome in ("grade", "pmin(wins, 3)")],
    "ordered_probit": [_family("ordered_probit", "grade")],
    "multinomial": [_family("multinomial", outcome) for outcome in ("mode", "grade", "answer")],
    "negative_binomial": [_family("negative_binomial", "count")],
    "tobit": [_family("tobit", "pmax(y, 0)"), _family("tobit", "y", keys={"left": "-Inf", "right": 2})],
    "cox": [_family("cox", "Surv(time, event)", special=special) for special in ([], ["strata(region)"])],
    "conditional_logit": [
        _family("conditional_logit", "event", special=["strata(firm)"]),
        _family("conditional_logit", "answer", effects="firm"),
    ],
    "linear_mixed": [
        Recipe("y", special=["(1 | firm)"]),
        Recipe("y", special=["(1 | firm)", "(1 | year)"], keys={"reml": False}),
        Recipe("y", special=["(q | firm)"]),
    ],
    "mixed_logit": [
        _family("logit", outcome, special=["(1 | firm)"]) for outcome in ("answer", "cbind(wins, 5 - wins)")
    ],
    "mixed_poisson": [_family("poisson", "count", special=["(1 | firm)"])],
    "gee_linear": [_gee("gaussian", "y", correlation) for correlation in ("ar1", "exchangeable", "independence")],
    "gee_logit": [_gee("logit", outcome, "exchangeable") for outcome in ("answer", "cbind(wins, 5 - wins)")],
    "gee_probit": [_gee("probit", "event", "ar1")],
    "gee_poisson": [_gee("poisson", "count", "exchangeable")],
    "quantile": [Recipe("y", keys={"kind": "quantile", "tau": tau}) for tau in (0.4, [0.25, 0.7])],
    "random_effects": [Recipe(outcome, keys={"kind": "random_effects"}) for outcome in ("y", "`hours worked`")],
}

COVARIANCES = {
    **{kind: [kind] for kind in ("iid", "HC0", "HC1", "HC2", "HC3")},
    "cluster": [
        {"cluster": "firm"},
        {"cluster": "town"},
        {"cluster": "`firm name`"},
        {"cluster": "factor(firm)"},
        {"cluster": ["firm", "year"]},
        {"cluster": ["region", "year"]},
        {"cluster": "region^year"},
        {"cluster": "firm", "df": "residual"},
    ],
    "CR2": [{"cluster": "firm", "type": "CR2"}, {"cluster": "town", "type": "CR2"}],
    "wild": [{"cluster": "firm", "bootstrap": "wild", "draws": 99}],
    "permutation": [{"permute": "treated", "draws": 99}, {"permute": "treated", "cluster": "firm", "draws": 99}],
    "newey_west": [{"newey_west": 2}],
    "driscoll_kraay": [{"driscoll_kraay": 1}],
    "survey": [{"cluster": "firm", "strata": "region"}, {"strata": "half"}],
}

TERMS = [
    *("gappy", "sector", "size", "large", "income", "tiny", "twice", "`hours worked`", "log(stock)"),
    *("I(z^2)", "z:sector", "x:large", "poly(exposure, 2)", "ns(exposure, 3)", "scale(income)", "lag(q)"),
    *("factor(year)", "factor(firm %/% 2)", "factor(firm)", "i(region, ref = 2)", "cut(exposure, 3)", "year"),
    *("half", "output", "cut(q2, c(-9, -8, 0, 9))", "clock"),
]
EFFECTS = [
    "firm",
    "firm + year",
    "firm + region^year",
    "firm[year]",
    "firm[year] + year",
    "region + town",
    "firm + half",
    "`firm name`",
]
KEYS = {
    "weights": ["w", "people", "patchy", "1 / w", "`hours worked`"],
    "where": ["z > -1", "year > 2001 & gappy < 1.5", 'sector != "farm"', 'size != "small"'],
    "split": ["half", "large"],
    "confidence": [0.9],
}


def awkward_model(estimator, covariance, random):
    """Return a random model of this estimator and covariance, with some awkward terms and keys."""
    traits = registry.ESTIMATORS[estimator].load()
    plain = random.choice(ESTIMATORS[estimator])
    recipe = Recipe(**vars(plain) | {"terms": list(plain.terms), "keys": dict(plain.keys)})
    recipe.keys["se"] = random.choice(COVARIANCES[covariance])
    if estimator == "callaway_santanna":
        # It has so few units to a cohort that most other terms would tell them apart.
        recipe.terms += random.sample(
            ["x", "z", "gappy", "output", "large", "twice", "lag(q)"], random.choice([0, 1, 2])
        )
    elif estimator != "discontinuity":
        # glmer takes minutes over dozens of coefficients.
        terms = [term for term in TERMS if not (estimator.startswith("mixed") and "firm" in term)]
        recipe.terms += random.sample(terms, random.choice([0, 1, 1, 2, 3]))
        if len(recipe.terms) == 2 and random.random() < 0.3:
            del recipe.terms[1]
    if covariance == "permutation":
        recipe.terms.append("treated")
    if traits.takes_offsets and random.random() < 0.2:
        recipe.terms.append(random.choice(["offset(log(exposure))", "offset(q / 4 + z / 8)"]))
    if traits.takes_effects and not recipe.effects and not recipe.special and random.random() < 0.5:
        recipe.effects = random.choice(EFFECTS)
    for name, share in (("weights", 0.4 * traits.takes_weights), ("where", 0.25), ("split", 0.12), ("confidence", 0.1)):
        if random.random() < share:
            recipe.keys[name] = random.choice(KEYS[name])
    return recipe


# In these, MODEL is the model, SHORT is the same without z, and TERM and LAST are its first and last slopes.
ANALYSES = {
    "predictions": [
        {"at": {"x": 1}, "relative_to": {"x": 0}, "comparison": "difference"},
        {},
        {"at": {"x": [-1, 1]}},
        {"over": "x", "points": 3, "scale": "link"},
        {"at": {"x": [0, 1]}, "average": True},
        {"new_data": "new"},
        {"new_data": "new", "average": True},
        {"at": {"x": 1}, "intervals": "prediction"},
        {"at": {"x": 1}, "intervals": "simulation", "draws": 100, "seed": 2},
        {"over": "sector"},
    ],
    "slopes": [
        {},
        {"of": "x", "at": {"x": [-1, 1]}},
        {"of": "x", "scale": "link"},
        {"of": "x", "over": "z", "points": 2, "average": True},
        {"of": "x", "new_data": "new"},
        {"of": "x", "intervals": "simulation", "draws": 100, "seed": 2},
    ],
    "forecast": [
        {"over": "year", "horizon": 2, "at": {"x": [0, 1], "z": 0}},
        {"over": "year", "horizon": 3, "at": {"x": ["c(0, 1, 1)", "c(2, 0, 1)"], "z": "last(z)"}},
    ],
    "fitted": [{}],
    "test": [{"terms": "z"}, {"terms": ["x", "z"]}, {"hypotheses": ["`TERM` = 0.1", "`LAST` = 0"]}],
    "delta_method": [
        {"of": {"ratio": "exp(`TERM`)", "quotient": "`TERM` / `LAST` + `TERM`"}},
        {"of": {"ratio": "exp(`TERM`)"}, "against": 1},
    ],
    "marginal_means": [
        {"of": "x", "at": {"x": [0, 1, 2]}, "contrasts": "pairwise", "adjust": "holm", "scale": "response"},
        {"of": "x", "by": "z", "at": {"x": [0, 1], "z": [-1, 1]}, "adjust": "sidak"},
    ],
    "johnson_neyman": [{"of": "x", "moderator": "z", "at": {}}],
    "anova": [{}, {"type": 2}, {"type": 3}, {"model": None, "models": ["SHORT", "MODEL"]}],
    "diagnostics": [*({"tests": test} for test in TESTS), {"tests": ["reset", "breusch_godfrey", "vif"], "lags": 2}],
    "omitted_variable_bias": [{"model": None, "long": "MODEL", "short": "SHORT", "of": "x"}],
    "comparison": [
        {"model": None, "data": "gaps", **keys}
        for keys in (
            {"of": ["gappy", "sector", "large"], "by": "half", "confidence": 0.9},
            {"of": "y2", "by": "size", "equal_variances": True},
            {"of": "y2", "by": "size", "test": "kruskal"},
            {"of": "stock", "by": "large", "test": "wilcoxon"},
            {"of": ["sector", "answer"], "by": "half", "test": "fisher"},
            {"of": ["y", "y2"], "paired": True, "test": "wilcoxon"},
            {"of": ["y2", "answer"], "by": "year", "paired": "firm", "steps": [{"filter": "year > 2005"}]},
        )
    ],
    "cronbach_alpha": [
        {"model": None, "data": "gaps", "items": ["y", "y2", "x", "z"], "reverse": "z", **keys}
        for keys in ({"confidence": 0.9}, {"missing": "pairwise", "range": [-20, 30], "each_item": True})
    ],
    "bacon": [{}],
    "rd_density": [{}],
    "survival": [
        {"model": None, "data": "gaps", "time": "time", **keys}
        for keys in (
            {"event": "event", "by": ["half", "large"], "confidence": 0.9},
            {"event": "event", "by": "size", "weights": "patchy", "se": "iid"},
            {"event": "grade", "by": "treated", "weights": "w", "start": "stock / 2", "times": [0, 10, 5, 900]},
        )
    ],
    "subgroups": [{"of": "x", "by": ["half", "stock > 4"]}],
    "estimates": [{}, {"truth": {"TERM": 0.5}}, {"standardized": True}],
    "compute": [
        {"model": None, "let": {"two": 2}, "columns": columns}
        for columns in (
            {"b": "two * coef(MODEL)"},
            {"se": "sqrt(diag(vcov(MODEL)))"},
            {"n": "nobs(MODEL)"},
            {"mean": "fitted(MODEL)", "residual": "residuals(MODEL)"},
            {"h": "hatvalues(MODEL)"},
            {"sums": "colSums(model.matrix(MODEL))"},
        )
    ],
    "bootstrap": [
        {"replications": 4, "seed": 7},
        {"replications": 3, "cluster": "firm", "each_draw": True},
        {"replications": 4, "block": 2},
        {"replications": 3, "of": {"twice": "2 * `TERM`"}},
    ],
    "monte_carlo": [
        {"term": "TERM", "truth": 0.5, "replications": 2, "redraw": "whole"},
        {"term": "TERM", "replications": 2, "vary": {"firms": [50]}, "each_draw": True},
    ],
}

# SLOPES is an analysis of the model's average slopes.
SHAPES = [
    {"models": ["MODEL", "SHORT"]},
    {"models": "MODEL", "rows": "outcomes"},
    {"models": "MODEL", "rows": "terms", "exponentiate": True, "reference_levels": True},
    {"stack": {"Long": "MODEL", "Short": {"models": "SHORT", "exponentiate": True}}},
    {"models": ["MODEL", "SHORT"], "common_sample": True},
    {"models": "MODEL", "terms": "TERM", "style": "aer", "single_row": True},
    {"models": "MODEL", "omit": "TERM", "uncertainty": ["se", "ci"], "stars": [0.2, 0.1]},
    {"models": "MODEL", "indicate": {"Controls": "z"}, "tests": {"Joint": "x"}, "statistics": "nobs", "adjust": "holm"},
    {"models": "MODEL", "style": "stata", "stars": [0.5, 0.1], "symbols": ["+", "++"]},
    {"models": "MODEL", "style": "apsr", "row_groups": {"Main": "TERM"}},
    {"models": ["MODEL", "SHORT"], "rows": "models"},
    {"models": ["MODEL", None, "SHORT"], "exponentiate": ["MODEL"]},
    {"models": "MODEL", "style": "medical", "term_tests": True},
    {"models": "MODEL", "style": "apa", "cells": ["{estimate}{stars}", "{n}"]},
    {"models": "SLOPES"},
    {"models": "MODEL.first_stage"},
]
_COLUMNS = ["y", "income", "gappy", "sector", "large"]
TABLES = {
    "regression": SHAPES,
    "sample": [{"models": ["MODEL", "SHORT"]}],
    "summary": [
        {"model": "MODEL"},
        {"data": "gaps", "columns": _COLUMNS, "by": "size", "overall": True},
        {"data": "gaps", "columns": _COLUMNS, "statistics": ["missing", "distinct", "q25", "q75"]},
        {"data": "gaps", "columns": _COLUMNS, "weights": "patchy", "statistics": ["n", "mean", "sd", "sum"]},
    ],
    "correlation": [{"data": "gaps", "columns": _COLUMNS[:3], "method": method} for method in ("pearson", "spearman")],
    "covariance": [{"data": "gaps", "columns": _COLUMNS[:3]}],
    "balance": [
        {"data": "gaps", "columns": _COLUMNS, "by": "size", "joint_test": False, "se": se, **keys}
        for se in (choices[0] for choices in COVARIANCES.values())
        for keys in ({}, {"weights": "patchy", "controls": "z | region"})
    ]
    + [
        {
            "data": "gaps",
            "columns": _COLUMNS,
            "by": "half",
            "joint_test": False,
            "overall": True,
            "stars": 0.2,
            "show": ["means", "n"],
        }
    ],
    "crosstab": [
        {"data": "gaps", "rows": "sector", "by": "size", "percent": percent, "weights": weights}
        for percent, weights in (("column", None), ("row", "patchy"), ("total", "people"))
    ],
    "data": [{"data": "new", "columns": _COLUMNS, "steps": [{"arrange": "desc(sector)"}, {"head": 3}]}],
}

# `draws` and `seed` belong to `adjust: romano_wolf`. R's table does not have its p-values.
UNCROSSED_TABLE_KEYS = {"steps", "draws", "seed"}
