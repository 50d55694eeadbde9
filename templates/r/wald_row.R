# The F test that the values from `of_coefficients` are all zero.
wald_row <- function(tested, df = Inf) {
  df1 <- length(tested$value)
  statistic <- sum(tested$value * solve(tested$vcov, tested$value, tol = 0)) / df1
  p_value <- pf(statistic, df1, df, lower.tail = FALSE)
  data.frame(statistic, df1, df2 = df, p_value)
}
