# The values of `f` at a fit's estimates, and their covariance by the delta
# method. `rows` are the estimates, as `estimates_of` gives them.
of_coefficients <- function(f, rows, vcov) {
  known <- !is.na(rows$estimate)
  names <- ifelse(rows$equation == "", rows$term, paste0(rows$equation, ":", rows$term))
  b <- setNames(rows$estimate, names)[known]
  vcov <- as.matrix(vcov)
  if (nrow(vcov) > length(b)) vcov <- vcov[which(known), which(known), drop = FALSE]
  # By default, a coefficient near zero would be varied by far more than its size.
  steps <- list(zero.tol = 1e-300)
  gradients <- numDeriv::jacobian(\(x) f(setNames(x, names(b))), b, method.args = steps)
  # A term without a variance must not blank the values that do not depend on it.
  used <- colSums(gradients != 0) > 0
  jacobian <- gradients[, used, drop = FALSE]
  vcov <- vcov[used, used, drop = FALSE]
  list(value = f(b), gradients = gradients, vcov = jacobian %*% vcov %*% t(jacobian))
}
