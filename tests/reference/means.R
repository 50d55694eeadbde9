# R's answers for marginal means, type II and III tests, Johnson-Neyman bounds, relative predictions and mediation.
# Run in this folder; it reads panel.csv and pupils.csv, and writes means.json.
suppressPackageStartupMessages({
  library(emmeans)
  library(car)
  library(lmerTest)
  library(sandwich)
  library(survival)
  library(splines)
})
emm_options(lmer.df = "satterthwaite", msg.interaction = FALSE, msg.nesting = FALSE)
d <- read.csv("panel.csv", stringsAsFactors = TRUE)
complete <- d[!is.na(d$x) & !is.na(d$y), ]
pupils <- read.csv("pupils.csv", stringsAsFactors = TRUE)
pupils$load <- factor(pupils$w)
tight <- glm.control(epsilon = 1e-13)
columns <- function(...) lapply(Filter(Negate(is.null), list(...)), function(values) I(unname(values)))

weighted <- lm(y ~ kind * region + x + treated, d, weights = w)
sloped <- lm(y ~ kind * x + region + log(w), d)
gapped <- lm(y ~ kind * region, d, subset = !(kind == "low" & region == "east"))
logit <- glm(event ~ kind * treated + x, binomial, d, control = tight)
probit <- update(logit, family = binomial("probit"))
counts <- glm(count ~ kind * region + z + offset(log(w)), poisson, d, control = tight)
mixed <- lmer(score ~ load * shift + x * load + (1 | school), pupils, control = lmerControl("bobyqa"))
cox <- coxph(Surv(w, event) ~ ns(z, 3) + kind, d)
clusters <- length(unique(complete$firm)) - 1

rows <- function(grid, ..., is_tested = TRUE) {
  table <- summary(grid, infer = TRUE, ...)
  ends <- attr(table, "clNames")
  columns(estimate = table[[attr(table, "estName")]], std_error = table$SE, df = if (any(is.finite(table$df))) table$df,
          conf_low = table[[ends[1]]], conf_high = table[[ends[2]]], p_value = if (is_tested) table$p.value)
}
pairs_of <- function(...) contrast(emmeans(...), "revpairwise")
means <- list(
  cells = rows(emmeans(weighted, c("kind", "treated"), by = "region")),
  tukey = rows(pairs_of(weighted, "region", by = "kind")),
  dunnett = rows(contrast(emmeans(weighted, "region"), "trt.vs.ctrl1")),
  holm = rows(pairs_of(weighted, "region"), adjust = "holm"),
  bonferroni = rows(emmeans(weighted, "region"), adjust = "bonferroni"),
  sidak = rows(pairs_of(sloped, "kind", by = "x", at = list(x = c(-1, 2))), adjust = "sidak"),
  covariates = rows(emmeans(sloped, "kind")),
  clustered = rows(pairs_of(weighted, "kind", vcov. = vcovCL(weighted, ~firm), df = clusters)),
  empty_cell = rows(emmeans(gapped, "region")),
  empty_pairs = rows(pairs_of(gapped, "region")),
  log_odds = rows(emmeans(logit, "kind")),
  probabilities = rows(emmeans(logit, "kind"), type = "response", is_tested = FALSE),
  odds_ratios = rows(pairs_of(logit, "kind"), type = "response"),
  probit_differences = rows(contrast(regrid(emmeans(probit, "kind")), "revpairwise")),
  rates = rows(emmeans(counts, "kind"), type = "response", is_tested = FALSE),
  hazard_ratios = rows(pairs_of(cox, "kind"), type = "response"),
  mixed_means = rows(emmeans(mixed, "load")),
  mixed_pairs = rows(pairs_of(mixed, "load"))
)

tests <- function(table) {
  table <- table[!rownames(table) %in% c("(Intercept)", "Residuals"), ]
  first <- function(...) table[[intersect(c(...), names(table))[1]]]
  columns(df = first("Df", "NumDF"), df_residual = table$DenDF, statistic = first("F value", "F", "LR Chisq", "Chisq"),
          p_value = first("Pr(>F)", "Pr(>Chisq)"))
}
with_sums <- function(table) {
  sums <- table[rownames(table) != "(Intercept)", "Sum Sq"]
  explained <- head(sums, -1)
  c(tests(table), columns(sum_sq = explained, partial_eta_squared = explained / (explained + tail(sums, 1))))
}
summed <- function(model) {
  usual <- options(contrasts = c("contr.sum", "contr.sum"))
  on.exit(options(usual))
  update(model)
}
wald <- function(model, type, vcov, ...) tests(getS3method("Anova", "default")(model, type, vcov. = vcov(model), ...))
by_firm <- function(model) vcovCL(model, ~firm)
nested <- lm(y ~ kind / region + poly(z, 2) * kind, d)
hazards <- coxph(Surv(w, event) ~ kind * z, d)
anovas <- list(
  weighted_2 = with_sums(Anova(weighted, type = 2)),
  weighted_3 = with_sums(Anova(summed(weighted), type = 3)),
  sloped_2 = with_sums(Anova(sloped, type = 2)),
  sloped_3 = with_sums(Anova(summed(sloped), type = 3)),
  nested_3 = with_sums(Anova(summed(nested), type = 3)),
  gapped_2 = with_sums(Anova(gapped, type = 2)),
  robust_2 = tests(Anova(sloped, type = 2, white.adjust = "hc3")),
  robust_3 = tests(Anova(summed(sloped), type = 3, white.adjust = "hc3")),
  clustered_3 = wald(summed(weighted), 3, by_firm, test.statistic = "F", error.df = clusters),
  counts_2 = tests(Anova(counts, type = 2)),
  counts_3 = tests(Anova(summed(counts), type = 3)),
  robust_counts_3 = wald(summed(counts), 3, sandwich, test.statistic = "Chisq"),
  hazards_2 = tests(Anova(hazards, type = 2)),
  hazards_3 = tests(Anova(summed(hazards), type = 3)),
  mixed_2 = tests(anova(mixed, type = 2)),
  mixed_3 = tests(anova(mixed, type = 3))
)

# The bounds by search: where the p-value of emmeans' slope is 0.05.
bounds <- function(model, of, moderator, brackets, ...) {
  excess <- function(value) {
    at <- setNames(list(value), moderator)
    test(emtrends(model, moderator, var = of, at = at, ...))$p.value - 0.05
  }
  roots <- sapply(brackets, function(bracket) uniroot(excess, bracket, tol = 1e-9)$root)
  columns(bound_low = roots[1], bound_high = roots[2])
}
where_zero <- function(b, of, moderator) -b[[of]] / b[[paste0(of, ":", moderator)]]
d$v <- d$y + 0.6 * d$x * d$z
moderated <- lm(v ~ x * z + kind, d, weights = w)
zero <- where_zero(coef(moderated), "x", "z")
pupils$v <- pupils$score + 0.2 * pupils$x * pupils$absences
mixed_moderated <- lmer(v ~ x * absences + (x | school), pupils, control = lmerControl("bobyqa"))
mixed_zero <- where_zero(fixef(mixed_moderated), "x", "absences")
around <- function(zero) list(zero - c(50, 0), zero + c(0, 50))
johnson_neyman <- list(
  robust_bounds = bounds(moderated, "x", "z", around(zero), vcov. = vcovHC(moderated, "HC1")),
  mixed_bounds = bounds(mixed_moderated, "x", "absences", around(mixed_zero))
)

# Each value against the first, which is the reference.
against <- function(model, name, values, ...) {
  grid <- emmeans(model, name, at = setNames(list(values), name))
  rows(contrast(grid, "trt.vs.ctrl1"), adjust = "none", ...)[c("estimate", "std_error", "conf_low", "conf_high", "p_value")]
}
risk_ratio <- marginaleffects::avg_comparisons(logit, variables = list(x = c(0, 1)), comparison = "lnratioavg",
                                               numderiv = "richardson")
relative <- list(
  spline = against(cox, "z", c(0.5, -1, 2), type = "response"),
  odds = against(logit, "x", c(0, -1, 2), type = "response"),
  difference = against(weighted, "x", c(1, -1, 2)),
  risk_ratio = with(risk_ratio, columns(estimate = exp(estimate), conf_low = exp(conf.low), conf_high = exp(conf.high)))
)

# Draws from `rows`, whole groups at a time, and summarises the values of `effects`.
resampled <- function(rows, effects, by = seq_len(nrow(rows))) {
  set.seed(4)
  units <- split(seq_len(nrow(rows)), by)
  draws <- rbind(replicate(40, effects(rows[unlist(units[sample(length(units), replace = TRUE)]), ])))
  columns(estimate = effects(rows), std_error = apply(draws, 1, sd), conf_low = apply(draws, 1, quantile, 0.025),
          conf_high = apply(draws, 1, quantile, 0.975))
}
mediation <- function(rows) {
  a <- coef(lm(x ~ q, rows, weights = w))
  b <- coef(lm(y ~ q + x + I(z^2), rows, weights = w))
  c(a[["q"]] * b[["x"]], b[["q"]] + b[["I(z^2)"]])
}
gap <- function(rows) coef(lm(y ~ x, rows, treated == 1))[["x"]] - coef(lm(y ~ x, rows, treated == 0))[["x"]]
after_weighting <- function(rows) {
  score <- fitted(glm(treated ~ z, binomial, rows, control = tight))
  rows$weight <- ifelse(rows$treated == 1, 1 / score, 1 / (1 - score))
  coef(lm(q ~ treated, rows, weights = weight))[[2]] * coef(lm(w ~ treated + q, rows, weights = weight))[["q"]]
}
bootstraps <- list(
  mediation = resampled(d[!is.na(d$x), ], mediation),
  by_cluster = with(list(rows = d[!is.na(d$x), ]), resampled(rows, mediation, rows$firm)),
  between_groups = resampled(complete, gap),
  after_weighting = resampled(d, after_weighting)
)

spread <- function(values) sqrt(cov.wt(cbind(values), complete$w)$cov[1])
steps <- list(lm(y ~ x, complete, weights = w), lm(y ~ x + z, complete, weights = w))
prose <- list(
  standardized = columns(standardized = c(NA, coef(steps[[2]])[-1] * sapply(complete[c("x", "z")], spread) / spread(complete$y))),
  change = columns(r_squared_change = c(NA, diff(sapply(steps, function(model) summary(model)$r.squared))))
)

answers <- list(means = means, anovas = anovas, johnson_neyman = johnson_neyman, relative = relative,
                bootstraps = bootstraps, prose = prose)
jsonlite::write_json(answers, "means.json", digits = I(11), na = "null", pretty = TRUE)
