"""Fixed effects, trends, steps, splines, collinearity, and formulas that do not say what they seem to."""

from dataclasses import replace

import numpy as np
import pytest

from model_support import assert_as_in_r, dataset, fitted, prepared, refusal
from regpress.expressions.evaluate import evaluate
from regpress.expressions.groups import Groups
from regpress.expressions.parser import parse
from regpress.expressions.scope import Scope
from regpress.expressions.vector import number
from regpress.models.effect_predictions import average_variance, deviations
from regpress.models.formula.rewriting import stepwise
from regpress.models.numerics import effects_rank as ranks
from regpress.models.numerics.absorption import Absorber, Effect
from regpress.models.results.prediction import Predictor
from support import answers

R = answers("formulas")
TRENDS = 'formula: "y ~ x + z | firm[year] + year", weights: w'
MODELS = {
    "redundant": "formula: y ~ x + z | firm + region^year + kind",
    "redundant_robust": "formula: y ~ x + z | firm + region^year + kind + region, se: robust",
    "trends": TRENDS,
    "trends_hc3": f"{TRENDS}, se: HC3",
    "small_trends": 'formula: "y ~ x + z | firm + kind[q, w] + kind[q]", where: firm > 0',
    "trends_clustered": 'formula: "y ~ x + z | firm[q] + year", se: {cluster: firm}',
    "trends_cr2": 'formula: "y ~ x + z | firm[q] + year", se: {cluster: firm, type: CR2}',
    "trends_poisson": 'formula: "count ~ x + z | region[q]", family: poisson',
}


@pytest.mark.parametrize("name", MODELS)
def test_absorbed_effects_have_rs_numbers(name):
    assert_as_in_r(fitted(MODELS[name]), R[name])


def test_iterated_trends_have_rs_numbers(monkeypatch):
    monkeypatch.setattr("regpress.models.numerics.absorption._MAX_CELLS", 0)
    assert_as_in_r(fitted(TRENDS), R["trends"])


@pytest.mark.parametrize("seed", range(12))
def test_each_way_to_the_rank_gives_that_of_the_dummies(seed):
    random = np.random.default_rng(seed)
    groupings = [Groups.of_values(1.0 * random.integers(0, count, 40)) for count in (25, 20, 6)[: 2 + seed % 2]]
    absorber = Absorber([Effect(groups) for groups in groupings], None)
    expected = np.linalg.matrix_rank(np.hstack([np.eye(groups.count)[groups.codes] for groups in groupings]))
    assert ranks.effects_rank(absorber) == expected
    absorber.is_direct = False
    assert ranks.effects_rank(absorber) == expected


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("linear", "formula: y ~ x + z | region + kind, se: HC1"),
        ("poisson", "formula: count ~ x + z | region + kind, family: poisson, se: {cluster: firm}"),
        ("logit", "formula: event ~ x + z | region, family: logit"),
    ],
)
def test_an_average_prediction_has_the_error_that_dummies_give(name, keys):
    (data,) = prepared(keys).values()
    fit = fitted(keys)
    matrix = np.column_stack([np.ones(len(data.y)), data.values["z"].values, deviations(data, fit)])
    predictor = Predictor(fit)
    predicted = predictor.level(predictor.values, matrix, data.case_weights)
    jacobian = predicted.jacobian[0, 0]
    variances = [average_variance(data, fit, jacobian, predicted.by_offset)]
    if name == "linear":
        variances.append(jacobian @ fit.covariance_with_centre() @ jacobian)
    expected = R[f"average_{name}"]
    assert predicted.value.item() == pytest.approx(expected["estimate"])
    assert np.sqrt(variances) == pytest.approx(expected["std.error"], rel=1e-4)


@pytest.mark.parametrize("call", R["splines"])
def test_a_spline_is_rs_and_keeps_its_knots_on_new_data(call):
    scope = dataset().scope({}, memory={})
    expected = R["splines"][call]
    assert evaluate(parse(call), scope).values[:3] == pytest.approx(np.array(expected["first_rows"]), abs=1e-9)
    new = number([-9, 0.25, 40])
    beyond = evaluate(parse(call), Scope({"x": new, "count": new}, 3, memory=scope.memory))
    assert beyond.values == pytest.approx(np.array(expected["beyond"]), abs=1e-9)


def test_a_fit_remembers_its_knots():
    assert "knots of ns(x, 3)" in fitted('formula: "y ~ ns(x, 3)"').design.memory


@pytest.mark.parametrize(
    ("formula", "steps"),
    [
        ("y ~ x + sw(a, b + c)", ["y ~ x + a", "y ~ x + b + c"]),
        ("y ~ csw(a, b):x", ["y ~ a:x", "y ~ (a + b):x"]),
        ("y ~ 0 + x + sw0(a)", ["y ~ 0 + x", "y ~ 0 + x + a"]),
        ("y ~ csw0(a, b)", ["y ~ 1", "y ~ a", "y ~ a + b"]),
        ("y ~ sw(a, b) | sw0(f)", ["y ~ a", "y ~ b", "y ~ a | f", "y ~ b | f"]),
        ("y ~ x | csw0(f, g) | d ~ z", ["y ~ x | d ~ z", "y ~ x | f | d ~ z", "y ~ x | f + g | d ~ z"]),
        ("sw(y, v) ~ x", ["y ~ x", "v ~ x"]),
    ],
)
def test_steps_are_fixests(formula, steps):
    assert stepwise(formula) == steps


def test_steps_are_numbered_and_each_has_its_own_sample():
    fits = prepared('formula: ". ~ sw(z, x)", outcomes: [count, event]')
    assert {level: len(data.y) for level, data in fits.items()} == {
        "count, 1": 225,
        "count, 2": 216,
        "event, 1": 225,
        "event, 2": 216,
    }


@pytest.mark.parametrize("stored", [lambda x: x.round(8), lambda x: x.astype(np.float32).astype(float)])
@pytest.mark.parametrize("family", ["gaussian", "logit", "ordered_logit"])
def test_rounded_shares_that_sum_to_one_lose_the_last(stored, family):
    shares = stored(np.random.default_rng(1).dirichlet([5, 5, 5], dataset().rows))
    frame = replace(dataset(), columns={**dataset().columns, **dict(zip("abc", map(number, shares.T)))})
    fit = fitted(f"formula: event ~ a + b + c, family: {family}", frame)
    assert [row.term for row in fit.coefficients if row.estimate is None] == ["c"]


@pytest.mark.parametrize("terms", ["year + I(year^2) + I(year^3)", "poly(year, 3, raw = TRUE)"])
def test_raw_powers_are_kept_and_fit_as_orthogonal_ones(terms):
    fit = fitted(f'formula: "y ~ {terms}"')
    assert not np.isnan(fit.estimates).any()
    assert fit.statistics["sigma"] == pytest.approx(fitted('formula: "y ~ poly(year, 3)"').statistics["sigma"])


@pytest.mark.parametrize(
    ("formula", "code"),
    [
        ("y ~ x-z", "absent_term_removed"),
        ("y ~ -z + x", "absent_term_removed"),
        ("y ~ x * z - x:q", "absent_term_removed"),
        ("y ~ x - offset(z)", "absent_term_removed"),
        ("y ~ x | firm - year", "absent_term_removed"),
        ("y ~ 1 | x ~ q-z", "absent_term_removed"),
        ("y ~ . - yaer", "no_such_column"),
        ("y ~ z + x:z | x ~ q", "endogenous_control"),
        ("y ~ I(x^2) | x ~ q", "endogenous_control"),
        ("y ~ i(kind, x) | x ~ q", "endogenous_control"),
        ("y ~ z | x ~ q + offset(w)", "misplaced_special_term"),
        ("y ~ z | 0 ~ q", "nothing_instrumented"),
        ("y ~ z | firm | x - x ~ q", "nothing_instrumented"),
        ("y ~ z | x ~ q + .", "dot_among_instruments"),
        ("y ~ x:offset(w)", "special_term_in_interaction"),
        ("y ~ x | firm[kind]", "trend_not_numeric"),
        ("y ~ ns(I(count > 20), 4)", "too_few_values_for_spline"),
        ("y ~ sw()", "stepwise_arguments"),
        ("y ~ " + " + ".join(["sw0(x, z, q)"] * 5), "too_many_fits"),
    ],
)
def test_a_formula_that_would_mislead_is_refused(formula, code):
    assert refusal(f'formula: "{formula}"').code == code


@pytest.mark.parametrize(
    ("formula", "terms"),
    [
        ("y ~ x * z - x:z - 1", ["x", "z"]),
        ("y ~ x + offset(z) - offset(z)", ["(Intercept)", "x"]),
        ("y ~ lag(x) | x ~ q", ["(Intercept)", "x", "lag(x)"]),
        ("y ~ z | x + x:z ~ q + q:z", ["(Intercept)", "x", "x:z", "z"]),
    ],
)
def test_its_honest_relatives_are_fitted(formula, terms):
    fit = fitted(f'formula: "{formula}"')
    assert [term.name for term in fit.terms] == terms
    assert not fit.design.offsets


def test_ivregs_notation_gets_ours_in_a_warning():
    warnings = []
    fitted("formula: y ~ x + kind | treated + kind", warnings=warnings)
    assert "kind is on both sides" in warnings[-1].message
