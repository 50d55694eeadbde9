# The values of `f` at a fit's estimates, and their covariance by the delta
# method. `rows` are the estimates, as `estimates_of` gives them.
of_coefficients <- function(f, rows, vcov) {
  known <- !is.na(rows$estimate)
  names <- ifelse(rows$equation == "", rows$term, paste0(rows$equation, ":", rows$term))
  b <- setNames(rows$estimate, names)[known]
  vcov <- as.matrix(vcov)
  if (nrow(vcov) > length(b)) vcov <- vcov[which(known), which(known), drop = FALSE]
  jacobian <- numDeriv::jacobian(function(x) f(setNames(x, names(b))), b)
  list(value = f(b), vcov = jacobian %*% vcov %*% t(jacobian))
}
