# The same names as in make.R.
data:
  d: {file: panel.csv, panel: {unit: firm, time: year}}
models:
  ols: {formula: y ~ x + z + kind}
  wls: {extends: ols, weights: w}
  curved: {formula: "y ~ poly(z, 2) * kind + log(w)"}
  no_constant: {formula: "y ~ 0 + kind + kind:x"}
  nested: {formula: y ~ kind / z + (x + q + w)^2, where: year > 2003}
  hc0: {extends: ols, se: HC0}
  hc1: {extends: wls, se: HC1}
  hc2: {extends: wls, se: HC2}
  hc3: {extends: ols, se: HC3}
  clustered: {extends: wls, se: {cluster: firm}}
  two_way: {formula: y ~ x + z, se: {cluster: [firm, year]}}
  within: {formula: y ~ x + z | firm + year, se: {cluster: firm}}
  within_iid: {extends: within, weights: w, se: iid}
  within_hc3: {extends: within, se: HC3}
  event_study: {formula: "y ~ i(year, treated, ref = 2006) | firm + year", se: {cluster: firm}}
  lagged: {formula: y ~ lag(x) + diff(z) | firm, se: {cluster: firm}}
  newey_west: {formula: y ~ x + z, se: {newey_west: 2}}
  driscoll_kraay: {formula: y ~ x + z, se: {driscoll_kraay: 2}}
  driscoll_kraay_within: {extends: within, se: {driscoll_kraay: 2}}
  cr2: {formula: y ~ x + z, se: {cluster: region, type: CR2}}
  cr2_weighted: {formula: y ~ x + z, weights: w, se: {cluster: firm, type: CR2}}
  cr2_within: {extends: within, se: {cluster: firm, type: CR2}}
  iv: {formula: y ~ z | x ~ q, se: robust}
  iv_classical: {formula: y ~ z | x ~ q + I(q^2), weights: w}
  iv_within: {formula: y ~ z | firm + year | x ~ q, se: {cluster: firm}}
  logit: {formula: event ~ x * z + kind, family: logit}
  logit_hc1: {extends: logit, se: HC1}
  logit_hc3: {extends: logit, se: HC3}
  probit: {formula: event ~ x + z, family: probit}
  poisson: {formula: count ~ x + offset(log(w)), family: poisson}
  poisson_clustered: {extends: poisson, se: {cluster: firm}}
  poisson_within: {formula: count ~ x + z | firm + year, family: poisson, se: {cluster: firm}}
analyses:
  average_slope: {kind: slopes, model: logit, of: x}
  contrasts: {kind: slopes, model: logit, of: kind}
  probabilities: {kind: predictions, model: logit, at: {x: [-1, 2], z: 0.5, kind: low}}
  through_poly: {kind: slopes, model: curved, of: z, at: {z: [-1, 1], kind: mid, w: 1}}
  through_log: {kind: slopes, model: curved, of: w}
  joint: {kind: test, model: hc1, hypotheses: [x = z, kindmid = 1]}
  ratio: {kind: delta_method, model: ols, of: {ratio: x / z}}
