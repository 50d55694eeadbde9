title: Group {{ params.group }}
params: {group: 1}
data:
  all:
    seed: 1
    simulate:
      group: rep(1:200, each = 500)
      x: rnorm(100000)
      y: x + rnorm(100000)
  own:
    from: all
    steps: [filter: group == params.group]
models:
  own: {data: own, formula: y ~ x}
tables:
  main: {models: own}
figures:
  cloud: {kind: scatter, data: own, x: x, y: y, smooth: lm}
document: {formats: [html, pdf]}
for_each: {group: all.group}
