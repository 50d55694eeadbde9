data:
  draws:
    seed: 1
    simulate:
      g: rep(1:50, each = 2000)
      a, b, c: mvrnorm(100000, c(0, 0, 0), diag(3))
      y: a + rnorm(100000) + rep(rnorm(50), each = 2000)
models:
  wild: {formula: y ~ a + b + c, se: {cluster: g, bootstrap: wild}}
