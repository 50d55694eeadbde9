title: Who Describes Themselves as Agreeable?
subtitle: A paper in APA style, on data from the SAPA project

data:
  answers:
    file: ../data/personality.csv
  adults:
    from: answers
    steps:
      - filter: age >= 18
      - drop_na: [education]
      - mutate:
          agreeableness: rowMeans(cbind(7 - A1, A2, A3, A4, A5), na.rm = TRUE)
          extraversion: rowMeans(cbind(7 - E1, 7 - E2, E3, E4, E5), na.rm = TRUE)
          neuroticism: rowMeans(cbind(N1, N2, N3, N4, N5), na.rm = TRUE)
          gender: factor(gender, levels = 1:2, labels = c("Men", "Women"))
          education: cut(education, c(0, 2, 3, 5), labels = c("No college", "Some college", "Degree"))

labels:
  agreeableness: Agreeableness
  extraversion: Extraversion
  neuroticism: Neuroticism
  age: Age
  gender: Gender
  education: Education

defaults:
  models: {data: adults}
  tables: {thousands: ","}

models:
  step_1: {formula: agreeableness ~ age + gender}
  step_2: {extends: step_1, formula: . ~ . + neuroticism + extraversion}
  factorial: {formula: agreeableness ~ gender * education}
  mediator: {formula: extraversion ~ age + gender + neuroticism}

analyses:
  alpha_a: {kind: cronbach_alpha, data: adults, items: [A1, A2, A3, A4, A5], reverse: A1}
  alpha_e: {kind: cronbach_alpha, data: adults, items: [E1, E2, E3, E4, E5], reverse: [E1, E2]}
  alpha_n: {kind: cronbach_alpha, data: adults, items: [N1, N2, N3, N4, N5]}
  gap: {kind: comparison, data: adults, of: agreeableness, by: gender}
  change: {kind: anova, models: [step_1, step_2]}
  omnibus: {kind: anova, model: factorial, type: 3}
  means: {kind: marginal_means, model: factorial, of: education, by: gender}
  pairs: {kind: marginal_means, model: factorial, of: education, contrasts: pairwise}
  mediation:
    kind: bootstrap
    models: [mediator, step_2]
    of:
      Indirect effect: mediator.neuroticism * step_2.extraversion
      Direct effect: step_2.neuroticism
      Total effect: mediator.neuroticism * step_2.extraversion + step_2.neuroticism
    replications: 1000
    seed: 1

tables:
  correlations:
    kind: correlation
    caption: Means, Standard Deviations and Correlations
    data: adults
    columns: [agreeableness, extraversion, neuroticism, age]
    statistics: [mean, sd]
  steps:
    caption: Hierarchical Regression of Agreeableness
    models: {Step 1: step_1, Step 2: step_2}
    statistics: [r_squared, r_squared_change, f_change, nobs]
  omnibus:
    kind: data
    caption: Analysis of Variance of Agreeableness
    data: omnibus
    labels: {statistic: $F$}
  mediation:
    caption: Mediation by Extraversion
    models: mediation
    cells: {$B$: "{estimate}", $SE$: "{std_error}", 95% CI: "[{conf_low}, {conf_high}]"}
    digits: 3

figures:
  means:
    kind: curve
    caption: Estimated Marginal Means of Agreeableness
    data: means
    height: 2.8

document:
  body: ../reports/apa_paper.md
  style: apa
  layout: article
  bibliography: ../reports/references.bib
  citation_style: apa
  formats: [pdf, docx, html, tex]
