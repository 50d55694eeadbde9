# mice's and marginaleffects' answers for pooled models. From this folder: Rscript pooled.R
# It also writes imputed.csv: simulated patients, and five imputations of them.
suppressMessages({ library(mice); library(marginaleffects); library(survival); library(sandwich) })
set.seed(8)
n <- 96
d <- data.frame(clinic = rep(1:12, each = 8), arm = factor(rep(c("control", "drug"), n / 2)), z = round(rnorm(n), 2))
d$x <- round(d$z + rnorm(n), 2)
d$stage <- cut(d$x + rlogis(n), c(-Inf, -0.8, 0.8, Inf), c("a", "b", "c"))
d$y <- round(1 + 0.6 * d$x + 0.7 * (d$arm == "drug") + rnorm(12)[d$clinic] + rnorm(n), 2)
d$event <- rbinom(n, 1, plogis(0.7 * d$x))
d$visits <- rpois(n, exp(0.5 + 0.3 * d$x + rnorm(n, sd = 0.7)))
d$time <- round(rexp(n, exp(0.4 * d$x)), 2) + 0.01
d$w <- sample(1:4, n, TRUE)
for (name in c("x", "y", "stage")) d[sample(n, 18), name] <- NA
imp <- mice(d, m = 5, printFlag = FALSE)
long <- complete(imp, "long", include = TRUE)
write.csv(long, "imputed.csv", row.names = FALSE, na = "", quote = FALSE)
sets <- complete(imp, "all")

each <- function(fit) as.mira(lapply(sets, fit))
rows <- function(fits, ...) {
  pooled <- pool(fits, ...)
  s <- summary(pooled, conf.int = TRUE)
  list(estimate = s$estimate, std_error = s$std.error, df = s$df, p_value = s$p.value, conf_low = s$conf.low,
       fmi = pooled$pooled$fmi)
}
# For estimates and variances that mice cannot read from a model.
by_hand <- function(estimates, variances, dfcom) {
  estimates <- rbind(estimates); variances <- rbind(variances)
  parts <- lapply(seq_len(nrow(estimates)), \(i) pool.scalar(estimates[i, ], variances[i, ], n = dfcom + 1, k = 1))
  list(estimate = sapply(parts, \(p) p$qbar), std_error = sapply(parts, \(p) sqrt(p$t)), df = sapply(parts, \(p) p$df))
}
of_fits <- function(fit, covariance, dfcom, coefficients = coef) {
  fits <- lapply(sets, fit)
  by_hand(sapply(fits, coefficients), sapply(fits, \(m) diag(as.matrix(covariance(m)))), dfcom)
}
of_results <- function(result, dfcom) {
  results <- lapply(sets, result)
  by_hand(sapply(results, \(r) r$estimate), sapply(results, \(r) r$std.error^2), dfcom)
}
d1 <- function(full, reduced) setNames(as.list(D1(full, reduced)$result[1, 1:4]), c("statistic", "df1", "df2", "p_value"))
tight <- glm.control(1e-12)

ols <- with(imp, lm(y ~ x + arm + stage))
logit <- each(\(s) glm(event ~ x + arm + stage, binomial, s, control = tight))
logit_of <- function(s) glm(event ~ x + arm + stage, binomial, s, control = tight)
slopes <- avg_slopes(with(imp, lm(y ~ x * arm)), variables = "x")
drug <- lapply(sets, \(s) s[s$arm == "drug", ])

jsonlite::write_json(list(
  models = list(
    ols = rows(ols),
    weighted = rows(each(\(s) lm(y ~ x + arm, s, weights = w))),
    logit = rows(logit),
    poisson = rows(each(\(s) glm(visits ~ x + arm, poisson, s, control = tight))),
    cox = rows(each(\(s) coxph(Surv(time, event) ~ x + arm, s))),
    ordered = rows(each(\(s) MASS::polr(stage ~ x + arm, s, Hess = TRUE, control = list(reltol = 1e-14)))),
    spline = rows(each(\(s) lm(y ~ poly(x, 2), s))),
    clustered = of_fits(\(s) lm(y ~ x + arm, s), \(m) vcovCL(m, d$clinic, type = "HC1"), 11),
    absorbed = of_fits(\(s) fixest::feols(y ~ x + arm | clinic, s, vcov = "iid"), vcov, n - 14),
    instrumented = of_fits(\(s) fixest::feols(y ~ 1 | x ~ z, s, vcov = "iid"), vcov, n - 2)
  ),
  mixed = of_fits(\(s) lme4::lmer(y ~ x + arm + (1 | clinic), s), vcov, 1, lme4::fixef)[1:2],
  split = rows(as.mira(lapply(drug, \(s) lm(y ~ x + z, s)))),
  r_squared = pool.r.squared(ols)[1], adj_r_squared = pool.r.squared(ols, adjusted = TRUE)[1],
  stage = d1(ols, with(imp, lm(y ~ x + arm))),
  overall = d1(ols, with(imp, lm(y ~ 1))),
  logit_stage = d1(logit, each(\(s) glm(event ~ x + arm, binomial, s, control = tight))),
  slopes = list(estimate = slopes$estimate, std_error = slopes$std.error),
  risks = of_results(\(s) avg_predictions(logit_of(s), variables = "arm"), n - 5),
  risk_slopes = of_results(\(s) avg_slopes(logit_of(s), variables = "x"), n - 5),
  line = of_results(\(s) predictions(lm(y ~ x, s), newdata = data.frame(x = range(long$x, na.rm = TRUE))), n - 2),
  ratio = of_results(\(s) hypotheses(lm(y ~ x + arm + stage, s), "x / armdrug = 0"), n - 5),
  stage_counts = as.vector(table(long$stage[long$.imp > 0]) / 5)
), "pooled.json", digits = NA, auto_unbox = FALSE)
