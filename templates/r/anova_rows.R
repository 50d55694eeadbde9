# A table of car's Anova() or lmerTest's anova(), with regpress's columns. Where
# the tests have no sums of squares, the effect sizes come from the table `sums`.
anova_rows <- function(tests, sums = tests) {
  first <- function(names) tests[[intersect(names, names(tests))[1]]]
  rows <- data.frame(
    term = rownames(tests),
    df = first(c("Df", "NumDF")),
    statistic = first(c("F value", "F", "LR Chisq", "Chisq")),
    p_value = first(c("Pr(>F)", "Pr(>Chisq)"))
  )
  is_term <- rows$term != "Residuals"
  if ("DenDF" %in% names(tests)) {
    rows$df_residual <- tests$DenDF
    rows$partial_eta_squared <- with(rows, statistic * df / (statistic * df + df_residual))
  } else if ("Sum Sq" %in% names(sums)) {
    explained <- ifelse(is_term, sums[rows$term, "Sum Sq"], NA)
    rows$partial_eta_squared <- explained / (explained + sums["Residuals", "Sum Sq"])
  }
  if (!all(is_term) && "Sum Sq" %in% names(tests)) {
    rows$sum_sq <- tests$`Sum Sq`
    rows$mean_sq <- rows$sum_sq / rows$df
  } else if (!all(is_term)) {
    rows$df_residual <- rows$df[!is_term]
    rows <- rows[is_term, ]
  }
  rows[rows$term != "(Intercept)", ]
}
