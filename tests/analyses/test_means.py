"""Marginal means, type II and III tests, Johnson-Neyman bounds, relative predictions and mediation, against R."""

import numpy as np
import pytest

from regpress.analyses.marginal.adjustment import adjusted
from support import PANEL, REFERENCE, answers, close_to

R = answers("means")
ANOVAS = "\n".join(f"  {name}: {{kind: anova, model: {name[:-2]}, type: {name[-1]}}}" for name in R["anovas"])
SPEC = f"""
data:
  d: {{file: panel.csv, steps: [mutate: {{v: y + 0.6 * x * z}}]}}
  pupils:
    file: {REFERENCE / "pupils.csv"}
    steps: [mutate: {{load: factor(w), v: score + 0.2 * x * absences}}]
  reweighted:
    from: scores
    steps: [mutate: {{weight: 'ifelse(treated == 1, 1 / fitted, 1 / (1 - fitted))'}}]
models:
  weighted: {{data: d, formula: y ~ kind * region + x + treated, weights: w}}
  clustered: {{extends: weighted, se: {{cluster: firm}}}}
  sloped: {{data: d, formula: y ~ kind * x + region + log(w)}}
  robust: {{extends: sloped, se: HC3}}
  nested: {{data: d, formula: 'y ~ kind / region + poly(z, 2) * kind'}}
  gapped: {{data: d, formula: y ~ kind * region, where: '!(kind == "low" & region == "east")'}}
  logit: {{data: d, formula: event ~ kind * treated + x, family: logit}}
  probit: {{extends: logit, family: probit}}
  counts: {{data: d, formula: count ~ kind * region + z + offset(log(w)), family: poisson}}
  robust_counts: {{extends: counts, se: HC0}}
  mixed: {{data: pupils, formula: score ~ load * shift + x * load + (1 | school)}}
  cox: {{data: d, formula: 'Surv(w, event) ~ ns(z, 3) + kind', family: cox}}
  hazards: {{data: d, formula: 'Surv(w, event) ~ kind * z', family: cox}}
  moderated: {{data: d, formula: v ~ x * z + kind, weights: w, se: HC1}}
  mixed_moderated: {{data: pupils, formula: v ~ x * absences + (x | school)}}
  a: {{data: d, formula: x ~ q, weights: w}}
  b: {{data: d, formula: y ~ q + x + I(z^2), weights: w}}
  b_clustered: {{extends: b, se: {{cluster: firm}}}}
  groups: {{data: d, formula: y ~ x, split: treated}}
  propensity: {{data: d, formula: treated ~ z, family: logit}}
  first: {{data: reweighted, formula: q ~ treated, weights: weight}}
  second: {{data: reweighted, formula: w ~ treated + q, weights: weight}}
  step_1: {{data: d, formula: y ~ x, weights: w}}
  step_2: {{extends: step_1, formula: . ~ . + z}}
analyses:
  cells: {{kind: marginal_means, model: weighted, of: [kind, treated], by: region}}
  tukey: {{kind: marginal_means, model: weighted, of: region, by: kind, contrasts: pairwise}}
  dunnett: {{kind: marginal_means, model: weighted, of: region, contrasts: first}}
  holm: {{kind: marginal_means, model: weighted, of: region, contrasts: pairwise, adjust: holm}}
  bonferroni: {{kind: marginal_means, model: weighted, of: region, adjust: bonferroni}}
  sidak:
    {{kind: marginal_means, model: sloped, of: kind, by: x, at: {{x: [-1, 2]}}, contrasts: pairwise, adjust: sidak}}
  covariates: {{kind: marginal_means, model: sloped, of: kind}}
  clustered: {{kind: marginal_means, model: clustered, of: kind, contrasts: pairwise}}
  empty_cell: {{kind: marginal_means, model: gapped, of: region}}
  empty_pairs: {{kind: marginal_means, model: gapped, of: region, contrasts: pairwise}}
  log_odds: {{kind: marginal_means, model: logit, of: kind}}
  probabilities: {{kind: marginal_means, model: logit, of: kind, scale: response}}
  odds_ratios: {{kind: marginal_means, model: logit, of: kind, scale: response, contrasts: pairwise}}
  probit_differences: {{kind: marginal_means, model: probit, of: kind, scale: response, contrasts: pairwise}}
  rates: {{kind: marginal_means, model: counts, of: kind, scale: response}}
  hazard_ratios: {{kind: marginal_means, model: cox, of: kind, scale: response, contrasts: pairwise}}
  mixed_means: {{kind: marginal_means, model: mixed, of: load}}
  mixed_pairs: {{kind: marginal_means, model: mixed, of: load, contrasts: pairwise}}
{ANOVAS}
  robust_bounds: {{kind: johnson_neyman, model: moderated, of: x, moderator: z}}
  mixed_bounds: {{kind: johnson_neyman, model: mixed_moderated, of: x, moderator: absences}}
  spline: {{kind: predictions, model: cox, at: {{z: [-1, 2]}}, relative_to: {{z: 0.5}}}}
  odds: {{kind: predictions, model: logit, at: {{x: [-1, 2]}}, relative_to: {{x: 0}}}}
  difference: {{kind: predictions, model: weighted, at: {{x: [-1, 2]}}, relative_to: {{x: 1}}}}
  risk_ratio: {{kind: predictions, model: logit, at: {{x: 1}}, average: true, relative_to: {{x: 0}}, comparison: ratio}}
  at_reference: {{kind: predictions, model: mixed, at: {{x: 1}}, relative_to: {{x: 1}}}}
  simulated: {{kind: predictions, model: cox, at: {{z: [-1, 2]}}, relative_to: {{z: 0.5}}, intervals: simulation}}
  mediation: &mediation
    kind: bootstrap
    models: [a, b]
    of: {{indirect: a.q * b.x, other: b.q + b.I(z^2)}}
    replications: 40
    seed: 4
  by_cluster: {{<<: *mediation, models: {{a: a, b: b_clustered}}}}
  between_groups: {{<<: *mediation, models: groups, of: {{gap: groups.1.x - groups.0.x}}}}
  scores: {{kind: fitted, model: propensity}}
  after_weighting: {{<<: *mediation, models: [first, second], of: {{indirect: first.treated * second.q}}}}
  standardized: {{kind: estimates, model: step_2, standardized: true}}
  change: {{kind: anova, models: [step_1, step_2]}}
tables:
  mediation: {{models: {{Outcome: b, Effects: mediation}}, digits: 3}}
  pairs: {{kind: data, data: odds_ratios}}
"""
# R finds Tukey's quantile to about 1e-6 and Dunnett's to 5e-4, and lmerTest takes its derivatives by differences.
TOLERANCES = {"dunnett": 1e-3, "mixed": 1e-3}


@pytest.mark.parametrize(("topic", "name"), [(topic, name) for topic in R for name in R[topic]])
def test_an_analysis_has_rs_numbers(built, topic, name):
    tolerance = TOLERANCES.get(name.partition("_")[0], 1e-5)
    for column, values in R[topic][name].items():
        ours = built.column(name, column)
        # An analysis of variance may end with the residuals' row.
        ours = ours[: len(values)] if topic == "anovas" else ours
        assert ours == [value and pytest.approx(value, rel=tolerance, abs=1e-8) for value in values], column


def test_a_contrast_names_the_later_level_first(built):
    assert built.column("tukey", "contrast")[:3] == ["north - east", "south - east", "south - north"]
    assert built.column("tukey", "kind")[5:7] == ["high", "low"]
    assert built.column("odds_ratios", "contrast") == ["low / high", "mid / high", "mid / low"]
    note = " ".join(built.lines("pairs"))
    assert "Estimates are odds ratios" in note and "Tukey’s method" in note


def test_an_empty_cell_is_blank_with_a_warning(built):
    assert built.column("empty_cell", "estimate")[0] is None
    assert "some rows are blank because they need" in built.warnings


def test_effect_sizes_do_not_depend_on_the_errors(built):
    assert built.column("robust_3", "partial_eta_squared") == close_to(
        R["anovas"]["sloped_3"]["partial_eta_squared"], 1e-6
    )


def test_the_reference_point_is_its_own_interval(built):
    columns = ("estimate", "conf_low", "conf_high", "p_value")
    assert [built.column("at_reference", column) for column in columns] == [[0], [0], [0], [None]]


def test_simulated_ratios_are_near_the_delta_methods(built):
    assert built.column("simulated", "conf_high") == close_to(R["relative"]["spline"]["conf_high"], 0.05)


def test_an_indirect_effect_stands_in_a_table(built):
    indirect = R["bootstraps"]["mediation"]
    assert any(line.startswith(f"indirect {indirect['estimate'][0]:.3f}") for line in built.lines("mediation"))
    assert "the models use different rows" in built.warnings


def test_the_slope_is_significant_where_the_bounds_say(project):
    project.build(
        PANEL,
        """
        models:
          m: {formula: y ~ x * z + q * kind * z | year}
        analyses:
          bounds: {kind: johnson_neyman, model: m, of: x, moderator: z}
          levels: {kind: johnson_neyman, model: m, of: kind, moderator: z, at: {q: [0, 1]}}
        """,
    )
    (low,), (high,) = (project.column("bounds", name) for name in ("bound_low", "bound_high"))
    assert project.column("bounds", "significant") == ["inside"]
    assert project.column("levels", "contrast") == ["low - high"] * 2 + ["mid - high"] * 2
    project.build(
        PANEL,
        "models: {m: {formula: y ~ x * z + q * kind * z | year}}",
        f"analyses: {{s: {{kind: slopes, model: m, of: x, at: {{z: [{low}, {high}, {(low + high) / 2}]}}}}}}",
    )
    *at_bounds, inside = project.column("s", "p_value")
    assert at_bounds == close_to([0.05, 0.05], 1e-6) and inside < 0.05


def test_tukeys_intervals_for_many_degrees_of_freedom_are_those_of_the_studentized_range():
    from scipy.stats import studentized_range

    df = np.geomspace(2, 500, 15)
    tests = dict.fromkeys(("estimate", "statistic", "conf_low", "conf_high"), np.zeros(15))
    tests |= dict.fromkeys(("std_error", "p_value"), np.ones(15))
    margins = adjusted("tukey", tests, df, 0.95)["conf_high"]
    assert studentized_range.cdf(np.sqrt(2) * margins, 6, df) == pytest.approx(0.95, abs=1e-7)


def test_a_cox_models_means_are_not_centred(project):
    project.build(
        PANEL,
        "models: {m: {formula: 'Surv(w, event) ~ kind + z', family: cox}}",
        "analyses: {a: {kind: marginal_means, model: m, of: kind, at: {z: 2}}}",
    )
    slope = project.model()["terms"]["z"]
    for column in ("estimate", "std_error"):
        assert project.column("a", column)[0] == pytest.approx(2 * slope[column])


def test_a_term_that_the_clusters_cannot_test_is_blank(project):
    project.build(
        PANEL,
        "models: {m: {formula: y ~ x + factor(year), se: {cluster: region}}}",
        "analyses: {a: {kind: anova, model: m, type: 2}}",
    )
    assert project.column("a", "p_value") == [pytest.approx(project.model()["terms"]["x"]["p_value"]), None]
    assert "factor(year) has no test" in project.warnings


def test_absorbed_effects_give_the_tests_and_contrasts_of_dummies(project):
    project.build(
        PANEL,
        """
        models:
          absorbed: {formula: y ~ kind * x | year, se: iid}
          dummies: {formula: y ~ kind * x + factor(year)}
        analyses:
          tests: {kind: anova, models: [absorbed, dummies], type: 3}
          pairs: {kind: marginal_means, models: [absorbed, dummies], of: kind, contrasts: pairwise, adjust: holm}
        """,
    )
    statistics = project.column("tests", "statistic")
    assert statistics[:3] == close_to([statistics[index] for index in (4, 5, 7)], 1e-7)
    assert project.column("pairs", "p_value")[:3] == close_to(project.column("pairs", "p_value")[3:], 1e-7)


@pytest.mark.parametrize(
    ("analysis", "message", "cured"),
    [
        ("marginal_means, model: m, of: x", "give its values", "marginal_means, model: m, of: x, at: {x: [1, 2]}"),
        ("marginal_means, model: m, of: kind, by: kind", "twice; keep one", "marginal_means, model: m, of: kind"),
        (
            "marginal_means, model: m, of: kind, contrasts: first, adjust: tukey",
            "is for `contrasts: pairwise`",
            "marginal_means, model: m, of: kind, contrasts: first, adjust: holm",
        ),
        (
            "marginal_means, model: levels, of: region",
            "use `kind: predictions`",
            "predictions, model: levels, over: region, average: true",
        ),
        ("anova, model: gapped, type: 3", "use `type: 2`", "anova, model: gapped, type: 2"),
        (
            "johnson_neyman, model: m, of: x, moderator: z",
            "not a straight line",
            "slopes, model: m, of: x, over: z",
        ),
        (
            "johnson_neyman, model: m, of: kind, moderator: x",
            "put kind * x in its formula",
            "johnson_neyman, model: other, of: kind, moderator: x",
        ),
        (
            "predictions, model: m, over: x, relative_to: {x: 0}, comparison: odds_ratio",
            "is for probabilities",
            "predictions, model: m, over: x, relative_to: {x: 0}",
        ),
        (
            "bootstrap, models: [m, other], of: {gap: x - other.x}, replications: 5",
            "m.x",
            "bootstrap, models: [m, other], of: {gap: m.x - other.x}, replications: 5",
        ),
    ],
)
def test_a_refusal_names_its_cure(project, analysis, message, cured):
    models = """
    models:
      m: {formula: y ~ kind + x * I(z^2)}
      other: {formula: y ~ kind * x}
      gapped: {formula: y ~ kind * region, where: '!(kind == "low" & region == "east")'}
      levels: {formula: kind ~ region, family: multinomial}
    """
    assert message in project.refuse(PANEL, models, f"analyses: {{a: {{kind: {analysis}}}}}")
    project.build(PANEL, models, f"analyses: {{a: {{kind: {cured}}}}}")
