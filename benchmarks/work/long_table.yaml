data:
  draws:
    seed: 1
    simulate:
      name: paste("Row", 1:2000)
      a, b, c, d: mvrnorm(2000, c(0, 0, 0, 0), diag(4))
tables:
  long: {kind: data}
document:
