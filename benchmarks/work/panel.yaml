data:
  panel: {file: panel.csv}
term_sets:
  few: [a, b, c, d]
  all: [..few, e, f, g, h]
defaults:
  models: {se: {cluster: unit}}
models:
  one: {formula: y ~ a}
  few: {formula: y ~ ..few}
  all: {formula: y ~ ..all}
  units: {formula: y ~ ..few | unit}
  both: {formula: y ~ ..few | unit + period}
  full: {formula: y ~ ..all | unit + period}
tables:
  main: {models: [one, few, all, units, both, full], formats: tex}
