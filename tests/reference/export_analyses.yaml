# Every kind of analysis, for the exported script to repeat in R.
data:
  d: {file: panel.csv, factors: {kind: [low, mid, high]}}
  new:
    csv: |
      x,z,kind
      1,0,mid
      -2,2,high
  series:
    seed: 3
    simulate: {week: 'as.Date("2024-01-01") + 7 * 1:30', t: '1:30', price: runif(30), y: t - price + rnorm(30)}
  trial:
    seed: 1
    let: {n: 20, effect: 0.5}
    simulate: {g: 'rep(1:(n / 2), each = 2)', x: rnorm(n), y: effect * x + rnorm(n)}
models:
  short: {data: d, formula: y ~ x}
  long: {data: d, formula: y ~ x + z + kind}
  curved: {data: d, formula: y ~ x * kind + I(x^2) + treated, weights: w, se: HC1}
  within: {data: d, formula: y ~ x + I(x^2) | firm, se: {cluster: firm}}
  groups: {data: d, formula: y ~ z, split: kind}
  probit: {data: d, formula: event ~ x + kind + treated, family: probit}
  smaller: {extends: probit, formula: event ~ x}
  counts: {data: d, formula: count ~ z + factor(year), family: poisson, se: HC0}
  trend: {data: series, formula: y ~ t + price}
  effect: {data: trial, formula: y ~ x}
  paired: {extends: effect, se: {cluster: g}}
  domain: {data: d, formula: y ~ x * kind, weights: w, where: z > 1, se: {cluster: firm, strata: region}}
analyses:
  domain_slopes: {kind: slopes, model: domain, of: x}
  profile: {kind: predictions, models: {Curved: curved, Probit: probit}, over: x, points: 3, at: {kind: [mid, low]}}
  ranges: {kind: predictions, model: groups, over: z, points: 2}
  averages: {kind: predictions, models: [probit, curved], at: {x: 'seq(-1, 1)'}, average: true}
  rates: {kind: predictions, model: counts, over: year}
  observations: {kind: predictions, model: long, new_data: new, intervals: prediction}
  every_slope: {kind: slopes, models: [probit, curved]}
  slopes_at: {kind: slopes, model: curved, of: [kind, x], at: {x: [0, 1]}}
  within_slopes: {kind: slopes, model: within, of: x, at: {x: [0, 1]}}
  ahead: {kind: forecast, model: trend, over: week, horizon: 2, at: {price: [0, last(price)]}}
  joint: {kind: test, models: [long, curved], hypotheses: x = 1 - kindmid, terms: kindhigh}
  peak: {kind: delta_method, model: curved, of: {peak: -x / (2 * I(x^2)), odds: exp(x)}}
  coefficients: {kind: estimates, models: [long, probit], truth: {x: 0.5}}
  gap: {kind: omitted_variable_bias, long: long, short: short, of: x}
  by_hand:
    kind: compute
    let: {X: model.matrix(long), e: residuals(long), variance: t(e) %*% e / (nobs(long) - ncol(X))}
    columns: {b: coef(long), se: sqrt(diag(variance * solve(crossprod(X))))}
  by_term: {kind: anova, model: long}
  deviances: {kind: anova, model: probit}
  nested: {kind: anova, models: [short, long]}
  ratio: {kind: anova, models: [smaller, probit]}
  checks: {kind: diagnostics, model: long, tests: [breusch_pagan, reset, breusch_godfrey, durbin_watson, vif], lags: 2}
  influence: {kind: fitted, model: groups}
  pairs: {kind: bootstrap, model: long, replications: 20, seed: 4}
  clusters: {kind: bootstrap, model: within, replications: 10, each_draw: true}
  power: {kind: monte_carlo, models: [effect, paired], term: x, truth: effect, replications: 10, vary: {n: [20, 40]}}
