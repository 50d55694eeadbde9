data:
  jobs: {file: movers.csv}
models:
  wages: {formula: y ~ x | worker + firm, se: {cluster: firm}}
