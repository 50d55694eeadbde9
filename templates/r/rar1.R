# A stationary AR(1) series whose innovations have this standard deviation.
rar1 <- function(n, rho, sd = 1) {
  shocks <- rnorm(n, 0, sd)
  shocks[1] <- shocks[1] / sqrt(1 - rho^2)
  as.numeric(stats::filter(shocks, rho, method = "recursive"))
}
