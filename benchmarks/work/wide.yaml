data:
  wide: {file: wide.dta}
models:
  line: {formula: v1 ~ v2}
tables:
  main: {models: line}
  described: {kind: summary, columns: [v1, v2]}
figures:
  spread: {kind: histogram, x: v1}
