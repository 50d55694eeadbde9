# A column with the estimates of `terms` for each resample that `draw` gives.
resample_estimates <- function(estimate, terms, replications, draw) {
  draws <- replicate(replications, {
    drawn <- draw()
    # Some estimators draw random numbers, which must not change the resamples.
    seed <- .Random.seed
    values <- tryCatch(estimate(drawn)[terms], error = \(e) rep(NA, length(terms)))
    assign(".Random.seed", seed, globalenv())
    values
  })
  matrix(draws, length(terms))
}
