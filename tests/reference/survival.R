# R's answers for survival curves, proportional hazards, subgroups and GEE. From this folder: Rscript survival.R
# It also simulates patients.csv.
suppressMessages({ library(survival); library(splines); library(geepack); library(sandwich) })
set.seed(4)
n <- 240
d <- data.frame(
  arm = sample(c("drug", "placebo"), n, TRUE), dose = sample(c("high", "low", "none"), n, TRUE),
  stage = sample(c("I", "II", "III"), n, TRUE), female = rbinom(n, 1, 0.5), age = round(rnorm(n, 60, 9)),
  clinic = sample(30, n, TRUE), w = round(runif(n, 0.5, 3), 2), cases = sample(3, n, TRUE)
)
until_event <- ceiling(rweibull(n, 1 + (d$stage == "III"), 25 * exp(0.9 * (d$arm == "drug") - (d$age - 60) / 40)))
d$time <- pmin(until_event, ceiling(runif(n, 5, 60)))
d$died <- as.numeric(d$time == until_event)
d$cause <- d$died * sample(2, n, TRUE, c(0.7, 0.3))
d$entry <- floor(d$time * runif(n) * rbinom(n, 1, 0.4))
d$stage[c(3, 50, 77)] <- NA
write.csv(d, "patients.csv", row.names = FALSE, quote = FALSE, na = "")
repeated <- d[rep(1:n, d$cases), ]

medians <- function(fit, statistic, df) {
  rows <- unname(summary(fit)$table)
  last <- ncol(rows)
  list(events = rows[, last - 5], median = rows[, last - 2], conf_low = rows[, last - 1], conf_high = rows[, last],
       statistic = rep(statistic, nrow(rows)), p_value = rep(pchisq(statistic, df, lower.tail = FALSE), nrow(rows)))
}
times <- c(0, 10, 20.5, 40)
at <- function(fit, at_risk = TRUE) {
  rows <- summary(fit, times = times)
  if (is.null(rows$pstate)) {
    found <- list(estimate = rows$surv, std_error = rows$std.err, conf_low = rows$lower, conf_high = rows$upper)
    return(c(found, if (at_risk) list(at_risk = rows$n.risk)))
  }
  lapply(list(estimate = rows$pstate, std_error = rows$std.err, conf_low = rows$lower, conf_high = rows$upper),
         \(states) c(states[, -1]))
}
curves <- list(
  medians = medians(survfit(Surv(time, died) ~ stage + arm, d), survdiff(Surv(time, died) ~ stage + arm, d)$chisq, 5),
  counted_medians = medians(survfit(Surv(time, died) ~ arm, repeated, conf.int = 0.9),
                            survdiff(Surv(time, died) ~ arm, repeated)$chisq, 1),
  weighted_medians = medians(survfit(Surv(entry, time, died) ~ dose, d, weights = w, id = 1:n),
                             c(coxph(Surv(entry, time, died) ~ dose, d, weights = w, id = 1:n, ties = "breslow")$rscore), 2),
  # The exact score test is the log-rank test.
  late_medians = medians(survfit(Surv(entry, time, died) ~ arm, d[1:60, ]),
                         coxph(Surv(entry, time, died) ~ arm, d[1:60, ], ties = "exact")$score, 1),
  at = at(survfit(Surv(time, died) ~ arm, d)),
  weighted_at = at(survfit(Surv(time, died) ~ arm, d, weights = w)),
  late_at = at(survfit(Surv(entry, time, died) ~ arm, d), at_risk = FALSE),
  late_weighted_at = at(survfit(Surv(entry, time, died) ~ arm, d, weights = w, id = 1:n), at_risk = FALSE),
  incidence = at(survfit(Surv(time, factor(cause)) ~ arm, d)),
  counted_incidence = at(survfit(Surv(time, factor(cause)) ~ arm, repeated)),
  late_weighted_incidence = at(survfit(Surv(entry, time, factor(cause)) ~ arm, d, weights = w, id = 1:n)),
  causes = list(statistic = rep(sapply(1:2, \(k) survdiff(Surv(time, cause == k) ~ arm, d)$chisq), each = 2),
                events = c(table(d$arm, d$cause)[, -1]))
)

zph <- function(fit) {
  tests <- cox.zph(fit)$table
  lapply(list(term = rownames(tests), statistic = tests[, 1], df1 = tests[, 2], p_value = tests[, 3]), unname)
}
hazards <- list(
  zph_plain = zph(coxph(Surv(time, died) ~ arm * female + ns(age, 3) + stage, d)),
  zph_spells = zph(coxph(Surv(entry, time, died) ~ dose + age + strata(stage) + offset(female / 2), d, weights = w))
)

# The usual form of the interaction, with each level's effect as a contrast.
effects <- function(fit, main, interactions, vcov = stats::vcov(fit), df = Inf) {
  b <- coef(fit)
  contrasts <- sapply(c("", interactions), \(name) names(b) %in% c(main, name))
  f <- c(b[interactions] %*% solve(vcov[interactions, interactions], b[interactions])) / length(interactions)
  list(estimate = c(b %*% contrasts), std_error = unname(sqrt(diag(t(contrasts) %*% vcov %*% contrasts))),
       p_interaction = rep(pf(f, length(interactions), df, lower.tail = FALSE), ncol(contrasts)))
}
by_stage <- c("armplacebo:stageII", "armplacebo:stageIII")
logit <- glm(died ~ arm * stage + age, binomial, d, control = list(epsilon = 1e-13))
subgroups <- list(
  cox = c(effects(coxph(Surv(time, died) ~ arm * stage + age, d), "armplacebo", by_stage),
          with(d[d$arm == "placebo", ], list(n_treated = c(table(stage)), events_treated = c(tapply(died, stage, sum)))),
          with(d[d$arm == "drug", ], list(n_control = c(table(stage)), events_control = c(tapply(died, stage, sum))))),
  logit = effects(logit, "armplacebo", by_stage, vcovCL(logit, ~clinic, type = "HC1"), df = 29)
)

p <- read.csv("panel.csv")
p <- p[(p$firm * p$year) %% 7 != 1 & complete.cases(p[c("y", "x", "z")]), ]
p <- p[order(p$firm, p$year), ]
gee <- function(fit) {
  list(terms = names(coef(fit)), estimate = unname(coef(fit)), std_error = unname(sqrt(diag(vcov(fit)))),
       fit = as.list(c(dispersion = unname(fit$geese$gamma), correlation = unname(fit$geese$alpha))))
}
exact <- geese.control(epsilon = 1e-12, maxit = 200)
outcomes <- list(gaussian = y ~ x + z, logit = event ~ x + z, probit = event ~ x + z, poisson = count ~ x + z + offset(log(w)))
families <- list(gaussian = gaussian(), logit = binomial(), probit = binomial("probit"), poisson = poisson())
equations <- list()
for (family in names(families)) for (correlation in c("independence", "exchangeable", "ar1")) for (weights in c("1", "w")) {
  p$prior <- if (weights == "w") p$w else 1
  equations[[paste(family, correlation, weights)]] <- gee(suppressWarnings(geeglm(
    outcomes[[family]], families[[family]], p, weights = prior, id = firm, waves = year, corstr = correlation, control = exact
  )))
}
equations$row_order <- gee(geeglm(y ~ x + z, data = p, id = firm, corstr = "ar1", control = exact))
fit <- geeglm(event ~ x + z, binomial, p, id = firm, corstr = "exchangeable", control = exact)
slope <- marginaleffects::avg_slopes(fit, variables = "x", numderiv = "richardson")
equations$slope <- list(estimate = I(slope$estimate), std_error = I(slope$std.error))

jsonlite::write_json(list(analyses = c(curves, hazards), subgroups = subgroups, gee = equations), "survival.json",
                     digits = 11, auto_unbox = TRUE, na = "null")
