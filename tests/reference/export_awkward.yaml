# Models that R's usual calls get wrong, or cannot fit. Every one must agree.
data:
  d:
    file: panel.csv
    panel: {unit: firm, time: year}
    steps:
      - mutate:
          people: round(3000 * w)
          income: round(50000 * exp(q / 2))
          output: 1e9 * exp(q / 2)
          twice: 2 * z
          answer: ifelse(event == 1, "yes", "no")
  firms:
    file: adoption.csv
    panel: {unit: firm, time: year}
    steps:
      - filter: "!is.na(cohort) | firm <= sort(unique(firm[is.na(cohort)]))[3]"
defaults:
  models: {data: d}
models:
  redundant_effects: {formula: y ~ x | firm + region^year, se: {cluster: firm}}
  trends: {formula: "y ~ x | firm[year] + year", se: robust}
  trends_hc2: {formula: "y ~ x | region[year]", se: HC2}
  weighted_cr2: {formula: y ~ x + kind | region, weights: w, se: {cluster: firm, type: CR2}}
  offset_cr2: {formula: y ~ x + offset(z + x), se: {cluster: firm, type: CR2}}
  offset_instruments: {formula: y ~ treated + offset(z) | x ~ q}
  tiny_variance: {formula: y ~ x + output | firm, se: robust}
  survey_effects: {formula: y ~ x | year, weights: w, where: z > 0, se: {cluster: firm, strata: region}}
  large_weights: {formula: event ~ x, family: logit, weights: people, se: robust}
  dropped_groups: {formula: event ~ x + factor(firm), family: logit, se: robust}
  trials: {formula: "cbind(count, 2 * event) ~ x | region", family: logit, se: HC3}
  dollars: {formula: kind ~ x + income + year + twice + z, family: multinomial}
  ordered_offset: {formula: "pmin(count, 2) ~ x + offset(q / 4)", family: ordered_probit, se: {newey_west: 1}}
  weighted_tobit: {formula: y ~ x, family: tobit, left: 0, right: 3, weights: w, se: robust}
  one_term: {formula: "Surv(count + 1, event) ~ x", family: cox, se: {cluster: firm}}
  collinear_median: {formula: y ~ x + z + twice, kind: quantile, tau: 0.43}
  panel_basis: {formula: "y ~ x + poly(w, 2) + year", kind: random_effects, where: x > -1, se: {cluster: region}}
  panel_output: {formula: y ~ x + output + year + offset(x), kind: random_effects, weights: w, se: {newey_west: 1}}
  mixed_dollars: {formula: answer ~ x + income + (1 | firm), family: logit}
  spline: {data: firms, formula: "treated ~ x + ns(v, 3)", family: logit}
  few_untreated: {data: firms, kind: did, formula: y ~ 1, cohort: cohort}
analyses:
  spline_points: {kind: predictions, model: spline, at: {x: [0, 1]}}
  resampled: {kind: bootstrap, model: offset_cr2, replications: 5}
  few_drawn: {kind: bootstrap, model: few_untreated, replications: 3}
  thresholds: {kind: estimates, models: [ordered_offset, weighted_tobit, weighted_cr2]}
