"""Mixed models against lme4 and lmerTest, and the ways in which they fail."""

import tracemalloc

import numpy as np
import pytest

from model_support import dataset, fitted, prepared, refusal
from regpress.data.frame import Frame
from regpress.document.equation import equation_of
from regpress.expressions.groups import Groups
from regpress.expressions.vector import number
from regpress.models.fitting import estimated
from regpress.models.numerics import deviance_search
from regpress.models.numerics.penalized import CrossProducts, Grouping, PenalizedSystem, RandomDesign
from regpress.models.results.terms import Labels
from regpress.text.inline import Text
from support import answers, read

MODELS = {
    "intercepts": "formula: score ~ x + shift + (1 | school)",
    "slopes": "formula: score ~ x + (x | school), weights: w",
    "uncorrelated": "formula: score ~ x + offset(w / 2) + (x || school), reml: false",
    "nested": "formula: score ~ x + (1 | school / class)",
    "crossed": "formula: score ~ x + (x + shift | school) + (1 | rater) + (1 | school:class), weights: w",
    "logit": "formula: passed ~ x + shift + (1 | school), family: logit",
    "shares": "formula: 'cbind(right, 6 - right) ~ x + (x | school)', family: logit",
    "poisson": "formula: absences ~ x + offset(log(w)) + (1 | school) + (1 | rater), family: poisson",
    "counted": "formula: passed ~ x + (1 | school), family: logit, weights: w, se: iid",
}


def pupils():
    return dataset("pupils.csv")


def frame_of(**columns):
    lines = [",".join(columns), *(",".join(map(str, row)) for row in zip(*columns.values()))]
    return read("\n".join(lines).encode())


def variances(fit):
    return {row.term: row.estimate for row in fit.coefficients if row.role == "variance"}


def warned(keys, frame):
    warnings = []
    fit = fitted(keys, frame, warnings)
    return fit, {warning.code: warning.message for warning in warnings if warning.code != "rows_dropped"}


@pytest.mark.parametrize("name", MODELS)
def test_it_equals_lme4(name):
    expected = answers("mixed")["mixed"][name]
    fit, warnings = warned(MODELS[name], pupils())
    rows = [row for row in fit.coefficients if row.role == "coefficient"]
    assert not warnings
    assert [row.term for row in rows] == expected["terms"]
    assert [row.estimate for row in rows] == pytest.approx(expected["estimate"], abs=2e-6)
    assert [row.std_error for row in rows] == pytest.approx(expected["std_error"], rel=1e-4)
    assert [row.df for row in rows if row.df] == pytest.approx(expected["df"], rel=1e-3)
    assert variances(fit) == pytest.approx(expected["variances"], abs=1e-5)
    assert {key: fit.statistics[key] for key in expected["fit"]} == pytest.approx(expected["fit"], abs=1e-5)


@pytest.mark.parametrize("name", ["uncorrelated", "poisson"])
def test_fitted_values_hold_their_groups_effects(name):
    estimate = estimated(prepared(MODELS[name], pupils())[""])
    assert estimate.fitted[:6] == pytest.approx(answers("mixed")["mixed"][name]["fitted"], abs=1e-5)


def test_the_units_and_origin_of_the_data_do_not_matter():
    plain = fitted("formula: score ~ x + (x | school)", pupils())
    year = "I(2000 + x / 100)"
    scaled, warnings = warned(f"formula: I(1e9 * score) ~ {year} + ({year} | school)", pupils())
    assert not warnings
    assert scaled.coefficients[1].estimate == pytest.approx(1e11 * plain.coefficients[1].estimate)
    assert scaled.coefficients[1].df == pytest.approx(plain.coefficients[1].df, rel=1e-3)


@pytest.mark.parametrize("spread", [1, 1e5])
def test_balanced_groups_give_the_analysis_of_variance_however_large_their_effects(spread):
    random = np.random.default_rng(1)
    y = spread * random.normal(size=(12, 1)) + random.normal(size=(12, 6))
    fit = fitted("formula: y ~ 1 + (1 | g)", frame_of(y=y.ravel(), g=np.repeat(range(12), 6)))
    within = y.var(axis=1, ddof=1).mean()
    between = y.mean(axis=1).var(ddof=1) - within / 6
    assert variances(fit) == pytest.approx({"Var: g (Intercept)": between, "Var: Residual": within}, rel=1e-5)
    assert fit.coefficients[0].df == pytest.approx(11, rel=1e-4)


@pytest.mark.parametrize("family", ["gaussian", "logit", "poisson"])
def test_a_variance_at_zero_is_named_and_gives_the_fit_without_it(family):
    alike = frame_of(y=[0, 1, 1, 0, 1] * 8, x=[1, 2, 3, 4, 6] * 8, g=np.repeat(range(8), 5))
    fit, warnings = warned(f"formula: y ~ x + (1 | g), family: {family}", alike)
    pooled = fitted(f"formula: y ~ x, family: {family}", alike)
    assert "between groups of g is estimated at zero" in warnings["zero_variance"]
    assert variances(fit)["Var: g (Intercept)"] == 0
    for row, other in zip(fit.coefficients, pooled.coefficients):
        assert (row.estimate, row.std_error) == pytest.approx((other.estimate, other.std_error), rel=1e-5)


def test_a_singular_fit_has_the_errors_of_glmer():
    fit, warnings = warned("formula: count ~ x + (1 | firm) + (0 + q | kind), family: poisson", dataset())
    assert "q between groups of kind" in warnings["zero_variance"]
    errors = [row.std_error for row in fit.coefficients[:2]]
    assert errors == pytest.approx(answers("mixed")["singular"]["std_error"], rel=1e-5)


def test_perfectly_correlated_effects_are_named():
    g = np.repeat(range(8), 4)
    x = np.tile([0, 1, 2, 3], 8)
    frame = frame_of(y=g * (1 + x) + np.tile([1, -1, -1, 1], 8), x=x, g=g)
    _, warnings = warned("formula: y ~ x + (x | g)", frame)
    assert "(Intercept) and x are perfectly correlated between groups of g" in warnings["singular_fit"]


def test_a_grouping_that_is_also_a_factor_is_named():
    _, warnings = warned("formula: score ~ factor(class) + (1 | class)", pupils())
    assert "unidentified_variance" in warnings


@pytest.mark.parametrize(
    ("keys", "code", "named"),
    [
        ("formula: score ~ x + (1 | school), where: school == 3", "one_group", "school"),
        ("formula: score ~ x + (1 | rater:x:score)", "too_many_random_effects", "rater:x:score"),
        ("formula: I(school / 7) ~ x + (1 | school)", "no_residual_variance", "school"),
        ("formula: I(2 * x) ~ x + (1 | school)", "no_residual_variance", "I(2 * x)"),
        ("formula: score ~ (1 | school) + (x | school)", "repeated_random_effect", "(Intercept)"),
        ("formula: score ~ (x + I(2 * x) | school)", "collinear_random_effect", "I(2 * x)"),
        ("formula: score ~ (factor(school) | rater)", "too_many_variances", "820"),
        ("formula: score ~ (1 | school + rater)", "not_a_grouping", "(1 | a) + (1 | b)"),
        ("formula: score ~ x + (0 | school)", "not_random_effects", "0 + x"),
        ("formula: score ~ 0 + (1 | school)", "nothing_to_estimate", "add a term"),
        ("formula: score ~ x + (1 | school) | rater", "unsupported_by_estimator", "mixed model"),
        ("formula: passed ~ x + (1 | school), family: probit", "random_effects_unsupported", "linear, logit"),
        ("formula: passed ~ x + (1 | school), family: logit, weights: w", "unclear_weights", "se: iid"),
        ("formula: I(x > 0) ~ x + (1 | school), family: logit", "separation", "x"),
        ("formula: I(school > 20) ~ x + (1 | school), family: logit", "unbounded_variance", "school"),
        ("formula: I(right / 6) ~ x + (1 | school), family: logit", "shares_without_trials", "cbind"),
        ("formula: I(right / 6) ~ x + (1 | school), family: poisson", "not_counts", "offset"),
    ],
)
def test_what_cannot_be_fitted_is_refused_by_name(keys, code, named):
    notice = refusal(keys, pupils())
    assert notice.code == code
    assert named in notice.message


@pytest.mark.parametrize("name", ["nested", "logit"])
def test_a_search_that_does_not_finish_gives_no_result(name, monkeypatch):
    monkeypatch.setattr(deviance_search, "MAX_STEPS", 0)
    notice = refusal(MODELS[name], pupils())
    assert notice.code == "no_convergence"
    assert "school" in notice.message


def test_a_search_leaves_a_saddle():
    minimum = deviance_search.minimum_of(lambda point: (point[0] ** 2 - 4) ** 2 + point[1] ** 2, np.zeros(2))
    assert np.abs(minimum.point) == pytest.approx([2, 0], abs=1e-5)


@pytest.mark.parametrize(("count", "is_nested"), [(5, False), (90, False), (90, True)])
def test_the_sparse_system_equals_the_dense_one(count, is_nested):
    random = np.random.default_rng(2)
    inner = random.permutation(1200) % 180
    outer = inner % count if is_nested else random.permutation(1200) % count
    groups = [Groups(inner, 180), Groups(outer, count)]
    design = RandomDesign([Grouping(grouping, random.normal(size=(1200, 2))) for grouping in groups])
    factors = [np.tril(random.normal(size=(2, 2))) for _ in groups]
    weights = random.uniform(1, 2, 1200)
    columns = design.predictor(factors, np.eye(design.matrix.shape[1]))
    dense = (columns.T * weights) @ columns + np.eye(columns.shape[1])
    system = PenalizedSystem(CrossProducts(design, weights), factors)
    side = random.normal(size=len(dense))
    assert design.fills_in != is_nested
    assert system.log_determinant == pytest.approx(np.linalg.slogdet(dense).logabsdet)
    assert system.solve(side) == pytest.approx(np.linalg.solve(dense, side))


def test_memory_grows_with_the_rows_and_not_with_the_groups():
    random = np.random.default_rng(3)
    rows = np.arange(12_000)
    y = random.normal(size=2000)[rows // 6] + random.normal(size=4000)[rows // 3] + random.normal(size=12_000)
    frame = frame_of(y=y, outer=rows // 6, inner=rows // 3)
    fitted(MODELS["nested"], pupils())
    tracemalloc.start()
    fitted("formula: y ~ 1 + (1 | outer / inner)", frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # One dense matrix of the outer groups alone would take 32 MB.
    assert peak < 1000 * len(rows)


def test_the_equation_and_the_variances_use_labels():
    fit = fitted(MODELS["slopes"], pupils())
    labels = Labels({"school": Text("School"), "x": Text("Age")})
    assert r"u_{0,\text{School}} + u_{1,\text{School}}\, \text{Age} + \varepsilon" in equation_of(fit, labels, False, 2)
    assert str(fit.estimator.parameter_label(fit, fit.parameters[3], labels)) == "Var: School Age"


def many_groups(second):
    generator = np.random.default_rng(1)
    a = np.arange(120_000) // 4 if second == "crossed" else np.arange(45_000) // 3
    b = generator.integers(25_000, size=len(a)) if second == "crossed" else a * 7 // 10
    y = generator.normal(size=30_000)[a] + generator.normal(size=25_000)[b] + generator.normal(size=len(a))
    return Frame({"a": number(a), "b": number(b), "y": number(y)})


def test_too_many_crossed_effects_are_refused_and_nested_ones_are_fitted():
    keys = "formula: y ~ 1 + (1 | a) + (1 | b)"
    assert refusal(keys, many_groups("crossed")).code == "too_many_crossed_effects"
    variances = fitted(keys, many_groups("nested")).estimates[1:]
    assert variances == pytest.approx([1, 1, 1], abs=0.15)
