# One small table of each kind. Between them they have spanning headings, row groups, panels and text to escape.
data:
  d: {file: ../panel.csv}
labels: {y: Output, x: R&D, z: Demand, q: Price, w: Size, region: Region, kind: Grade, treated: Treated, firm: Firm, year: Year}
models:
  short: {formula: y ~ x}
  long: {formula: y ~ x + I(z^2) | firm, se: {cluster: firm}}
  each: {formula: . ~ treated, outcomes: [y, x, q], se: robust}
  by_treatment: {formula: y ~ x, split: treated}
  price: {extends: by_treatment, formula: q ~ .}
tables:
  terms:
    models: [short, long]
    caption: Output and R&D
    column_groups: {Least squares: [short, long]}
    statistics: [r_squared, nobs]
    notes: About 5% of firm_years are *missing*.
    formats: [tex, html, txt, docx]
  outcomes:
    models: each
    rows: outcomes
    terms: treated
    statistics: [control_mean, nobs]
    row_groups: {Main outcome: [y], Other outcomes: [x, q]}
    adjust: holm
    caption: Effects of the treatment
    formats: [tex, txt]
  panels:
    style: aer
    terms: [x]
    stack:
      "Panel A: Output": {models: by_treatment, statistics: r_squared}
      "Panel B: Price": {models: price, statistics: nobs}
    caption: By treatment
    formats: [html, txt]
  summary:
    kind: summary
    columns: [y, kind]
    by: treated
    statistics: [n, mean]
    caption: The sample
    formats: [html]
  balance: {kind: balance, by: treated, columns: [z, w], caption: Balance, formats: [tex]}
  crosstab: {kind: crosstab, rows: kind, by: treated, caption: Grades, formats: [txt]}
  correlation: {kind: correlation, columns: [y, x, q], caption: Correlations, formats: [txt]}
  data:
    kind: data
    steps: [arrange: desc(y), head: 2]
    columns: [region, year, y, q]
    column_formats: {y: $, q: change}
    float: false
    formats: [tex]
