# The tests of proportional hazards, for each term and for all of them.
zph_rows <- function(model) {
  tests <- cox.zph(model)$table
  data.frame(
    test = "proportional_hazards", term = rownames(tests),
    statistic = tests[, "chisq"], df1 = tests[, "df"], df2 = NA, p_value = tests[, "p"]
  )
}
