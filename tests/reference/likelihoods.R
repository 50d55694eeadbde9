# R's answers for counts, categories, censoring and survival, on panel.csv. From this folder: Rscript likelihoods.R
suppressMessages({ library(sandwich); library(fixest); library(survival); library(splines); library(marginaleffects) })
setFixest_notes(FALSE)
d <- read.csv("panel.csv")
d$time <- d$count + 1
d$start <- d$year %% 3 - 1.5
exact <- glm.control(epsilon = 1e-14, maxit = 200)

answer <- function(m, vcov = stats::vcov(m), estimate = coef(m), ...) {
  list(terms = I(names(estimate)), estimate = I(unname(estimate)), std_error = I(unname(sqrt(diag(vcov)))),
       fit = list(log_likelihood = as.numeric(logLik(m)), aic = AIC(m), ...))
}
with_x <- subset(d, !is.na(x))
answers <- list()

# Weights, trials and offsets.
grouped <- glm(cbind(count, 2 + event) ~ x + z, binomial, d, control = exact)
answers$grouped <- answer(grouped, deviance = deviance(grouped), bic = BIC(grouped))
answers$grouped_robust <- answer(grouped, vcovHC(grouped, "HC1"))
answers$grouped_weighted <- answer(glm(cbind(count, 2 + event) ~ x + z, binomial("probit"), d, weights = w, control = exact))
answers$cases <- answer(glm(event ~ x + z, binomial, d, weights = count, control = exact))
answers$cases$fit <- list(deviance = deviance(glm(event ~ x + z, binomial, d, weights = count, control = exact)))
exposure <- glm(count ~ x + z, poisson, d, weights = w, control = exact)
answers$exposure <- answer(exposure, deviance = deviance(exposure))
answers$sampled <- answer(exposure, vcovHC(exposure, "HC1"))
offset <- glm(count ~ x + offset(log(w)), poisson, d, control = exact)
null <- glm(count ~ offset(log(w)), poisson, with_x, control = exact)
answers$offset <- answer(offset, pseudo_r_squared = 1 - as.numeric(logLik(offset) / logLik(null)))

# Group effects in a logit. `rare` never varies in several firms.
with_x$rare <- with_x$event * (with_x$z > 0.3)
varying <- subset(with_x, ave(rare, firm) > 0 & ave(rare, firm) < 1)
dummies <- glm(rare ~ x + q + factor(firm), binomial, varying, control = exact)
answers$logit_dummies <- answer(dummies, nobs = nobs(dummies))
answers$logit_within <- answer(dummies, vcov(dummies)[2:3, 2:3], coef(dummies)[2:3], nobs = nobs(dummies))
probit <- feglm(rare ~ x + q | firm + kind, with_x, binomial("probit"), cluster = ~firm, glm.tol = 1e-12, fixef.tol = 1e-10)
answers$probit_within <- answer(probit, nobs = nobs(probit))
conditional <- clogit(event ~ x + z + kind + offset(q / 4) + strata(firm), with_x)
answers$conditional <- answer(conditional)
# With one event in each group, Efron's likelihood is the exact one, and R has robust errors for it.
with_x$best <- as.numeric(with_x$w == ave(with_x$w, with_x$firm, FUN = max))
choice <- clogit(best ~ x + z + strata(firm), with_x, method = "efron", cluster = firm)
answers$choice <- answer(choice)

negative <- MASS::glm.nb(count ~ x + z + offset(q / 4), d, weights = w, control = glm.control(1e-12, 200))
answers$negative_binomial <- answer(negative, theta = negative$theta, deviance = deviance(negative))
answers$negative_binomial_clustered <- answer(negative, vcovCL(negative, ~firm, type = "HC1"))
absorbed <- fenegbin(count ~ x + z | region + kind, d, fixef.tol = 1e-10, deriv.tol = 1e-10)
slopes <- c("x", "z")
for (name in c("iid", "cluster")) {
  v <- if (name == "iid") vcov(absorbed, "iid", ssc = ssc(K.adj = FALSE)) else vcov(absorbed, cluster = ~firm)
  key <- paste0("negative_binomial_within_", name)
  answers[[key]] <- answer(absorbed, v[slopes, slopes], coef(absorbed)[slopes], theta = unname(absorbed$theta))
  # fixest's AIC leaves theta uncounted.
  answers[[key]]$fit$aic <- AIC(absorbed) + 2
}

censored <- AER::tobit(y ~ x + z + kind, left = 0, right = 3, data = d, weights = w, control = survreg.control(rel.tolerance = 1e-13))
with_scale <- function(m) c(coef(m), "Log(scale)" = log(m$scale))
answers$tobit <- answer(censored, estimate = with_scale(censored), sigma = censored$scale)
above <- AER::tobit(y ~ x + z, left = -Inf, right = 2, data = d, robust = TRUE, control = survreg.control(rel.tolerance = 1e-13))
answers$tobit_robust <- answer(above, estimate = with_scale(above))

choices <- nnet::multinom(kind ~ x + z, d, weights = w, trace = FALSE, reltol = 1e-16, abstol = 0, maxit = 1000, Hess = TRUE)
flat <- function(m) setNames(as.vector(t(coef(m))), rownames(vcov(m)))
answers$multinomial <- answer(choices, estimate = flat(choices))
unweighted <- nnet::multinom(kind ~ x + z, with_x, trace = FALSE, reltol = 1e-16, abstol = 0, maxit = 1000, Hess = TRUE)
residuals <- residuals(unweighted)[, -1]
scores <- cbind(residuals[, 1] * model.matrix(~ x + z, with_x), residuals[, 2] * model.matrix(~ x + z, with_x))
answers$multinomial_robust <- answer(unweighted, vcov(unweighted) %*% crossprod(scores) %*% vcov(unweighted), flat(unweighted))
average <- avg_slopes(unweighted, variables = "x")
answers$multinomial_slopes <- list(estimate = average$estimate, std_error = average$std.error)

tight <- coxph.control(eps = 1e-11)
from_cox <- function(m) answer(m, nobs = m$n, events = m$nevent, concordance = unname(m$concordance["concordance"]), bic = BIC(m))
cox <- coxph(Surv(time, event) ~ x + kind, d, control = tight)
answers$cox <- from_cox(cox)
answers$cox_tied_predictors <- from_cox(coxph(Surv(time, event + 1) ~ kind + strata(region, treated), d, control = tight))
answers$cox_weighted <- from_cox(coxph(Surv(time, event) ~ x + z + offset(q / 4) + strata(region), d, weights = w, robust = FALSE, control = tight))
answers$cox_robust <- from_cox(coxph(Surv(time, event) ~ x + z + strata(region), d, weights = w, robust = TRUE, control = tight))
answers$cox_spells <- from_cox(coxph(Surv(start + count / 2, time, event) ~ x + z + strata(treated), d, cluster = seq_along(z), control = tight))
risk <- predict(cox, data.frame(x = 1.5, kind = "mid"), type = "lp", se.fit = TRUE)
answers$cox_predictor <- list(estimate = unname(risk$fit), std_error = unname(risk$se.fit))

probit <- ordinal::clm(factor(pmin(count, 3)) ~ x + z, data = d, weights = w, link = "probit", control = list(gradTol = 1e-11))
answers$ordered_probit <- answer(probit)
jsonlite::write_json(answers, "likelihoods.json", auto_unbox = TRUE, digits = 12)
