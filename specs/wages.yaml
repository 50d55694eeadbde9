title: Wages, schooling and experience
subtitle: Evidence from the 1985 Current Population Survey

data:
  cps:
    file: ../data/cps1985.csv
    factors: {gender: [male, female]}
    steps:
      - mutate:
          exp2: experience^2

labels:
  wage: Hourly wage ($)
  education: Years of schooling
  experience: Years of experience
  exp2: Experience squared
  gender: Gender
  union: Union member
  "(Intercept)": Constant

models:
  schooling:
    formula: wage ~ education
  profile:
    extends: schooling
    formula: . ~ . + experience + exp2
  full:
    extends: profile
    formula: . ~ . + gender + union
    se: robust

analyses:
  peak:
    kind: delta_method
    model: profile
    of: {peak: -experience / (2 * exp2)}
  by_hand:
    kind: compute
    data: cps
    let:
      X: model.matrix(profile)
      bread: solve(t(X) %*% X)
      b: bread %*% t(X) %*% wage
      e: drop(wage - X %*% b)
      s2: sum(e^2) / (nrow(X) - ncol(X))
    columns:
      term: colnames(X)
      b_hand: b
      b_fitted: coef(profile)
      se_hand: sqrt(s2 * diag(bread))
      se_fitted: sqrt(diag(vcov(profile)))

tables:
  descriptives:
    kind: summary
    caption: The sample
    columns: [wage, education, experience, exp2]
    statistics: [min, q25, median, mean, q75, max, sd]
  returns:
    caption: Hourly wages in dollars, regressed on schooling and experience
    models: {Schooling: schooling, Experience: profile, Full: full}
    numbered: true
    digits: 3
  algebra:
    kind: data
    data: by_hand
    caption: Matrix algebra beside the fitted model
    digits: 6
    labels:
      b_hand: '$\hat\beta$, by hand'
      b_fitted: '$\hat\beta$, fitted'
      se_hand: SE, by hand
      se_fitted: SE, fitted

figures:
  schooling:
    kind: scatter
    x: education
    y: wage
    smooth: [lm]
    height: 3
    caption: Wages and schooling, with the least-squares line and its 95% confidence band
  coefficients:
    kind: coefficients
    models: {Experience: profile, Full: full}
    omit: [exp2]
    caption: Estimates with 95% confidence intervals

document:
  body: ../reports/wages.md
  layout: article
  bibliography: ../reports/references.bib
  abstract: >-
    How much more do workers earn for each year spent in school or at work? This note fits a wage equation to a
    sample of American workers, then obtains the same coefficients and standard errors by matrix algebra.
