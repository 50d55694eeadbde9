# R's answers for tests/analyses/test_design_inference.py and test_bootstrap.py. Run in this folder; it reads panel.csv,
# pupils.csv and adoption.csv, and writes design_inference.json.
suppressPackageStartupMessages({
  library(car)
  library(clubSandwich)
  library(fixest)
  library(lmerTest)
  library(lmtest)
  library(sandwich)
  library(survival)
})
d <- read.csv("panel.csv", stringsAsFactors = TRUE)
complete <- d[!is.na(d$x) & !is.na(d$y), ]
pupils <- read.csv("pupils.csv", stringsAsFactors = TRUE)
columns <- function(...) lapply(list(...), function(values) I(unname(values)))
rows_for <- function(fit, pattern) diag(length(coef(fit)))[grepl(pattern, names(coef(fit))), , drop = FALSE]

# A variable's test takes its powers and interactions.
curved <- lm(y ~ x * kind + I(x^2) + z, d, weights = w)
variable <- linearHypothesis(curved, rows_for(curved, "x"), vcov. = vcovHC(curved, "HC1"))

# Raw powers of the year. The centred model has the same fit and is well conditioned.
centred <- lm(y ~ poly(I(year - 2003), 3, raw = TRUE), d)
years <- model.matrix(~ poly(I(year - 2003), 3, raw = TRUE), data.frame(year = c(2001, 2003, 2006)))
robust <- vcovHC(centred, "HC1")

# Degrees of freedom of contrasts.
mixed <- lmer(score ~ x * shift + (x | school), pupils, control = lmerControl(optimizer = "bobyqa"))
slope <- contest(mixed, c(0, 1, 0, 1), joint = FALSE)
both <- contest(mixed, rbind(c(0, 1, 0, 0), c(0, 0, 0, 1)))
small <- lm(y ~ x + z + kind, complete, weights = w)
cr2 <- vcovCR(small, complete$region, type = "CR2", inverse_var = FALSE)
cr2_sum <- Wald_test(small, rbind(c(0, 1, 1, 0, 0)), cr2)
by_firm <- vcovCR(small, complete$firm, type = "CR2", inverse_var = FALSE)
cr2_joint <- Wald_test(small, rows_for(small, "kind|z"), by_firm)

# Two-way covariances with negative eigenvalues.
two_way <- function(formula, data) {
  fit <- suppressWarnings(feols(formula, data, cluster = ~ region + year, notes = FALSE))
  stopifnot(min(eigen(suppressWarnings(vcov(fit, cluster = ~ region + year, vcov_fix = FALSE)))$values) < -1e-6)
  columns(estimate = coef(fit), std_error = se(fit))
}

# Two instrumented terms. Everything is first taken net of the control.
net <- function(name) resid(lm(complete[[name]] ~ treated, complete))
endogenous <- cbind(net("x"), net("count"))
instruments <- cbind(net("q"), net("w"), net("z"))
residual_df <- nrow(complete) - 5
conditional_f <- function(own, covariance) {
  other <- endogenous[, 3 - own]
  projected <- fitted(lm(other ~ 0 + instruments))
  left <- endogenous[, own] - other * sum(projected * endogenous[, own]) / sum(projected * other)
  fit <- lm(left ~ q + w + z + treated, complete)
  drop(coef(fit)[2:4] %*% solve(covariance(fit)[2:4, 2:4], coef(fit)[2:4])) / 2
}
first_stage <- lm(endogenous ~ 0 + instruments)
r_squared <- min(cancor(instruments, endogenous)$cor)^2
# Kleibergen and Paap's (2006) equations 12, 16 and 18, for a rank of 1.
matrix_root <- function(m) with(eigen(m), vectors %*% diag(sqrt(values), nrow(m)) %*% t(vectors))
left_scale <- chol(crossprod(instruments))
right_scale <- solve(chol(crossprod(endogenous)))
theta <- left_scale %*% coef(first_stage) %*% right_scale
parts <- svd(theta, nu = 3)
a <- parts$u[, 2:3] %*% solve(parts$u[2:3, 2:3]) %*% matrix_root(tcrossprod(parts$u[2:3, 2:3]))
selection <- kronecker(t(parts$v[, 2]), t(a))
scaling <- kronecker(t(right_scale), left_scale)
of_theta <- scaling %*% sandwich(first_stage) %*% t(scaling) * nrow(complete) / residual_df
lambda <- selection %*% c(theta)

# Ratios are tested against 1.
cox <- coxph(Surv(w, event) ~ z + treated, d)
risk <- predict(cox, data.frame(z = 1, treated = 1), se.fit = TRUE)
logit <- glm(event ~ z + treated, binomial, d, control = glm.control(epsilon = 1e-12))
ratio <- deltaMethod(logit, "exp(z)", rhs = 1)

plain <- lm(y ~ x + z, complete)
fitted_powers <- lm(y ~ x + z + I(fitted(plain)^2) + I(fitted(plain)^3), complete)
reset <- linearHypothesis(fitted_powers, rows_for(fitted_powers, "fitted"),
                          vcov. = sandwich::vcovCL(fitted_powers, complete$firm, type = "HC1"))

# Bootstraps, with the draws that the manual describes.
boot <- function(replications, estimate) {
  set.seed(7)
  draws <- matrix(replicate(replications, estimate()), ncol = replications)
  columns(std_error = apply(draws, 1, sd))
}
whole_groups <- function(data, group) {
  members <- split(seq_len(nrow(data)), data[[group]])
  drawn <- members[sample(length(members), replace = TRUE)]
  cbind(data[unlist(drawn), ], copy = rep(seq_along(drawn), lengths(drawn)))
}
varying <- subset(d, ave(event, firm) > 0 & ave(event, firm) < 1)
rao_wu <- function(data) {
  do.call(rbind, lapply(split(data, data$region), function(stratum) {
    units <- split(stratum, stratum$firm)
    drawn <- do.call(rbind, units[sample(length(units), length(units) - 1, replace = TRUE)])
    cbind(drawn, scale = length(units) / (length(units) - 1))
  }))
}
weighted_effect <- function(data, scale = rep(1, nrow(data))) {
  score <- fitted(suppressWarnings(glm(event ~ z + q, binomial, data, weights = scale)))
  data$weight <- scale * ifelse(data$event == 1, 1 / score, 1 / (1 - score))
  coef(lm(y ~ event, data, weights = weight))
}
bootstraps <- list(
  mixed = boot(12, function() {
    drawn <- whole_groups(pupils, "school")
    fixef(suppressMessages(lmer(score ~ x + (1 | copy / class), drawn)))
  }),
  conditional = boot(30, function() {
    drawn <- whole_groups(varying, "firm")
    coef(clogit(event ~ z + strata(copy), drawn))
  }),
  survey = boot(30, function() {
    drawn <- rao_wu(d)
    coef(lm(y ~ x, drawn, weights = w * scale, subset = firm %% 3 != 0))
  }),
  blocks = boot(30, function() {
    periods <- split(complete, complete$year)
    starts <- sample(length(periods), ceiling(length(periods) / 3), replace = TRUE)
    drawn <- (c(outer(0:2, starts - 1, "+")) %% length(periods) + 1)[seq_along(periods)]
    coef(lm(y ~ x, do.call(rbind, periods[drawn])))
  }),
  two_steps = boot(30, function() weighted_effect(d[sample(nrow(d), replace = TRUE), ])),
  two_steps_of_a_survey = boot(30, function() with(list(drawn = rao_wu(d)), weighted_effect(drawn, drawn$scale))),
  two_steps_by_group = boot(30, function() {
    drawn <- whole_groups(d, "firm")
    drawn$residual <- resid(lm(q ~ z, drawn))
    means <- aggregate(cbind(residual, count) ~ copy, drawn, mean)
    coef(lm(count ~ residual, means))
  }),
  two_steps_with_a_lag = boot(30, function() {
    d$earlier <- d$z[match(paste(d$firm, d$year - 1), paste(d$firm, d$year))]
    drawn <- d[sample(nrow(d), replace = TRUE), ]
    coef(lm(drawn$count ~ resid(lm(q ~ earlier, drawn, na.action = na.exclude))))
  }),
  two_steps_with_a_basis = boot(30, function() {
    basis <- poly(resid(lm(q ~ z, d)), 2)
    drawn <- d[sample(nrow(d), replace = TRUE), ]
    coef(lm(drawn$count ~ predict(basis, resid(lm(q ~ z, drawn)))))
  })
)

answers <- list(
  variable = columns(statistic = variable$F[2], df1 = variable$Df[2], p_value = variable$`Pr(>F)`[2]),
  powers = columns(estimate = drop(years %*% coef(centred)), std_error = sqrt(rowSums(years %*% robust * years))),
  all_powers = columns(statistic = linearHypothesis(centred, rows_for(centred, "year"), vcov. = robust)$F[2]),
  mixed_slope = columns(estimate = slope$Estimate, std_error = slope$`Std. Error`, p_value = slope$`Pr(>|t|)`,
                        conf_low = slope$lower),
  mixed_joint = columns(statistic = both$`F value`, df2 = both$DenDF),
  cr2_sum = columns(statistic = cr2_sum$Fstat, df2 = cr2_sum$df_denom, p_value = cr2_sum$p_val),
  cr2_joint = columns(statistic = cr2_joint$Fstat, df2 = cr2_joint$df_denom, p_value = cr2_joint$p_val),
  two_way = two_way(y ~ x + z + q + w + kind, d),
  two_way_with_effects = two_way(y ~ x + z + q + w + kind | firm + year, d),
  strength = list(
    iid = list(first_stage_f = min(conditional_f(1, vcov), conditional_f(2, vcov)),
               cragg_donald = r_squared / (1 - r_squared) * residual_df / 3),
    HC1 = list(first_stage_f = min(sapply(1:2, conditional_f, function(fit) vcovHC(fit, "HC1"))),
               kleibergen_paap = drop(t(lambda) %*% solve(selection %*% of_theta %*% t(selection), lambda)) / 3)
  ),
  risk = columns(estimate = exp(risk$fit), p_value = 2 * pnorm(-abs(risk$fit / risk$se.fit))),
  ratio = columns(estimate = ratio$Estimate, statistic = ratio$`z value`, p_value = ratio$`Pr(>|z|)`),
  robust_reset = columns(statistic = reset$F[2]),
  bootstraps = bootstraps
)
jsonlite::write_json(answers, "design_inference.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
