title: Castle doctrine laws and homicide
subtitle: Staggered adoption, after Cheng and Hoekstra (2013)

data:
  states:
    file: ../data/castle.csv
    panel: {unit: state, time: year}
    steps:
      - mutate:
          # `effyear` is the year in which a state's law took effect, and is missing where none did.
          law: as.numeric(coalesce(year >= effyear, FALSE))
          since: coalesce(year - effyear, -1000)
  by_comparison:
    from: parts
    steps:
      - summarize: {pairs: n(), estimate: "weighted.mean(estimate, weight)", weight: sum(weight)}
        by: comparison

labels:
  l_homicide: Homicide rate (log)
  law: Castle doctrine law
  ATT: Castle doctrine law
  l_police: Police per resident (log)
  l_income: Median income (log)
  poverty: Poverty rate
  unemployrt: Unemployment rate
  popwt: Population
  state: State
  year: Year
  region: Region

defaults:
  models: {data: states, se: {cluster: state}}
  tables: {digits: 3, formats: [tex, txt, html, docx]}

models:
  two_way: {formula: l_homicide ~ law | state + year}
  weighted: {extends: two_way, weights: popwt}
  regions: {extends: weighted, formula: l_homicide ~ law | state + region^year}
  controlled: {extends: regions, formula: . ~ . + l_police + l_income + poverty + unemployrt}
  trends: {extends: controlled, formula: ". ~ . | state[year] + region^year"}

  two_way_event: {formula: "l_homicide ~ i(since, ref = c(-1, -1000)) | state + year"}
  sun_abraham: {formula: "l_homicide ~ sunab(effyear, year) | state + year"}
  callaway_santanna: {kind: did, formula: l_homicide ~ 1, cohort: effyear, comparison: not_yet}
  sun_abraham_overall: {extends: sun_abraham, aggregate: overall}
  callaway_santanna_overall: {extends: callaway_santanna, aggregate: overall}

analyses:
  parts: {kind: bacon, model: two_way}

tables:
  two_way:
    caption: Two-way fixed effects estimates
    models: [two_way, weighted, regions, controlled, trends]
    statistics: [nobs, within_r_squared]
  comparisons:
    kind: data
    data: by_comparison
    caption: The comparisons behind the unweighted two-way estimate
    labels: {comparison: Comparison, pairs: Pairs of cohorts, estimate: Mean estimate, weight: Weight}
  overall:
    caption: The average effect on the states that adopted a law
    models: {Two-way: two_way, Sun-Abraham: sun_abraham_overall, Callaway-Sant'Anna: callaway_santanna_overall}
    statistics: [pre_trends, nobs]
    fixed_effect_rows: false
    notes: The joint test is an $F$ test in the second column and a $\chi^2$ test in the third.

figures:
  decomposition:
    kind: scatter
    data: parts
    x: weight
    y: estimate
    color: comparison
    layers: [{geom: hline, at: coef(two_way), label: Two-way estimate}]
    x_label: Weight
    y_label: Difference in differences
    legend_title: ""
    caption: Each comparison of two cohorts, and its weight in the two-way estimate
  event:
    kind: coefficients
    models: {Two-way: two_way_event, Sun-Abraham: sun_abraham, Callaway-Sant'Anna: callaway_santanna}
    x_label: Years since the law took effect
    y_label: Change in the log homicide rate
    caption: Homicide around the adoption of a law, by three estimators

document:
  body: ../reports/castle_doctrine.md
