data:
  choices: {file: choices.csv}
models:
  choice: {formula: chose ~ x + town, family: logit}
analyses:
  effects: {kind: slopes, model: choice, of: town}
