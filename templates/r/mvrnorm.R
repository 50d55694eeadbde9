# Multivariate normal draws. The eigenvectors' signs, and their directions where
# eigenvalues tie, are fixed, so the draws are the same on every processor.
mvrnorm <- function(n, mu, Sigma, signs = 1) {
  parts <- eigen(Sigma, symmetric = TRUE)
  tie <- cumsum(c(TRUE, -diff(parts$values) > 1e-9 * parts$values[1]))
  vectors <- NULL
  for (tied in split(seq_along(mu), tie)) {
    projector <- tcrossprod(parts$vectors[, tied, drop = FALSE])
    for (axis in seq_along(mu)) {
      size <- sqrt(sum(projector[, axis]^2))
      if (size < 1e-6) next
      direction <- projector[, axis] / size
      projector <- projector - tcrossprod(direction)
      last <- tail(direction[abs(direction) > 1e-9], 1)
      vectors <- cbind(vectors, direction * sign(last))
    }
  }
  root <- t(vectors) * signs * sqrt(pmax(parts$values, 0))
  sweep(matrix(rnorm(n * length(mu)), n) %*% root, 2, mu, "+")
}
