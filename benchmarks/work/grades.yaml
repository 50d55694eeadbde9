data:
  ratings: {file: ratings.csv, factors: {grade: [v, w, x, y, z]}}
models:
  ordered: {formula: grade ~ a + b + c + d + e + f, family: ordered_logit}
  unordered: {extends: ordered, family: multinomial}
tables:
  main: {models: [ordered, unordered], formats: tex}
