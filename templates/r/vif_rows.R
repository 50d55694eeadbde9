# Variance inflation factors as rows; generalised for terms of several columns.
vif_rows <- function(model) {
  factors <- as.matrix(car::vif(model))
  data.frame(
    test = "vif", term = rownames(factors), statistic = factors[, 1],
    df1 = if (ncol(factors) > 1) factors[, "Df"] else 1, df2 = NA, p_value = NA
  )
}
