# Each scheme of the bootstrap. The exported script must make the same draws.
data:
  d: {file: panel.csv, panel: {unit: firm, time: year}}
  pupils: {file: pupils.csv}
  weighted: {from: scores, steps: [mutate: {weight: "ifelse(event == 1, 1 / fitted, 1 / (1 - fitted))"}]}
  means: {from: residuals, steps: [{summarize: {residual: mean(residual), count: mean(count)}, by: firm}]}
defaults:
  models: {data: d}
models:
  mixed: {data: pupils, formula: score ~ x + (1 | school/class)}
  conditional: {formula: event ~ z + strata(firm), family: conditional_logit}
  panel: {formula: y ~ x + z, kind: random_effects}
  domain: {formula: y ~ x, weights: w, where: firm %% 3 != 0, se: {cluster: firm, strata: region}}
  whole_survey: {formula: z ~ q, se: {strata: region}}
  serial: {formula: y ~ x + lag(z), se: {driscoll_kraay: 1}}
  pairs: {formula: y ~ x, se: {cluster: region^year}}
  score: {formula: event ~ z + q, family: logit}
  effect: {data: weighted, formula: y ~ event, weights: weight}
  survey_effect: {extends: effect, se: {cluster: firm, strata: region}}
  lagged_effect: {extends: effect, formula: y ~ event + lag(z)}
  first: {formula: q ~ z}
  second: {data: means, formula: count ~ residual}
analyses:
  scores: {kind: fitted, model: score}
  residuals: {kind: fitted, model: first}
  by_group: {kind: bootstrap, models: [mixed, panel, pairs], replications: 4, each_draw: true}
  by_stratum: {kind: bootstrap, model: conditional, replications: 5}
  of_surveys: {kind: bootstrap, models: [domain, whole_survey], replications: 5, seed: 3}
  in_blocks: {kind: bootstrap, model: serial, replications: 5, block: 2}
  of_estimated_weights: {kind: bootstrap, model: effect, replications: 5}
  of_means: {kind: bootstrap, model: second, replications: 5, cluster: firm}
  of_survey_steps: {kind: bootstrap, model: survey_effect, replications: 5}
  of_lagged_steps: {kind: bootstrap, model: lagged_effect, replications: 5}
