title: A review of linear regression
subtitle: What least squares estimates, when it misleads, and how sure we can be

params:
  replications: 500

data:
  review:
    seed: 512
    let: {n: 500}
    simulate:
      x1: rnorm(n, mean = 0, sd = 2)
      x2: rnorm(n, mean = 0, sd = 1)
      y: 2 + 1.5 * x1 - 3 * x2 + rnorm(n, 0, 2)
  noise:
    seed: 512
    let:
      # Carry on from where the first dataset left the stream.
      already_drawn: rnorm(1500)
    simulate:
      y: rnorm(100)
      x1: rnorm(100)
      x2: rnorm(100)
  toy:
    csv: |
      country,year,gdp,debt
      USA,2010,14.5,60
      USA,2011,15.0,65
      USA,2012,15.5,70
      UK,2010,2.2,75
      UK,2011,2.3,80
      UK,2012,2.4,85
      France,2010,2.5,55
      France,2011,2.6,58
      France,2012,2.7,60
  recent:
    from: toy
    steps:
      - filter: [year >= 2011, debt > 60]
      - mutate:
          ratio: debt / gdp
          log_gdp: log(gdp)
      - select: [country, year, debt, ratio, log_gdp]
      - arrange: desc(debt)
  by_country:
    from: toy
    steps:
      - summarize:
          mean_debt: mean(debt)
          sd_debt: sd(debt)
          years: n()
        by: country
    save: [csv, rds]
  linked:
    seed: 123
    let:
      Sigma: [[1, -0.4, 0, 0], [-0.4, 1, 0.7, 0], [0, 0.7, 1, 0], [0, 0, 0, 1]]
    simulate:
      x1, x2, x3, x4: mvrnorm(1000, mu = rep(0, 4), Sigma = Sigma)
      y: rnorm(1000, mean = 2 + x1 - 5 * x2 + 3 * x3 + 5 * x4)
  mismeasured:
    from: linked
    seed: 124
    steps:
      - mutate:
          x2: x2 + rnorm(n(), 0, 1.5)
  # A deliberate mistake, which the handout explains and the build warns of.
  seed_reused:
    from: linked
    seed: 123
    steps:
      - mutate:
          u: rnorm(n(), 0, 1.5)
          true_x2: x2
          x2: x2 + u
  wave:
    seed: 123
    simulate:
      x: runif(200, -3, 3)
      y: sin(x) + rnorm(200, 0, 0.3)
      observed: x + rnorm(200, 0, 3)
  curved:
    seed: 512
    let:
      Sigma: [[1, 0.75, 0.2], [0.75, 2.25, 0.75], [0.2, 0.75, 1]]
    simulate:
      x1, x2, x3: mvrnorm(800, c(0, 3, 0), Sigma, signs = c(-1, -1, 1))
      y: 1 + 2 * x1 + 4 * x2 - 0.6 * x2^2 + 0.8 * x1 * x2 + 1.5 * x3 + rnorm(800, 0, 2)
  students:
    seed: 512
    simulate:
      classroom: rep(1:50, each = 20)
      homework: rep(rnorm(50, 0, 1.5), each = 20)
      hours: rnorm(1000, 5, 2) + homework
      teacher: rep(rnorm(50, 0, 4), each = 20)
      score: 70 + 3 * hours + teacher + rnorm(1000, 0, 3)
  countries:
    seed: 512
    let: {G: 8, size: 150}
    simulate:
      country: rep(LETTERS[1:G], each = size)
      shared: rep(rnorm(G), each = size)
      x: rnorm(G * size) + shared
      y: 5 + 2 * x + rep(rnorm(G, 0, 3), each = size) + rnorm(G * size, 0, 2)
  grouped:
    seed: 2026
    let: {G: 5}
    simulate:
      group: rep(1:G, each = 30)
      x: rep(rnorm(G), each = 30) + rnorm(G * 30)
      y: 1 + 2 * x + rep(rnorm(G, 0, 3), each = 30) + rnorm(G * 30)
  moderated:
    seed: 512
    let:
      Sigma: [[1, 0.3], [0.3, 1]]
    simulate:
      x1, x2: mvrnorm(300, c(0, 0), Sigma)
      y: 1 + 2*x1 + 0.5*x2 - 0.3*x2^2 + 1.5*x1*x2 - 0.8*x1*x2^2 + rnorm(300, 0, 2)
  feedback:
    seed: 123
    simulate:
      z: rnorm(1000, 0, 3)
      w: rnorm(1000, 0, 3)
      e1: rnorm(1000, 0, 2)
      e2: rnorm(1000, 0, 2)
      y: 4/3 * z + 2/3 * w + 4/3 * e1 + 2/3 * e2
      x: 2/3 * z + 4/3 * w + 2/3 * e1 + 4/3 * e2

labels:
  x: $x$
  y: $y$
  z: $z$
  w: $w$
  x1: $x_1$
  x2: $x_2$
  x3: $x_3$
  x4: $x_4$
  I(x2^2): $x_2^2$
  hours: Hours of study
  score: Test score
  G: Clusters

models:
  review: {data: review, formula: y ~ x1 + x2}
  noise_1: {data: noise, formula: y ~ x1}
  noise_2: {data: noise, formula: y ~ x1 + x2}
  complete: {data: linked, formula: y ~ x1 + x2 + x3 + x4}
  without_x4: {extends: complete, formula: . ~ . - x4}
  without_x3: {extends: complete, formula: . ~ . - x3}
  only_x1: {extends: complete, formula: . ~ x1}
  attenuated: {extends: complete, data: mismeasured}
  pitfall: {extends: complete, data: seed_reused}
  correct: {data: curved, formula: y ~ x1 * x2 + I(x2^2) + x3}
  straight: {data: curved, formula: y ~ x1 + x2 + x3}
  students: {data: students, formula: score ~ hours}
  classrooms: {extends: students, se: {cluster: classroom}}
  few_classical: {data: countries, formula: y ~ x}
  few_residual: {extends: few_classical, se: {cluster: country, df: residual}}
  few_clustered: {extends: few_classical, se: {cluster: country}}
  few_cr2: {extends: few_classical, se: {cluster: country, type: CR2}}
  few_wild: {extends: few_classical, se: {cluster: country, bootstrap: wild}}
  study_classical: {data: grouped, formula: y ~ x}
  study_clustered: {extends: study_classical, se: {cluster: group}}
  study_cr2: {extends: study_classical, se: {cluster: group, type: CR2}}
  moderated: {data: moderated, formula: "y ~ x1 + x2 + I(x2^2) + x1:x2 + x1:I(x2^2)"}
  moderated_robust: {extends: moderated, se: HC1}
  naive: {data: feedback, formula: y ~ x + z}
  reduced: {data: feedback, formula: y ~ w + z}
  instrumented: {data: feedback, formula: y ~ z | x ~ w}

analyses:
  ols_by_hand:
    kind: compute
    data: review
    let:
      X: cbind(1, x1, x2)
      b: solve(t(X) %*% X) %*% t(X) %*% y
    columns:
      term: c("(Intercept)", "x1", "x2")
      by_hand: b
      fitted: coef(review)
      truth: c(2, 1.5, -3)
  biases:
    kind: estimates
    models: {Without x4: without_x4, Without x3: without_x3, Only x1: only_x1}
    truth: {(Intercept): 2, x1: 1, x2: -5, x3: 3, x4: 5}
  decomposition: {kind: omitted_variable_bias, long: complete, short: only_x1, of: x1}
  limit:
    kind: compute
    let:
      Sigma: [[1, -0.4, 0, 0], [-0.4, 1, 0.7, 0], [0, 0.7, 1, 0], [0, 0, 0, 1]]
      Noise: diag(c(0, 1.5^2, 0, 0))
    columns:
      term: c("x1", "x2", "x3", "x4")
      truth: c(1, -5, 3, 5)
      limit: solve(Sigma + Noise) %*% Sigma %*% truth
      estimate: coef(attenuated)[2:5]
      own_share: 1 / diag(solve(Sigma))
  reuse:
    kind: compute
    data: seed_reused
    let:
      X: cbind(1, x1, true_x2, x3, x4)
      rest: drop(u - X %*% solve(t(X) %*% X) %*% t(X) %*% u)
    columns:
      explained: 1 - var(rest) / var(u)
  curves:
    kind: predictions
    models: {Correct: correct, Linear: straight}
    over: x2
  one_prediction:
    kind: compute
    data: curved
    let:
      v: min(x2)
      row: c(1, mean(x1), v, v^2, mean(x3), mean(x1) * v)
    columns:
      at: v
      estimate: sum(row * coef(correct))
      std_error: sqrt(t(row) %*% vcov(correct) %*% row)
  curvature: {kind: test, model: correct, terms: [I(x2^2), "x1:x2"]}
  average_slope: {kind: slopes, model: correct, of: x1}
  sandwich:
    kind: compute
    data: students
    let:
      X: model.matrix(students)
      bread: solve(t(X) %*% X)
      scores: rowsum(X * residuals(students), classroom)
      meat: t(scores) %*% scores
      G: nrow(scores)
      correction: G / (G - 1) * (nrow(X) - 1) / (nrow(X) - ncol(X))
    columns:
      term: colnames(X)
      classical: sqrt(diag(vcov(students)))
      by_hand: sqrt(diag(correction * bread %*% meat %*% bread))
      built_in: sqrt(diag(vcov(classrooms)))
      ratio: by_hand / classical
  study:
    kind: monte_carlo
    models: {Classical: study_classical, Clustered: study_clustered, CR2: study_cr2}
    term: x
    truth: 2
    replications: params.replications
    vary: {G: [5, 8, 15, 25, 50, 100]}
  effect: {kind: slopes, model: moderated, of: x1, over: x2}
  effect_twice:
    kind: slopes
    models: {Classical: moderated, Robust (HC1): moderated_robust}
    of: x1
    over: x2
  effect_at: {kind: slopes, model: moderated, of: x1, at: {x2: [-2, -1, 0, 1, 2]}}
  effect_simulated: {kind: slopes, model: moderated, of: x1, at: {x2: [1]}, intervals: simulation}
  effect_by_hand:
    kind: compute
    let:
      g: c(0, 1, 0, 0, 1, 1)
    columns:
      estimate: sum(g * coef(moderated))
      std_error: sqrt(t(g) %*% vcov(moderated) %*% g)
  summit:
    kind: delta_method
    model: moderated
    of: {summit: "-(x1:x2) / (2 * x1:I(x2^2))"}

tables:
  covariances: {kind: covariance, data: review, columns: [y, x1, x2], triangle: both, caption: Covariances}
  correlations: {kind: correlation, data: review, columns: [y, x1, x2], triangle: both, caption: The same as correlations}
  ols_by_hand:
    kind: data
    data: ols_by_hand
    digits: 6
    column_digits: {truth: 1}
    labels: {by_hand: By hand, fitted: Fitted}
    caption: The formula and the fitted model
  toy: {kind: data, data: toy, digits: 1, caption: A small panel}
  recent: {kind: data, data: recent, caption: After four verbs}
  by_country: {kind: data, data: by_country, caption: One row for each country}
  noise:
    caption: Two models of pure noise
    models: {Model 1: noise_1, Model 2: noise_2}
    formats: [txt, tex, html, docx]
  linked: {kind: correlation, data: linked, columns: [x1, x2, x3, x4], caption: Correlations in the sample}
  omitted:
    caption: Leaving variables out
    models: {Complete: complete, Without $x_4$: without_x4, Without $x_3$: without_x3, Only $x_1$: only_x1}
  decomposition:
    kind: data
    data: decomposition
    digits: 3
    labels: {term: Omitted, coefficient: '$\hat\beta_j$', delta: '$\hat\delta_j$', bias: Product}
    caption: Where the gap in the coefficient of $x_1$ comes from
  limit:
    kind: data
    data: limit
    columns: [term, truth, limit, estimate]
    labels: {limit: Limit with noise, estimate: Estimate with noise}
    caption: Noise in $x_2$ moves three of the four slopes
  noisy:
    caption: Independent noise, and noise from a reused seed
    models: {No noise: complete, Own seed: attenuated, Reused seed: pitfall}
    digits: 3
    statistics: [r_squared]
  form:
    caption: The right and the wrong functional form
    models: {Correct: correct, Linear: straight}
  sandwich:
    kind: data
    data: sandwich
    digits: 5
    column_digits: {ratio: 2}
    labels: {classical: Classical, by_hand: Sandwich by hand, built_in: Sandwich built in, ratio: Ratio}
    caption: Standard errors for the classroom data
  many:
    caption: Fifty classrooms
    models: {Classical: students, Clustered: classrooms}
    uncertainty: [se, ci]
  few:
    caption: Five verdicts on one slope from eight countries
    models:
      Classical: few_classical
      Clustered, $t(n-k)$: few_residual
      Clustered, $t(G-1)$: few_clustered
      CR2: few_cr2
      Wild bootstrap: few_wild
    terms: [x]
    uncertainty: [se, ci, p]
    statistics: []
    digits: 3
    method_note: false
    notes: Standard errors in parentheses, 95% confidence intervals in brackets, $p$-values in braces.
  study:
    kind: data
    data: study
    steps:
      - select: [G, model, coverage]
      - pivot_wider: {names_from: model, values_from: coverage}
    digits: 3
    caption: Share of 95% intervals that held the true slope
  effect_at:
    kind: data
    data: effect_at
    steps:
      - mutate: {truth: 2 + 1.5 * x2 - 0.8 * x2^2}
    columns: [x2, truth, estimate, std_error, conf_low, conf_high]
    caption: The effect of $x_1$ at five values of $x_2$
  feedback:
    caption: Least squares and instrumental variables under feedback
    models: {Naive: naive, Reduced form: reduced, First stage: instrumented.first_stage, IV: instrumented}
    terms: [x, w, z, intercept]
    digits: 3
    statistics: [r_squared, first_stage_f, nobs]

figures:
  cef:
    kind: scatter
    data: review
    x: x1
    y: y
    smooth: [lm, loess]
    height: 3.2
    caption: A linear conditional mean. Loess strays from the line only where the points are few.
  projection:
    kind: projection
    caption: The fitted vector is the shadow that $y$ casts on the plane of the regressors.
  biases:
    kind: bar
    data: biases
    x: term
    y: bias
    color: model
    x_label: ""
    y_label: Estimate less true value
    labels: {model.Without x4: Without $x_4$, model.Without x3: Without $x_3$, model.Only x1: Only $x_1$}
    height: 3.3
    caption: Errors of the three short regressions. A model has no bar for a term that it leaves out.
  attenuation:
    kind: scatter
    data: linked
    steps:
      - bind_rows: mismeasured
        id: version
    labels: {version.this: True $x_2$, version.mismeasured: $x_2$ with noise}
    x: x2
    y: y
    facet: version
    color: version
    smooth: lm
    height: 3
    caption: Noise widens the cloud and flattens its line.
  wave_true: {kind: scatter, data: wave, x: x, y: y, smooth: loess, band: false, x_label: True $x$, y_limits: [-2, 2]}
  wave_observed: {kind: scatter, data: wave, x: observed, y: y, smooth: loess, band: false, x_label: $x$ with noise, y_limits: [-2, 2]}
  masking:
    kind: grid
    figures: [wave_true, wave_observed]
    height: 4.2
    caption: The same outcomes against the true regressor and against a noisy record of it, with loess curves.
  bend:
    kind: scatter
    data: curved
    x: x2
    y: y
    smooth: [lm, loess]
    height: 3.3
    caption: The loess curve bends away from the line at both ends.
  leftovers:
    kind: residuals
    model: straight
    caption: Residuals of the linear model, against its fitted values and against normal quantiles.
  curves:
    kind: curve
    data: curves
    points: true
    caption: Predictions with 95% bands, holding $x_1$ and $x_3$ at their means.
  classrooms:
    kind: scatter
    data: students
    steps:
      - summarize: {hours: mean(hours), score: mean(score)}
        by: classroom
    x: hours
    y: score
    smooth: lm
    band: false
    x_label: Mean hours of study
    y_label: Mean test score
    height: 3.2
    caption: One point for each classroom.
  accuracy:
    kind: line
    data: study
    x: G
    y: se_ratio
    color: model
    hline: 1
    x_scale: log
    x_breaks: [5, 8, 15, 25, 50, 100]
    y_limits: [0, 1.1]
    height: 2.6
    y_label: Mean standard error / true spread
    caption: An honest standard error would lie on the dashed line.
  effect:
    kind: curve
    data: effect
    height: 2.6
    caption: The effect of $x_1$ across $x_2$, with its 95% band.
  moderator: {kind: histogram, data: moderated, x: x2, height: 2.2, caption: Where the observations of $x_2$ lie.}
  effect_twice:
    kind: curve
    data: effect_twice
    height: 2.9
    caption: One curve, with bands from two covariance estimators.

document:
  body: ../reports/regression_lab.md
  layout: handout
  bibliography: ../reports/references.bib
