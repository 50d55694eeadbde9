data:
  choices: {file: choices.csv}
models:
  choice: {formula: chose ~ x + z + region, family: logit}
analyses:
  chances: {kind: predictions, model: choice, over: x, average: true, intervals: simulation}
