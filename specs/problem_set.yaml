title: "Problem set: regression with a state panel"
subtitle: "For {{ entry.name }}"
params:
  solutions: false

# Each row of the roster gets a sheet and a key. Its `effect` is that student's true value in the last exercise.
for_each:
  student: {data: roster, key: login}

data:
  roster: {file: ../data/roster.csv}
  raw:
    file: ../data/guns.csv
  # To set the sheet on another panel, change the file above and the right-hand sides here.
  panel:
    from: raw
    seed: params.student
    steps:
      - mutate:
          unit: state
          period: year
          y: violent
          x: prisoners
          z1: income / 1000
          z2: density
          z3: male
      - select: [unit, period, y, x, z1, z2, z3]
      # Each student gets about nine in ten of the units.
      - filter: runif(1) < 0.9
        by: unit
  clean:
    from: panel
    steps: [drop_na]
    save: [csv, rds]
  trial:
    seed: paste(params.student, "trial")
    simulate:
      treated: rbinom(200, 1, 0.5)
      score: 50 + entry.effect * treated + rnorm(200, 0, 8)
    save: csv

labels:
  y: Violent crimes per 100,000
  x: Prisoners per 100,000
  z1: Income per person, $1,000s
  z2: Population density
  z3: Men aged 10–29, %
  unit: state

defaults:
  models: {data: clean}

models:
  a: {formula: y ~ x + z1 + z2 + z3}
  b: {formula: y ~ x}
  clustered: {extends: a, se: {cluster: unit}}
  quadratic: {extends: clustered, formula: . ~ . + I(x^2)}
  trial: {data: trial, formula: score ~ treated, se: HC2}

# These are the columns of key/numbers.csv, for grading.
numbers:
  shortSlope: models.b.coef.x | num(3)
  longSlope: models.a.coef.x | num(3)
  clusteredError: models.clustered.se.x | num(3)
  trialEstimate: models.trial.coef.treated | num(2)

analyses:
  bias: {kind: omitted_variable_bias, long: a, short: b, of: x}
  curves:
    kind: predictions
    models: {Linear: clustered, Quadratic: quadratic}
    over: x

tables:
  descriptives: {kind: summary, data: panel, columns: [y, x, z1, z2, z3], statistics: [n, missing, mean, sd, min, max]}
  coverage:
    kind: data
    data: clean
    caption: Units by their number of periods
    steps:
      - summarize: {periods: n()}
        by: unit
      - summarize: {units: n()}
        by: periods
    labels: {periods: Periods observed, units: Units}
  correlations: {kind: correlation, data: clean, columns: [y, x, z1, z2, z3]}
  short_long: {models: {Model A: a, Model B: b}, caption: With and without controls}
  bias: {kind: data, data: bias, digits: 3, caption: The gap between the two coefficients}
  errors: {models: {Classical: a, Clustered: clustered, Quadratic: quadratic}, caption: Clustering and curvature}

figures:
  cloud: {kind: scatter, data: clean, x: x, y: y, smooth: [lm, loess], caption: The raw relationship}
  curves: {kind: curve, data: curves, points: true, caption: "Predictions, with the controls at their means"}

document:
  body: ../reports/problem_set.md
  layout: handout
  running_head: "Problem set: {{ entry.name }}"
  file_name: "problem-set-{{ params.student }}"

editions:
  student: {}
  key: {solutions: true}
