# Writes the data and R's answers that the tests compare with. From this folder: Rscript make.R
suppressMessages({
  library(fixest); library(sandwich); library(lmtest); library(estimatr); library(AER)
  library(marginaleffects); library(dplyr); library(tidyr); library(texreg); library(haven); library(lubridate)
})
setFixest_notes(FALSE)
invisible(Sys.setlocale("LC_COLLATE", "C"))

# An unbalanced panel with gaps, missing values and a singleton.
set.seed(7)
d <- expand.grid(year = 2001:2012, firm = 1:24)
effect <- rnorm(24)[d$firm]
shock <- rnorm(nrow(d))
d <- transform(d, region = c("north", "south", "east", "west")[(firm %% 4) + 1], z = rnorm(288), q = rnorm(288),
               w = runif(288, 0.5, 3), kind = sample(c("low", "mid", "high"), 288, TRUE), treated = 1 * (firm > 12))
d$x <- 0.7 * d$q + 0.4 * effect + 0.5 * shock + rnorm(288)
d$y <- 1 + 0.5 * d$x - 0.3 * d$z + effect + (d$kind == "mid") + shock * (1 + abs(d$z) / 2)
d$event <- rbinom(288, 1, plogis(0.6 * d$x - 0.4 * d$z))
d$count <- rpois(288, exp(0.3 * d$x + 0.5 * effect) * d$w) * (d$firm != 5)
d <- d[runif(288) > 0.15 & !(d$firm == 24 & d$year > 2001), ]
d$x[sample(nrow(d), 9)] <- NA
d$y[sample(nrow(d), 6)] <- NA
d[c("x", "y", "z", "q", "w")] <- round(d[c("x", "y", "z", "q", "w")], 4)
write.csv(d, "panel.csv", row.names = FALSE)
d <- read.csv("panel.csv")
complete <- na.omit(d)

from_table <- function(table, fit = list()) {
  list(terms = I(sub("^fit_", "", rownames(table))), estimate = I(unname(table[, 1])),
       std_error = I(unname(table[, 2])), p_value = I(unname(table[, 4])), fit = fit)
}
from_lm <- function(m, ...) {
  s <- summary(m)
  from_table(coeftest(m, ...), list(nobs = nobs(m), r_squared = s$r.squared, adj_r_squared = s$adj.r.squared, sigma = s$sigma))
}
from_glm <- function(m, ...) from_table(coeftest(m, ...), list(nobs = nobs(m), log_likelihood = as.numeric(logLik(m)), aic = AIC(m)))
from_fixest <- function(m, ...) from_table(coeftable(m), list(nobs = nobs(m), ...))
from_within <- function(m) from_fixest(m, r_squared = r2(m, "r2")[[1]], adj_r_squared = r2(m, "ar2")[[1]], within_r_squared = r2(m, "wr2")[[1]])
from_robust <- function(m) from_table(summary(m)$coefficients)
exact <- glm.control(epsilon = 1e-14, maxit = 100)

ols <- lm(y ~ x + z + kind, d)
wls <- lm(y ~ x + z + kind, d, weights = w)
logit <- glm(event ~ x * z + kind, binomial, d, control = exact)
counts <- glm(count ~ x + offset(log(w)), poisson, d, control = exact)
curved <- lm(y ~ poly(z, 2) * kind + log(w), d)
iv <- feols(y ~ z | x ~ q, d, vcov = "hetero")
within <- feols(y ~ x + z | firm + year, d, cluster = ~firm)
no_singleton <- subset(complete, firm != 24)
set_panel <- function(...) feols(..., data = d, panel.id = ~firm + year)
bartlett <- vcov(set_panel(y ~ x + z, vcov = NW(2) ~ ssc(G.adj = FALSE, K.adj = FALSE)))
# fixest tests a clustered Poisson coefficient against the normal; regpress uses t(G - 1), as for least squares.
from_poisson <- function(m) from_table(coeftest(m, vcov(m), df = attr(vcov(m, attr = TRUE), "G") - 1), list(nobs = nobs(m)))
models <- list(
  ols = from_lm(ols), wls = from_lm(wls), curved = from_lm(curved),
  no_constant = from_lm(lm(y ~ 0 + kind + kind:x, d)),
  nested = from_lm(lm(y ~ kind / z + (x + q + w)^2, d, subset = year > 2003)),
  hc0 = from_lm(ols, vcovHC(ols, "HC0")), hc1 = from_lm(wls, vcovHC(wls, "HC1")),
  hc2 = from_lm(wls, vcovHC(wls, "HC2")), hc3 = from_lm(ols, vcovHC(ols, "HC3")),
  clustered = from_lm(wls, vcovCL(wls, ~firm), df = n_distinct(complete$firm) - 1),
  two_way = from_fixest(feols(y ~ x + z, d, cluster = ~firm + year)),
  within = from_within(within),
  within_iid = from_within(feols(y ~ x + z | firm + year, d, weights = ~w, vcov = "iid")),
  within_hc3 = from_table(coeftest(m <- lm(y ~ x + z + factor(firm) + factor(year), no_singleton), vcovHC(m, "HC3"))[2:3, ]),
  event_study = from_fixest(feols(y ~ i(year, treated, ref = 2006) | firm + year, d, cluster = ~firm)),
  lagged = from_fixest(set_panel(y ~ l(x, 1) + d(z) | firm, cluster = ~firm)),
  newey_west = from_lm(m <- lm(y ~ x + z, d), bartlett * nobs(m) / df.residual(m)),
  driscoll_kraay = from_fixest(set_panel(y ~ x + z, vcov = DK(2))),
  driscoll_kraay_within = from_fixest(set_panel(y ~ x + z | firm + year, vcov = DK(2))),
  cr2 = from_robust(lm_robust(y ~ x + z, d, clusters = region)),
  cr2_weighted = from_robust(lm_robust(y ~ x + z, d, clusters = firm, weights = w)),
  cr2_within = from_robust(lm_robust(y ~ x + z, no_singleton, clusters = firm, fixed_effects = ~firm + year)),
  iv = from_fixest(iv, first_stage_f = fitstat(iv, "ivwald")[[1]]$stat),
  iv_classical = from_table(coeftest(ivreg(y ~ x + z | q + I(q^2) + z, data = d, weights = w))),
  iv_within = from_fixest(feols(y ~ z | firm + year | x ~ q, d, cluster = ~firm)),
  logit = from_glm(logit), logit_hc1 = from_glm(logit, vcovHC(logit, "HC1")), logit_hc3 = from_glm(logit, vcovHC(logit, "HC3")),
  probit = from_glm(glm(event ~ x + z, binomial("probit"), d, control = exact)),
  poisson = from_glm(counts),
  poisson_clustered = from_poisson(fepois(count ~ x, d, offset = ~log(w), cluster = ~firm, glm.tol = 1e-11)),
  poisson_within = from_poisson(fepois(count ~ x + z | firm + year, d, cluster = ~firm, glm.tol = 1e-11, fixef.tol = 1e-10))
)

rows <- function(table) list(estimate = I(table$estimate), std_error = I(table$std.error))
joint <- car::linearHypothesis(wls, c("x = z", "kindmid = 1"), vcov. = vcovHC(wls, "HC1"))
ratio <- car::deltaMethod(ols, "x / z")
analyses <- list(
  average_slope = rows(avg_slopes(logit, variables = "x", numderiv = "richardson")),
  contrasts = rows(avg_comparisons(logit, variables = "kind", numderiv = "richardson")),
  probabilities = rows(predictions(logit, newdata = data.frame(x = c(-1, 2), z = 0.5, kind = "low"), type = "response")),
  through_poly = rows(slopes(curved, variables = "z", newdata = data.frame(z = c(-1, 1), kind = "mid", w = 1), numderiv = "richardson")),
  through_log = rows(avg_slopes(curved, variables = "w", numderiv = "richardson")),
  joint = list(statistic = I(joint$F[2]), p_value = I(joint$`Pr(>F)`[2])),
  ratio = list(estimate = I(ratio$Estimate), std_error = I(ratio$SE))
)

small <- d[1:20, ]
steps <- list(
  grouped = d |> group_by(region, kind) |> summarize(mean_x = mean(x, na.rm = TRUE), top = max(z), rows = n(), .groups = "drop"),
  centred = small |> group_by(firm) |> mutate(gap = z - mean(z), running = cumsum(w)) |> filter(gap > -0.5) |> select(firm, year, gap, running),
  sorted = small |> arrange(kind, desc(x)) |> select(kind, x),
  longer = small[1:3, ] |> select(year, x, z) |> pivot_longer(c(x, z)),
  wider = small |> select(firm, year, z) |> pivot_wider(names_from = firm, values_from = z),
  filled = small[1:14, ] |> select(kind, firm, z, q) |> distinct(kind, firm, .keep_all = TRUE) |> pivot_wider(names_from = kind, values_from = c(z, q), values_fill = 0),
  full = small[1:4, ] |> select(year, z) |> full_join(small[3:6, ] |> select(year, z), by = "year"),
  right = small[1:4, ] |> select(year, z) |> right_join(small[3:6, ] |> select(year, z), by = "year"),
  chosen = small[1:2, ] |> select(z:w, starts_with("ev"), -q),
  per_group = small |> group_by(firm) |> mutate(third = sort(z)[3], bin = as.numeric(cut(z, 2)), share = w / sum(w)) |> ungroup() |> select(third, bin, share),
  joined = small |> select(firm, year, kind) |> left_join(small |> group_by(kind) |> summarize(total = sum(w)) |> filter(kind != "low"), by = "kind")
)

expressions <- lapply(setNames(nm = readLines("expressions.txt")), function(text) {
  set.seed(11)
  I(unname(eval(str2lang(text), small)))
})

smooth <- predict(loess(y ~ x, complete), data.frame(x = seq(min(complete$x), max(complete$x), length.out = 120)), se = TRUE)
line <- predict(lm(y ~ x, complete), data.frame(x = range(complete$x)), interval = "confidence")
figures <- list(loess = unname(smooth$fit), loess_margin = unname(smooth$se.fit * qt(0.975, smooth$df)),
                line = unname(line[, "fit"]), line_margin = unname(line[, "upr"] - line[, "fit"]),
                standardized = unname(sort(rstandard(wls))))
tables <- list(screenreg = strsplit(as.character(screenreg(list(A = ols, B = wls), digits = 3)), "\n")[[1]],
               screenreg_glm = strsplit(as.character(screenreg(list(A = logit))), "\n")[[1]],
               spearman = cor(complete$x, complete$y, method = "spearman"),
               welch = t.test(z ~ treated, d)$stderr)

versions <- sapply(c("base", "fixest", "sandwich", "estimatr", "marginaleffects", "dplyr", "texreg"), function(p) as.character(packageVersion(p)))
answers <- list(versions = as.list(versions), models = models, analyses = analyses, steps = lapply(steps, as.list),
                expressions = expressions, figures = figures, tables = tables)
jsonlite::write_json(answers, "answers.json", auto_unbox = TRUE, digits = I(13), na = "null", pretty = TRUE)

# Files as R and haven save them.
survey <- data.frame(y = c(1.5, 2, NA, 4), grade = factor(c("low", "high", NA, "low"), c("low", "high")),
                     day = as.Date(c("2020-01-31", NA, "1969-12-31", "2024-02-29")), note = c("a", "Łódź", "b", "c"))
attr(survey$y, "label") <- "Test score"
saveRDS(survey, "survey.rds")
save(survey, file = "survey.RData")
write_dta(survey, "survey.dta")
write_sav(survey, "survey.sav")
