data:
  draws:
    seed: 1
    let: {G: 100}
    simulate:
      g: rep(1:G, each = 30)
      x: rnorm(30 * G) + rep(rnorm(G), each = 30)
      y: x + rnorm(30 * G) + 3 * rep(rnorm(G), each = 30)
models:
  classical: {formula: y ~ x}
  clustered: {extends: classical, se: {cluster: g}}
analyses:
  study:
    kind: monte_carlo
    models: [classical, clustered]
    term: x
    truth: 1
    replications: 500
    vary: {G: [5, 8, 15, 25, 50, 100]}
