# Marginal means and tests of types II and III, for the exported script to repeat in R.
data:
  d: {file: panel.csv}
  pupils: {file: pupils.csv, steps: [mutate: {load: factor(w)}]}
models:
  weighted: {data: d, formula: y ~ kind * region + x * treated, weights: w, confidence: 0.9}
  robust: {extends: weighted, se: HC3}
  clustered: {data: d, formula: y ~ kind * x, se: {cluster: firm}}
  groups: {data: d, formula: y ~ kind * log(w), split: treated}
  logit: {data: d, formula: event ~ kind * treated + x, family: logit}
  probit: {extends: logit, family: probit, se: HC0}
  mixed: {data: pupils, formula: score ~ load * shift + x + (1 | school)}
analyses:
  cells: {kind: marginal_means, models: [weighted, robust], of: [kind, treated], by: region}
  pairs: {kind: marginal_means, models: [robust, clustered, groups], of: kind, contrasts: pairwise}
  controls: {kind: marginal_means, model: weighted, of: region, by: [kind, x], at: {x: [0, 1]}, contrasts: first}
  probabilities: {kind: marginal_means, model: logit, of: kind, scale: response}
  odds_ratios: {kind: marginal_means, model: logit, of: kind, scale: response, contrasts: pairwise, adjust: holm}
  differences: {kind: marginal_means, model: probit, of: kind, scale: response, contrasts: first}
  mixed_pairs: {kind: marginal_means, model: mixed, of: load, contrasts: pairwise}
  second: {kind: anova, models: [weighted, robust, clustered, logit, probit, mixed], type: 2}
  third: {kind: anova, models: [weighted, robust, clustered, groups, logit, probit, mixed], type: 3}
