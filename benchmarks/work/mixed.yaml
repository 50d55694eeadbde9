data:
  ratings: {file: ratings.csv}
models:
  crossed: {formula: score ~ a + b + c + d + e + f + (1 | rater) + (1 | product)}
tables:
  main: {models: crossed, formats: tex}
