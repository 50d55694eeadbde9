# Survival curves, proportional hazards, subgroups and GEE, for the exported script to repeat in R.
data:
  d: {file: patients.csv}
  firms: {file: panel.csv, panel: {unit: firm, time: year}}
models:
  cox: {data: d, formula: 'Surv(time, died) ~ dose + ns(age, 2) + strata(stage)', family: cox}
  risk: {data: d, formula: died ~ female + age, kind: gee, family: poisson, correlation: exchangeable, se: {cluster: clinic}}
  serial: {data: firms, formula: y ~ x + kind, kind: gee, correlation: ar1, se: {cluster: firm}}
analyses:
  medians: {kind: survival, data: d, time: time, event: died, by: stage}
  weighted: {kind: survival, data: d, time: time, start: entry, event: died == 1, by: arm, weights: w}
  at: {kind: survival, data: d, time: time, event: died, times: [20, 0, 100], weights: cases, se: iid}
  incidence: {kind: survival, data: d, time: time, event: cause, by: female, times: [0, 20, 100]}
  causes: {kind: survival, data: d, time: time, event: cause, by: arm, steps: {filter: age > 50}}
  hazards: {kind: diagnostics, model: cox, tests: proportional_hazards}
  by_dose: {kind: subgroups, model: cox, of: dose, by: [stage, female]}
  by_sex: {kind: subgroups, model: risk, of: female, by: age > 60}
tables:
  gee: {models: [risk, serial]}
