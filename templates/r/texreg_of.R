# Estimates as a column for texreg, with p-values from t with `df` degrees of
# freedom. Those named in `untested` get no stars and are not exponentiated.
texreg_of <- function(rows, model = NULL, df = Inf, untested = NULL,
                      exponentiate = FALSE) {
  rows <- rows[!is.na(rows$estimate), ]
  name <- paste0(rows$equation, ifelse(rows$equation == "", "", ":"), rows$term)
  name <- gsub("[ `]", "", name)
  tested <- !name %in% untested
  p <- 2 * pt(-abs(rows$estimate / rows$std_error), df)
  is_ratio <- exponentiate & tested
  estimate <- ifelse(is_ratio, exp(rows$estimate), rows$estimate)
  used <- tryCatch(as.numeric(nobs(model)), error = function(e) numeric(0))
  createTexreg(
    name, estimate,
    se = rows$std_error * ifelse(is_ratio, estimate, 1),
    pvalues = ifelse(tested & !is.na(p), p, 1),
    gof.names = rep("Num. obs.", length(used)), gof = used,
    gof.decimal = rep(FALSE, length(used))
  )
}
