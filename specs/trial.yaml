title: Levamisole and fluorouracil after surgery for colon cancer
subtitle: A trial report, on the data of Moertel and colleagues (1990)

data:
  colon:
    file: ../data/colon.csv
    steps:
      - mutate:
          years: time / 365.25
          sex: factor(sex, levels = 0:1, labels = c("Female", "Male"))
          age_group: cut(age, c(0, 59, Inf), labels = c("Under 60", "60 or older"))
          nodes: factor(node4, levels = 0:1, labels = c("Up to 4", "More than 4"))
          spread: factor(extent >= 3, labels = c("Submucosa or muscle", "Serosa or beyond"))
          grade: factor(differ, levels = 1:3, labels = c("Well", "Moderate", "Poor"))
  compared:
    from: colon
    steps:
      - filter: rx != "Lev"
      - mutate: {arm: 'factor(rx, levels = c("Obs", "Lev+5FU"), labels = c("Observation", "Chemotherapy"))'}

labels:
  arm: Treatment
  years: Years of follow-up
  age: Age, years
  age_group: Age
  sex: Sex
  nodes: Positive lymph nodes
  spread: Local spread
  grade: Differentiation
  obstruct: Obstruction of the colon

defaults:
  models: {data: compared, family: cox}
  tables: {style: medical}

models:
  primary: {formula: 'Surv(years, status) ~ arm'}
  crude: {formula: 'Surv(years, status) ~ sw(arm, age_group, sex, nodes, spread)'}
  adjusted: {formula: 'Surv(years, status) ~ arm + age_group + sex + nodes + spread'}

analyses:
  medians: {kind: survival, data: compared, time: years, event: status, by: arm}
  landmark: {kind: survival, data: compared, time: years, event: status, by: arm, times: 5}
  proportional: {kind: diagnostics, model: adjusted, tests: proportional_hazards}
  effects: {kind: subgroups, model: primary, of: arm, by: [age_group, sex, nodes, spread]}

tables:
  baseline:
    kind: summary
    caption: Characteristics of the patients at baseline
    data: compared
    by: arm
    columns: [age, sex, nodes, spread, grade, obstruct]
    cells: {age: "{median:0} ({q25:0} to {q75:0})"}
    compare: smd
  hazards:
    caption: Hazard ratios for death
    models: {Crude: {merge: crude}, Adjusted: adjusted}

figures:
  flow:
    kind: flow
    caption: Patients in the trial and in this analysis
    model: primary
    by: arm
    labels:
      rows_read: Patients in the trial's data
      excluded.rx != "Lev": Assigned to levamisole alone
      compared: In the two arms compared
      rows_used: Analysed
  curves:
    kind: survival
    caption: Overall survival, by treatment
    data: compared
    time: years
    event: status
    color: arm
    at_risk: true
    height: 3.2
  subgroups:
    kind: forest
    caption: The effect of chemotherapy on death, by subgroup
    data: effects
    directions: [Chemotherapy better, Observation better]

document:
  body: ../reports/trial.md
  layout: article
  bibliography: ../reports/references.bib
  formats: [pdf, docx, html, tex]
