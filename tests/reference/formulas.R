# R's answers for fixed effects, trends and splines, on panel.csv, and broom's files. From this folder: Rscript formulas.R
suppressMessages({ library(sandwich); library(fixest); library(splines); library(estimatr); library(marginaleffects) })
setFixest_notes(FALSE)
d <- read.csv("panel.csv")
complete <- subset(na.omit(d), firm != 24)
slopes <- c("x", "z")
answer <- function(m, vcov = stats::vcov(m), terms = slopes, ...) {
  list(terms = I(terms), estimate = I(unname(coef(m)[terms])), std_error = I(unname(sqrt(diag(vcov))[terms])), fit = list(...))
}
from_lm <- function(m, ...) answer(m, ..., df_residual = df.residual(m), adj_r_squared = summary(m)$adj.r.squared)
answers <- list()

redundant <- lm(y ~ x + z + factor(firm) + interaction(region, year) + kind, complete)
answers$redundant <- from_lm(redundant)
answers$redundant_robust <- from_lm(redundant, vcovHC(redundant, "HC1"))
trends <- lm(y ~ x + z + factor(firm) * I(year - 2006) + factor(year), complete, weights = w)
answers$trends <- from_lm(trends)
answers$trends_hc3 <- from_lm(trends, vcovHC(trends, "HC3"))
answers$small_trends <- from_lm(lm(y ~ x + z + factor(firm) + kind * (q + w), complete))
answers$trends_clustered <- answer(feols(y ~ x + z | firm[q] + year, complete, cluster = ~firm, fixef.tol = 1e-11))
answers$trends_cr2 <- answer(lm_robust(y ~ x + z + factor(firm) * q + factor(year), complete, clusters = firm))
answers$trends_poisson <- answer(glm(count ~ x + z + region * q, poisson, d, control = glm.control(1e-14)))

# Averages over the sample at x = 1, with dummies.
average <- function(m, ...) as.list(avg_predictions(m, variables = list(x = 1), type = "response", ...)[c("estimate", "std.error")])
answers$average_linear <- average(lm(y ~ x + z + region + kind, d), vcov = "HC1")
counts <- glm(count ~ x + z + region + kind, poisson, d, control = glm.control(1e-14))
answers$average_poisson <- average(counts, vcov = vcovCL(counts, ~firm, type = "HC1"))
answers$average_logit <- average(glm(event ~ x + z + region, binomial, d, control = glm.control(1e-14)))

calls <- c("ns(x, 4)", "ns(x, df = 1)", "ns(x, df = 2)", "ns(x, df = 7, intercept = TRUE)", "ns(count, df = 8)",
           "ns(x, knots = c(-1, 0.5), Boundary.knots = c(-2, 2))", "bs(x, df = 6)", "bs(x)", "bs(count, df = 9)",
           "bs(x, knots = c(0, 1), degree = 1)", "bs(x, df = 5, degree = 2, intercept = TRUE)")
answers$splines <- sapply(calls, simplify = FALSE, function(call) suppressWarnings({
  basis <- eval(str2lang(call), d)
  list(first_rows = unclass(basis)[1:3, , drop = FALSE], beyond = unclass(predict(basis, c(-9, 0.25, 40)))[, , drop = FALSE])
}))
jsonlite::write_json(answers, "formulas.json", auto_unbox = TRUE, digits = 12)

dir.create("broom", showWarnings = FALSE)
written <- function(name, m, ...) {
  write.csv(broom::tidy(m, ...), sprintf("broom/%s_tidy.csv", name))
  readr::write_csv(broom::glance(m), sprintf("broom/%s_glance.csv", name))
}
written("lm", lm(y ~ x + kind, d, subset = firm < 4))
written("ratios", glm(event ~ x + z, binomial, d, control = glm.control(1e-14)), exponentiate = TRUE)
written("cox", survival::coxph(survival::Surv(count + 1, event) ~ x + z, d, robust = TRUE))
written("multinom", nnet::multinom(kind ~ x, d, trace = FALSE))
written("polr", MASS::polr(factor(pmin(count, 2)) ~ x, d, Hess = TRUE))
