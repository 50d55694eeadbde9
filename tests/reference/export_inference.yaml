# Tests, contrasts and covariances that follow a model's design, for the exported script to repeat in R.
data:
  d:
    file: panel.csv
    panel: {unit: firm, time: year}
    steps:
      - mutate: {clock: 'as.POSIXct("2024-03-01 08:00") + minutes(round(5000 * w))', day: as.Date(clock)}
  pupils: {file: pupils.csv}
defaults:
  models: {data: d}
models:
  mixed: {data: pupils, formula: score ~ x * shift + (x | school)}
  cr2: {formula: y ~ x + z + kind, weights: w, se: {cluster: region, type: CR2}}
  repaired: {formula: y ~ x + z + q + w + kind, se: {cluster: [region, year]}}
  repaired_within: {extends: repaired, formula: y ~ x + z + q + w + kind | firm + year}
  repaired_logit: {extends: repaired, formula: event ~ x + z + q + w + kind, family: logit}
  pairs: {formula: y ~ x + z, weights: w, se: {cluster: region^year}}
  two_instrumented: {formula: y ~ treated | x + count ~ q + w + z, se: robust}
  log_instrumented: {formula: y ~ z | log(w) ~ q}
  logit: {formula: event ~ z + treated, family: logit}
  cox: {formula: "Surv(w, event) ~ z + treated", family: cox}
  curved: {formula: "y ~ x * kind + I(x^2) + ns(z, 3) + poly(q, 2):treated", se: HC1}
  timed: {formula: y ~ clock * treated}
  timed_within: {formula: y ~ x + lag(clock) | firm}
  timed_trends: {formula: "y ~ x | region[clock]"}
  timed_powers: {formula: "y ~ poly(clock, 2, raw = TRUE)"}
  dated: {formula: y ~ x + day, kind: random_effects}
  later: {formula: y ~ x + offset(z / 2), where: year > 2002 | z > 1, se: {newey_west: 1}}
  narrower: {extends: later, where: . & x > 0 | x < -1}
analyses:
  instrumented_log: {kind: slopes, model: log_instrumented}
  mixed_joint: {kind: test, model: mixed, terms: x}
  mixed_single: {kind: test, model: mixed, hypotheses: x + x:shiftpm = 0.5}
  mixed_ratio: {kind: delta_method, model: mixed, of: {sum: x + x:shiftpm, ratio: x / shiftpm}}
  mixed_points: {kind: predictions, model: mixed, at: {x: [2, 0], shift: [pm, am]}}
  mixed_slopes: {kind: slopes, model: mixed, at: {x: [2, 0]}}
  mixed_averages: {kind: slopes, model: mixed, over: shift, of: x, average: true}
  cr2_joint: {kind: test, model: cr2, terms: [kind, z]}
  cr2_sum: {kind: delta_method, models: [cr2, pairs], of: {sum: x + z}}
  cr2_points: {kind: predictions, model: cr2, at: {x: [0, 1]}}
  repaired_joint: {kind: test, models: [repaired, repaired_within], terms: [x, z]}
  ratios: {kind: delta_method, model: logit, of: {untested: exp(z), ratio: exp(z), sum: z + treated}, against: [0, 1, 0.2]}
  chances: {kind: predictions, model: logit, at: {z: [0, 1]}}
  log_odds: {kind: predictions, model: logit, at: {z: [0, 1]}, scale: link}
  risks: {kind: predictions, model: cox, at: {z: 1}}
  powers: {kind: test, model: curved, terms: x}
  spline: {kind: test, model: curved, terms: z}
  interacted_basis: {kind: test, model: curved, terms: [q, kind]}
  form: {kind: diagnostics, models: [curved, pairs, repaired, narrower], tests: robust_reset}
  times: {kind: predictions, model: timed, at: {clock: ["2024-03-05", "2024-03-06 18:30"]}}
  range_of_times: {kind: predictions, model: timed, over: clock, points: 2}
tables:
  strength: {models: two_instrumented}
  asked_strength: {models: two_instrumented, statistics: [first_stage_f, cragg_donald, kleibergen_paap]}
figures:
  without_band: {kind: curve, data: cr2_points}
