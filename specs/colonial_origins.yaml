title: The colonial origins of comparative development
subtitle: Two tables after Acemoglu, Johnson and Robinson (2001)

data:
  colonies:
    file: ../data/colonial_origins.csv
    steps:
      - mutate:
          mortality: exp(logem4)
          quartile: cut(logem4, quantile(logem4, 0:4 / 4), labels = c("Lowest", "Second", "Third", "Highest"), include.lowest = TRUE)

labels:
  logpgp95: Log GDP per capita, 1995
  loghjypl: Log output per worker, 1988
  avexpr: Average protection against expropriation risk, 1985–1995
  logem4: Log European settler mortality
  mortality: Settler deaths per 1,000
  lat_abst: Latitude
  asia: Asia dummy
  africa: Africa dummy

defaults:
  tables: {formats: [tex, txt, html, docx]}

# Each model is fitted twice, without and with latitude.
models:
  base: {formula: logpgp95 ~ sw0(lat_abst) | avexpr ~ logem4}
  no_neo_europes: {extends: base, where: rich4 == 0}
  no_africa: {extends: base, where: africa == 0}
  continents: {formula: logpgp95 ~ asia + africa + sw0(lat_abst) | avexpr ~ logem4}
  output: {formula: loghjypl ~ 1 | avexpr ~ logem4}
  base_ols: {formula: logpgp95 ~ avexpr + sw0(lat_abst)}
  no_neo_europes_ols: {extends: base_ols, where: rich4 == 0}
  no_africa_ols: {extends: base_ols, where: africa == 0}
  continents_ols: {formula: logpgp95 ~ avexpr + asia + africa + sw0(lat_abst)}
  output_ols: {formula: loghjypl ~ avexpr}

tables:
  descriptives:
    kind: summary
    caption: Former colonies, by quartile of settler mortality
    columns: [logpgp95, loghjypl, avexpr, mortality, lat_abst]
    by: quartile
    overall: true
    statistics: [mean]
  institutions:
    caption: Institutions and income
    style: aer
    digits: 2
    omit: intercept
    outcome_row: false
    column_groups:
      Base sample: base
      Without neo-Europes: no_neo_europes
      Without Africa: no_africa
      With continent dummies: continents
      Output per worker: output
    stack:
      "Panel A: Two-stage least squares":
        models: [base, no_neo_europes, no_africa, continents, output]
        terms: [avexpr, lat_abst, asia, africa]
        statistics: []
      "Panel B: First stage for protection against expropriation":
        models: [base.first_stage, no_neo_europes.first_stage, no_africa.first_stage, continents.first_stage, output.first_stage]
        statistics: [r_squared, first_stage_f]
      "Panel C: Least squares":
        models: [base_ols, no_neo_europes_ols, no_africa_ols, continents_ols, output_ols]
        terms: avexpr
        statistics: nobs
    notes: >-
      The outcome is log GDP per capita in 1995, and in (9) log output per worker in 1988. The base sample has
      {{ data.colonies | length }} former colonies.

document:
  body: ../reports/colonial_origins.md
