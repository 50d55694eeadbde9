# The Wald test of the powers that `with_fitted_powers` added to a model.
robust_reset_row <- function(model, vcov, df = Inf) {
  powers <- intersect(c(".square", ".cube"), names(na.omit(coef(model))))
  tested <- list(value = coef(model)[powers], vcov = vcov[powers, powers, drop = FALSE])
  cbind(test = "robust_reset", wald_row(tested, df))
}
