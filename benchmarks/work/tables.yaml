data:
  cps: {file: cps1985.csv}
models:
  short: {formula: log(wage) ~ education}
  long: {formula: log(wage) ~ education + experience + I(experience^2), se: HC1}
tables:
  main: {models: [short, long], formats: [tex, html]}
