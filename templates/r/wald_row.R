# The F test that the values from `of_coefficients` are all zero. `df_of`
# gives its degrees of freedom, where they depend on the derivatives.
wald_row <- function(tested, df = Inf, df_of = NULL) {
  if (!is.null(df_of)) df <- df_of(tested$gradients)
  df1 <- length(tested$value)
  statistic <- sum(tested$value * solve(tested$vcov, tested$value, tol = 0)) / df1
  p_value <- pf(statistic, df1, df, lower.tail = FALSE)
  data.frame(statistic, df1, df2 = df, p_value)
}
