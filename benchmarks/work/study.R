set.seed(1)
once <- function(G) {
  g <- rep(1:G, each = 30)
  x <- rnorm(30 * G) + rnorm(G)[g]
  y <- x + rnorm(30 * G) + 3 * rnorm(G)[g]
  fit <- lm(y ~ x)
  c(coef(fit)[2], sqrt(c(vcov(fit)[2, 2], sandwich::vcovCL(fit, g)[2, 2])))
}
write.csv(sapply(c(5, 8, 15, 25, 50, 100), function(G) rowMeans(replicate(500, once(G)))), "study.csv")
