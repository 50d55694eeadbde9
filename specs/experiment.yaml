title: Paying people to learn their HIV results
subtitle: The tables of an experiment, after Thornton (2008)

data:
  malawi:
    file: ../data/hiv_results.dta
    steps:
      - mutate:
          incentive: cut(tinc, c(-Inf, 0, 1, Inf), labels = c("None", "Small", "Large"))
          district: ifelse(rumphi == 1, "Rumphi", ifelse(balaka == 1, "Balaka", "Mchinji"))

labels:
  got: Collected the result
  anycond: Bought condoms at the follow-up
  any: Any incentive
  incentive: Incentive
  tinc: Size of the incentive
  distvct: Distance to the centre, km
  male: Male
  hiv2004: HIV positive
  educ2004: Years of schooling
  hadsex12: Had sex in the past year
  villnum: village
  district: District

defaults:
  models: {se: {cluster: villnum}}
  tables: {digits: 3, thousands: ",", formats: [tex, txt, html, docx]}

models:
  effects:
    formula: . ~ incentive + male + age | district
    outcomes: [got, anycond]
  linear: {formula: got ~ any + tinc + distvct + male + age + district}
  probit: {extends: linear, family: probit}

analyses:
  marginal: {kind: slopes, model: probit}

tables:
  balance:
    kind: balance
    caption: Baseline characteristics, by incentive
    by: incentive
    columns: [male, age, educ2004, hiv2004, hadsex12, distvct]
    controls: "| district"
    show: [base_mean, differences, p, n]
    se: {cluster: villnum}
  outcomes:
    caption: Effects of the incentives
    models: effects
    rows: outcomes
    terms: incentive
    statistics: [control_mean, nobs]
    tests: {Small = large: incentiveSmall = incentiveLarge}
    adjust: romano_wolf
    notes: Every regression controls for sex and age.
  demand:
    caption: Who collected their result
    models: {Least squares: linear, Probit: marginal}
    omit: intercept
    indicate: {District indicators: district}
    statistics: [outcome_mean, nobs]
    labels: {outcome_mean: Share who collected}

document:
  body: ../reports/experiment.md
