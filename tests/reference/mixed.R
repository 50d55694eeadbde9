# R's answers for mixed models, quantiles, random-effects panels and surveys. From this folder: Rscript mixed.R
suppressMessages({ library(lmerTest); library(quantreg); library(plm); library(survey) })
d <- read.csv("panel.csv")

# Pupils in classes in schools, each scored by one of many raters.
set.seed(18)
n <- 900
pupils <- data.frame(school = sample(40, n, TRUE), class = sample(4, n, TRUE), rater = sample(130, n, TRUE),
                     x = round(rnorm(n), 2), shift = sample(c("am", "pm"), n, TRUE), w = sample(3, n, TRUE))
signal <- with(pupils, x * (0.5 + rnorm(40)[school] / 2) + rnorm(40)[school] + rnorm(130)[rater] / 2 +
  rnorm(160)[4 * school + class - 4] / 2 + (shift == "pm") * rnorm(40)[school] / 2)
pupils$score <- round(signal + rnorm(n) / sqrt(pupils$w), 2)
pupils$passed <- rbinom(n, 1, plogis(signal))
pupils$right <- rbinom(n, 6, plogis(signal))
pupils$absences <- rpois(n, pupils$w * exp(signal / 2))
pupils$x[c(5, 70)] <- NA
pupils$rater[c(9, 300)] <- NA
write.csv(pupils, "pupils.csv", row.names = FALSE, na = "", quote = FALSE)

answer <- function(estimate, vcov, ...) {
  list(terms = names(estimate), estimate = unname(estimate), std_error = unname(sqrt(diag(as.matrix(vcov)))), ...)
}
mixed <- function(m) {
  parts <- as.data.frame(VarCorr(m))
  group <- sub("\\.\\d+$", "", parts$grp)
  name <- gsub(" NA", "", paste(ifelse(is.na(parts$var2), "Var:", "Cov:"), group, parts$var1, parts$var2))
  fit <- list(log_likelihood = as.numeric(logLik(m)), aic = AIC(m), bic = BIC(m), nobs = nobs(m))
  fit[paste0("groups_", names(ngrps(m)))] <- ngrps(m)
  df <- if (isLMM(m)) unname(coef(summary(m))[, "df"])
  answer(fixef(m), vcov(m), df = as.list(df), variances = as.list(setNames(parts$vcov, name)), fit = fit,
         fitted = unname(head(fitted(m))))
}
tight <- list(rhoend = 1e-10, maxfun = 1e5)
linear <- lmerControl(optimizer = "bobyqa", optCtrl = tight)
general <- glmerControl(optimizer = "bobyqa", optCtrl = tight, tolPwrss = 1e-13)

quantile <- function(m) {
  s <- summary(m, se = "nid", covariance = TRUE)
  answer(coef(m), s$cov, p_value = unname(s$coefficients[, 4]))
}
median <- rq(y ~ x + z, 0.5, d)
constant <- suppressWarnings(rq(y ~ 1, 0.5, median$model))

panel <- function(m, vcov = stats::vcov(m)) {
  variances <- ercomp(m)$sigma2
  answer(coef(m), vcov, fit = list(
    sigma_unit = sqrt(variances[["id"]]), sigma_idiosyncratic = sqrt(variances[["idios"]]), nobs = nobs(m),
    r_squared = summary(m)$r.squared[["rsq"]], adj_r_squared = summary(m)$r.squared[["adjrsq"]], units = pdim(m)$nT$n
  ))
}
random <- function(formula, data = d, index = c("firm", "year")) plm(formula, data, index = index, model = "random")
unbalanced <- random(y ~ x + z + region)
guns <- read.csv("../../data/guns.csv")

surveyed <- function(formula, design, ...) {
  m <- svyglm(formula, design, ..., control = glm.control(epsilon = 1e-13))
  answer(coef(m), vcov(m), df = degf(m$survey.design))
}
firms <- svydesign(~firm, strata = ~region, weights = ~w, data = d[!is.na(d$w), ], nest = TRUE)
classes <- svydesign(~class, strata = ~school, weights = ~w, data = pupils, nest = TRUE)

answers <- list(
  mixed = list(
    intercepts = mixed(lmer(score ~ x + shift + (1 | school), pupils, control = linear)),
    slopes = mixed(lmer(score ~ x + (x | school), pupils, weights = w, control = linear)),
    uncorrelated = mixed(lmer(score ~ x + offset(w / 2) + (x || school), pupils, REML = FALSE, control = linear)),
    nested = mixed(lmer(score ~ x + (1 | school / class), pupils, control = linear)),
    crossed = mixed(lmer(score ~ x + (x + shift | school) + (1 | rater) + (1 | school:class), pupils, weights = w,
                         control = linear)),
    logit = mixed(glmer(passed ~ x + shift + (1 | school), pupils, binomial, control = general)),
    shares = mixed(glmer(cbind(right, 6 - right) ~ x + (x | school), pupils, binomial, control = general)),
    poisson = mixed(glmer(absences ~ x + offset(log(w)) + (1 | school) + (1 | rater), pupils, poisson,
                          control = general)),
    counted = mixed(glmer(passed ~ x + (1 | school), pupils, binomial, weights = w, control = general))
  ),
  singular = mixed(glmer(count ~ x + (1 | firm) + (0 + q | kind), d, poisson, control = general)),
  quantile = list(
    median = c(quantile(median), list(fit = list(pseudo_r_squared = 1 - median$rho / constant$rho))),
    weighted = quantile(rq(y ~ x + z + kind, 0.27, d, weights = w)),
    tied = quantile(suppressWarnings(rq(score ~ shift + factor(class), 0.5, pupils))),
    extreme = quantile(rq(score ~ x + w, 0.98, pupils))
  ),
  panel = list(
    unbalanced = panel(unbalanced),
    robust = panel(unbalanced, vcovHC(unbalanced, method = "white1", type = "HC1")),
    leveraged = panel(unbalanced, vcovHC(unbalanced, method = "white1", type = "HC3")),
    clustered = panel(unbalanced, vcovHC(unbalanced, type = "sss")),
    weighted = panel(plm(y ~ x + z + region, d, index = c("firm", "year"), model = "random", weights = w)),
    balanced = panel(random(log(violent) ~ law + density + factor(year), guns, c("state", "year")))
  ),
  survey = list(
    clustered = surveyed(y ~ x + z, firms),
    rows = surveyed(y ~ x + z, svydesign(~1, strata = ~region, weights = ~w, data = d[!is.na(d$w), ])),
    subpopulation = surveyed(y ~ x, subset(firms, z > 1)),
    logit = surveyed(event ~ x + z, firms, family = quasibinomial),
    renumbered = surveyed(absences ~ x, classes, family = quasipoisson)
  )
)
jsonlite::write_json(answers, "mixed.json", auto_unbox = TRUE, digits = 12)
