data:
  adoption: {file: adoption.csv, panel: {unit: unit, time: year}}
models:
  event: {kind: did, formula: y ~ x, cohort: cohort}
tables:
  main: {models: event, formats: tex}
