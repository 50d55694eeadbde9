# Every geom and every kind of figure that the exported script draws with ggplot2.
data:
  d:
    file: panel.csv
    steps:
      - drop_na
      - mutate: {day: 'as.Date("2026-01-05") + 7 * (year - 2001)'}
  years:
    from: d
    steps:
      - summarize: {low: min(y), high: max(y), y: mean(y)}
        by: [day, treated]
labels: {y: 'Cost in "dollars"'}
models:
  m: {data: d, formula: y ~ x + kind}
  robust: {extends: m, se: HC1}
  event: {data: d, formula: "y ~ i(year, treated, ref = 2006) | firm + year", se: {cluster: firm}}
analyses:
  p: {kind: predictions, model: m, over: x, points: 20, at: {kind: [low, high]}}
figures:
  cloud:
    kind: scatter
    data: d
    x: x
    y: y
    color: treated
    facet: z > 0
    smooth: [lm, loess]
    layers:
      - {geom: binned, bins: 4}
      - {geom: abline, intercept: "coef(m)[1]", slope: "coef(m)[2]", label: Model}
      - {geom: vline, at: mean(x)}
      - {geom: text, label: firm, steps: [filter: y > 6]}
      - {geom: segment, yend: fitted(m)}
  trend:
    kind: line
    data: years
    x: day
    y: y
    color: treated
    band: [low, high]
    y_format: $
    vline: 2026-02-02
    layers: [geom: step, {geom: ribbon, ymin: low, ymax: y}, {geom: errorbar, ymin: low, ymax: high}]
  spread:
    kind: histogram
    data: d
    x: y
    x_limits: [-20, 20]
    layers:
      - {geom: density}
      - {geom: function, y: "dnorm(x, mean(x), sd(x))", shade: x > 3, label: Normal}
  boxes: {data: d, x: kind, y: count + 1, color: treated, y_scale: log, layers: [geom: box]}
  bubbles:
    {kind: scatter, data: d, x: x, y: y, size: w, shape: kind, alpha: z > 0, color: z, facet: [treated, q > 0], smooth: lm,
     layers: [{geom: smooth, weights: w, size: 1}, {geom: binned, weights: w, shape: square}]}
  heat: {data: years, x: day, y: factor(treated), color: y, layers: [tile, {geom: text, label: y}]}
  stack:
    {data: years, x: day, y: abs(y), color: treated, colors: {1: red},
     layers: [{geom: area, alpha: 0.5}, {geom: rect, xmin: 2026-01-12, xmax: 2026-01-26}]}
  violins: {data: d, x: kind, y: y, color: treated, layers: [violin, box, jitter]}
  bars: {kind: bar, data: d, x: region, color: kind, horizontal: true}
  estimates: {kind: coefficients, models: [m, robust]}
  path: {kind: coefficients, model: event}
  curves: {kind: curve, data: p, points: true}
  lifetimes: {kind: survival, data: d, time: count, event: z > 0, color: treated}
  leftovers: {kind: residuals, model: m, panels: [fitted, qq, scale, leverage]}
