# Estimates as a column for texreg, with p-values from t with `df` degrees of
# freedom. Those named in `untested` get no stars and are not exponentiated.
texreg_of <- function(rows, model = NULL, df = Inf, untested = NULL,
                      exponentiate = FALSE) {
  rows <- cbind(rows, df)[!is.na(rows$estimate), ]
  name <- paste0(rows$equation, ifelse(rows$equation == "", "", ":"), rows$term)
  name <- gsub("[ `]", "", name)
  tested <- !name %in% untested
  p <- 2 * pt(-abs(rows$estimate / rows$std_error), rows$df)
  is_ratio <- exponentiate & tested
  estimate <- ifelse(is_ratio, exp(rows$estimate), rows$estimate)
  used <- tryCatch(as.numeric(nobs(model)), error = function(e) numeric(0))
  gof <- setNames(used, rep("Num. obs.", length(used)))
  if (identical(class(model), "lm")) {
    fit <- summary(model)
    gof <- c("R$^2$" = fit$r.squared, "Adj. R$^2$" = fit$adj.r.squared, gof)
  }
  createTexreg(
    name, estimate,
    se = rows$std_error * ifelse(is_ratio, estimate, 1),
    pvalues = ifelse(tested & !is.na(p), p, 1),
    gof.names = as.character(names(gof)), gof = unname(gof),
    gof.decimal = names(gof) != "Num. obs."
  )
}
