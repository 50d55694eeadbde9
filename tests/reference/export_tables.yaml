# Every kind of table that the exported script prints.
data:
  d: {file: panel.csv}
labels: {x: Dose "high"}
models:
  plain: {formula: y ~ x + z}
  clustered: {formula: y ~ x + I(z+q) | firm, se: {cluster: firm}}
  logit: {formula: event ~ x + kind, family: logit}
  choice: {formula: kind ~ x, family: multinomial}
  grade: {formula: 'cut(y, c(-Inf, 0, 2, Inf)) ~ x', family: ordered_logit}
tables:
  side_by_side: {models: {Plain: plain, Within: clustered}, omit: intercept, digits: 3}
  panels:
    stack:
      Odds: {models: [logit, grade], exponentiate: true}
      Equations: choice
  summary: {kind: summary, columns: [y, log(w), kind], by: treated, overall: true}
  weighted: {kind: summary, columns: [y], weights: w, statistics: [n, mean, sd]}
  balance: {kind: balance, by: kind, columns: [x, z], controls: q | year, se: {cluster: firm}}
  correlations: {kind: correlation, columns: [x, y, log(w)], method: spearman}
  crosstab: {kind: crosstab, rows: kind, by: treated, weights: w}
  rows: {kind: data, steps: [head: 3], columns: [firm, y]}
