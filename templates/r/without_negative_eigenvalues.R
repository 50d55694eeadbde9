# A two-way covariance with its negative eigenvalues set to zero (Cameron,
# Gelbach and Miller 2011). Adding to it keeps the digits of its small entries.
without_negative_eigenvalues <- function(vcov) {
  parts <- eigen(vcov, symmetric = TRUE)
  vcov + parts$vectors %*% (pmax(-parts$values, 0) * t(parts$vectors))
}
