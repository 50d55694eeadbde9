# A test's result as a row.
test_row <- function(test, result) {
  df <- c(unname(result$parameter), NA, NA)
  data.frame(
    test, statistic = unname(result$statistic), df1 = df[1], df2 = df[2],
    p_value = unname(result$p.value)
  )
}
