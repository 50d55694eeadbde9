title: Right-to-carry laws and violent crime
subtitle: The tables of an applied paper

data:
  guns:
    file: ../data/guns.csv
    panel: {unit: state, time: year}
    steps:
      - mutate:
          shall: as.numeric(law == "yes")
      - mutate:
          adopted: min(ifelse(shall == 1, year, Inf))
          typical_density: mean(density)
        by: state
      - mutate:
          area: ifelse(typical_density > median(typical_density), "dense", "sparse")
          # States that had the law throughout, or never, are the comparison group.
          since: ifelse(adopted > 1977 & adopted < Inf, pmax(pmin(year - adopted, 6), -6), -1000)

labels:
  violent: Violent crime rate
  murder: Murder rate
  robbery: Robbery rate
  shall: Right-to-carry law
  prisoners: Incarceration rate
  density: Population density
  income: Income per person
  population: Population, millions
  afam: Black, % of ages 10–64
  cauc: White, % of ages 10–64
  male: Men aged 10–29, %
  state: State
  year: Year
  area.dense: Dense states
  area.sparse: Sparse states
  since: Years since the law

term_sets:
  economy: [log(prisoners), density, log(income), population]
  demography: [afam, cauc, male]

defaults:
  models: {se: {cluster: state}}
  tables: {digits: 3, thousands: ",", formats: [tex, txt, html, docx]}

models:
  pooled: {formula: log(violent) ~ shall}
  controlled: {extends: pooled, formula: . ~ . + ..economy + ..demography}
  states: {extends: pooled, formula: . ~ . | state}
  states_controlled: {extends: controlled, formula: . ~ . | state}
  both: {extends: pooled, formula: . ~ . | state + year}
  both_controlled: {extends: controlled, formula: . ~ . | state + year}
  violent_by_area: {extends: both_controlled, split: area}
  robbery_by_area: {extends: violent_by_area, formula: log(robbery) ~ .}
  event:
    formula: log(violent) ~ i(since, ref = c(-1, -1000)) | state + year

tables:
  descriptives:
    kind: summary
    caption: States and years with and without a right-to-carry law
    columns: [violent, murder, robbery, prisoners, income, density, population, ..demography]
    by: law
    statistics: [mean, sd, median]
    digits: 1
    labels: {law.no: Without a law, law.yes: With a law}
    notes: Crime and incarceration rates are per 100,000 residents. Density is in thousands per square mile.
  main:
    caption: The law and the log of the violent crime rate
    models: [pooled, controlled, states, states_controlled, both, both_controlled]
    column_groups:
      Pooled: [pooled, controlled]
      Within states: [states, states_controlled]
      Within states and years: [both, both_controlled]
    omit: [intercept]
    indicate: {Demographic controls: ..demography}
    statistics: [nobs, r_squared, within_r_squared]
  heterogeneity:
    caption: Estimates for dense and sparse states
    stack:
      "Panel A: Violent crime rate (log)": [violent_by_area]
      "Panel B: Robbery rate (log)": [robbery_by_area]
    terms: [shall]
    statistics: [nobs, outcome_mean]
    fixed_effect_rows: false
    notes: Every model has the controls and the state and year fixed effects of the last column of the main table.

figures:
  event:
    kind: coefficients
    model: event
    y_label: Change in the log violent crime rate
    caption: Violent crime around the adoption of a law. The end points pool six years and more.

numbers:
  stateYears: models.pooled.nobs | num(0, ",")
  stateCount: models.pooled.clusters
  pooledEffect: models.controlled.coef.shall | num(3)
  withinEffect: models.both_controlled.coef.shall | num(3)
  withinError: models.both_controlled.se.shall | num(3)

document:
  layout: article
