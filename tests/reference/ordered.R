# R's answers for ordered outcomes. From this folder: Rscript ordered.R
suppressMessages({ library(ordinal); library(sandwich); library(marginaleffects) })
d <- read.csv("panel.csv")
d$grade <- cut(d$y, c(-Inf, 0, 1, 2.5, Inf), labels = c("a", "b", "c", "d"))
exact <- clm.control(gradTol = 1e-11)

answer <- function(m, vcov = stats::vcov(m), ...) {
  list(terms = names(coef(m)), estimate = unname(coef(m)), std_error = unname(sqrt(diag(vcov))),
       fit = list(log_likelihood = as.numeric(logLik(m)), aic = AIC(m), ...))
}
# sandwich has scores for polr, which gives them here at clm's more exact estimates.
polr_at <- function(m, ...) {
  MASS::polr(formula(m), d, start = c(m$beta, m$alpha), control = list(maxit = 0), ...)
}
robust <- function(m, meat) {
  order <- c(names(m$beta), names(m$alpha))
  bread <- vcov(m)[order, order]
  sandwich <- bread %*% meat %*% bread
  sandwich[names(coef(m)), names(coef(m))]
}
averages <- function(rows) list(estimate = rows$estimate, std_error = rows$std.error)

logit <- clm(grade ~ x + z + kind, data = d, control = exact)
null <- clm(grade ~ 1, data = na.omit(d))
weighted <- clm(grade ~ x + z + offset(q), data = d, weights = w, control = exact)
scores <- estfun(polr_at(logit))
n <- nrow(scores)
summed <- rowsum(scores, na.omit(d)$firm)
correction <- nrow(summed) / (nrow(summed) - 1) * (n - 1) / (n - ncol(scores))
answers <- list(
  logit = answer(logit, pseudo_r_squared = 1 - logit$logLik / null$logLik),
  weighted = answer(weighted),
  robust = answer(logit, robust(logit, crossprod(scores))),
  clustered = answer(logit, robust(logit, correction * crossprod(summed))),
  probabilities = averages(predictions(logit, newdata = data.frame(x = 1, z = -0.5, kind = "low")))
)
jsonlite::write_json(answers, "ordered.json", auto_unbox = TRUE, digits = 12)
