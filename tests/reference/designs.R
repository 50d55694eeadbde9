# R's answers for research designs, and the data that they are on. From this folder: Rscript designs.R
suppressMessages({ library(fixest); library(did); library(ivreg); library(estimatr); library(sandwich) })
setFixest_notes(FALSE)
set.seed(19)

# Firms that adopt in 2003, 2004 or 2006, or never. `entry` also has firms treated from the start and after the end.
d <- expand.grid(year = 2001:2007, firm = 1:90)
size <- rnorm(90)
d$region <- d$firm %% 21
d$sector <- sample(c("a", "b", "c"), 90, TRUE)[d$firm]
d$cohort <- c(2003, 2004, 2006, NA)[cut(size + rlogis(90, scale = 2), c(-Inf, -2, -0.5, 1, Inf))][d$firm]
d$entry <- ifelse(d$firm <= 4, 2001, ifelse(d$firm == 5, 1998, ifelse(d$firm == 6, 2012, d$cohort)))
d$treated <- as.numeric(!is.na(d$cohort) & d$year >= d$cohort)
d$x <- round(size[d$firm] + rnorm(nrow(d), sd = 0.3), 3)
d$w <- round(runif(90, 0.5, 2)[d$firm], 2)
d$v <- round(runif(nrow(d), 0.5, 2), 2)
d$y <- round(size[d$firm] * (d$year - 2000) / 4 + ifelse(d$treated, 1 + (d$year - d$cohort) / 2, 0) + rnorm(nrow(d)), 3)
d$gappy <- replace(d$y, sample(nrow(d), 12), NA)
write.csv(d, "adoption.csv", row.names = FALSE, na = "", quote = FALSE)
d$g <- ifelse(is.na(d$cohort), 0, d$cohort)
d$e <- ifelse(is.na(d$entry), 0, d$entry)

rows <- function(table) list(terms = I(rownames(table)), estimate = I(unname(table[, 1])), std_error = I(unname(table[, 2])))
sun <- function(m, agg = "period") rows(summary(m, agg = agg)$coeftable)
clustered <- feols(y ~ x + sunab(g, year) | firm + year, d, cluster = ~firm)
sun_abraham <- list(
  event = sun(clustered), cohort = sun(clustered, "cohort"), overall = sun(clustered, "att"),
  classical = sun(feols(y ~ sunab(g, year) | firm + year, d, vcov = "iid")),
  weighted = sun(feols(gappy ~ sunab(g, year) | firm + sector^year, d, weights = ~v, vcov = "hetero", ssc = ssc(K.exact = TRUE), fixef.tol = 1e-10)),
  reference = sun(feols(y ~ sunab(g, year, ref.p = c(-2, -5)) | firm + year, d, cluster = ~region)),
  from_the_start = sun(feols(y ~ sunab(e, year) | firm + year, subset(d, e == 0 | e > 2001), cluster = ~firm)),
  all_treated = sun(feols(y ~ sunab(g, year) | firm + year, subset(d, g > 0 & year < 2006), cluster = ~firm))
)

cs <- function(type = "dynamic", yname = "y", gname = "g", data = d, ...) {
  a <- suppressMessages(suppressWarnings(aggte(
    att_gt(yname, "year", "firm", gname, data = data, base_period = "universal", bstrap = FALSE, cband = FALSE, ...),
    type = type, bstrap = FALSE, cband = FALSE
  )))
  if (type == "simple") return(rows(rbind(ATT = c(a$overall.att, a$overall.se))))
  table <- cbind(a$att.egt, a$se.egt)
  rownames(table) <- paste0(if (type == "dynamic") "event::" else "cohort::", a$egt)
  rows(table[!is.na(table[, 2]), ])
}
callaway_santanna <- list(
  event = cs(), covariates = cs(xformla = ~x + sector),
  not_yet = cs(xformla = ~x, control_group = "notyettreated"),
  cohort = cs("group", xformla = ~x), overall = cs("simple", xformla = ~x),
  weighted = cs(xformla = ~x, weightsname = "v"), clustered = cs("simple", clustervars = "region"),
  from_the_start = cs(gname = "e"), unbalanced = cs(yname = "gappy"),
  all_treated = cs(data = subset(d, g > 0)),
  all_treated_not_yet = cs(data = subset(d, g > 0), control_group = "notyettreated"),
  odd_years = cs(data = subset(d, year %% 2 == 1))
)

d$ever <- as.numeric(d$g == 2004)
calendar <- feols(y ~ i(year, ever, ref = 2003) | firm + year, subset(d, g %in% c(0, 2004)), cluster = ~firm)
before <- wald(calendar, "year::200[12]", print = FALSE)
# Each comparison of two cohorts as the regression that it is, weighted by its variance in the treatment.
pair <- function(adopter, control) {
  part <- subset(d, e %in% c(adopter, control) | (control == 0 & e > 2007) | (control == 2001 & e == 1998))
  part <- if (control == 0) part else if (control > adopter) subset(part, year < control) else subset(part, year >= control)
  part$on <- as.numeric(part$e > 0 & part$year >= part$e)
  variation <- sum(resid(lm(on ~ factor(firm) + factor(year), part))^2)
  c(weight = nrow(part) * variation, estimate = coef(lm(y ~ on + factor(firm) + factor(year), part))[["on"]])
}
pairs <- subset(expand.grid(treated = c(2003, 2004, 2006), control = c(0, 2001, 2003, 2004, 2006)), treated != control)
bacon <- as.data.frame(t(mapply(pair, pairs$treated, pairs$control)))
bacon$weight <- bacon$weight / sum(bacon$weight)

# Instruments: z and q move x, and `noise` does not.
p <- expand.grid(year = 2001:2008, firm = 1:30)
for (name in c("z", "q", "noise")) p[[name]] <- round(rnorm(240), 2)
shock <- rnorm(240) * (1 + abs(p$z)) + rnorm(30)[p$firm]
p$treated <- as.numeric(p$q + rnorm(240) > 0)
p$w <- sample(3, 240, TRUE)
p$x <- round(p$z + p$q / 2 + shock / 2 + rnorm(240), 2)
p$y <- round(p$x / 2 + p$treated + shock, 2)
write.csv(p, "instruments.csv", row.names = FALSE, quote = FALSE)
diagnostics <- function(m, ...) summary(m, ...)$diagnostics[c("Sargan", "Wu-Hausman"), "statistic"]
ar <- function(value, vcov, instruments = c("z", "q")) {
  m <- feols(reformulate(c("treated", instruments), "rest"), transform(p, rest = y - value * x), vcov = vcov)
  wald(m, paste0("^", instruments, "$"), print = FALSE)
}
ar_set <- function(vcov) {
  centre <- coef(ivreg(y ~ treated + x | treated + z + q, data = p))[["x"]]
  end <- function(range) uniroot(function(value) ar(value, vcov)$p - 0.05, centre + range, tol = 1e-12)$root
  list(statistic = ar(0, vcov)$stat, p_value = ar(0, vcov)$p, set = c(end(c(-5, 0)), end(c(0, 5))))
}
# Hansen's J as the minimum of the two-step criterion.
hansen <- function(groups) {
  X <- model.matrix(~treated + x, p); Z <- model.matrix(~treated + z + q, p)
  W <- solve(crossprod(rowsum(Z * resid(ivreg(y ~ treated + x | treated + z + q, data = p)), groups)))
  A <- t(X) %*% Z %*% W %*% t(Z)
  g <- t(Z) %*% (p$y - X %*% solve(A %*% X, A %*% p$y))
  drop(t(g) %*% W %*% g)
}
p$first <- resid(lm(x ~ treated + z + q, p))
control_function <- feols(y ~ treated + x + first, p, cluster = ~firm)
robust <- iv_robust(y ~ treated + x | treated + z + q, p, se_type = "HC1", diagnostics = TRUE)
instruments <- list(
  classical = diagnostics(ivreg(y ~ treated + x | treated + z + q, data = p)),
  weighted = diagnostics(ivreg(y ~ treated + x | treated + z + q, data = p, weights = w)),
  effects = diagnostics(ivreg(y ~ factor(firm) + x | factor(firm) + z + q, data = p)),
  two_terms = diagnostics(ivreg(y ~ x + treated | z + q + I(z^2), data = p)),
  robust = c(robust$diagnostic_overid_test[["value"]], robust$diagnostic_endogeneity_test[["value"]]),
  clustered = c(hansen(p$firm), coeftable(control_function)["first", 3]^2),
  by_period = hansen(p$year)
)
anderson_rubin <- list(classical = ar_set("iid"), robust = ar_set("hetero"), clustered = ar_set(~firm))

# Randomization, by refitting under every assignment: 12 villages in 3 districts, half of each treated.
trial <- data.frame(village = rep(1:12, 3), wave = rep(1:3, each = 12), x = round(rnorm(36), 2), w = sample(3, 36, TRUE))
trial$district <- (trial$village - 1) %/% 4
trial$treated <- trial$village %% 2
trial$y <- round(trial$x + 0.8 * trial$treated + trial$district + rnorm(36), 2)
write.csv(trial, "trial.csv", row.names = FALSE, quote = FALSE)
halves <- combn(4, 2, function(chosen) as.numeric(1:4 %in% chosen))
assignments <- apply(expand.grid(1:6, 1:6, 1:6), 1, function(choice) c(halves[, choice])[trial$village])
permuted <- function(formula, terms, effect = 0) {
  refit <- function(z) coef(lm(formula, transform(trial, y = y - effect * treated, treated = z), weights = w))[terms]
  unname(rowMeans(rbind(abs(apply(assignments, 2, refit))) >= abs(refit(trial$treated)) - 1e-9))
}
adjusted <- y ~ treated + x + factor(district) + factor(wave)
edge <- function(inside, outside) {
  for (step in 1:24) {
    middle <- (inside + outside) / 2
    if (permuted(adjusted, "treated", middle) > 0.05) inside <- middle else outside <- middle
  }
  inside
}
effect <- coef(lm(adjusted, trial, weights = w))[["treated"]]
randomization <- list(
  p_value = permuted(adjusted, "treated"), interval = c(edge(effect, effect - 4), edge(effect, effect + 4)),
  interaction = permuted(y ~ treated * x, c("treated", "treated:x"))
)

# A discontinuity at 50, in which `taken` is the treatment of the fuzzy design. With the bandwidth given, the
# conventional estimate is weighted least squares, and the bias-corrected one is that of the next order.
s <- data.frame(firm = sample(60, 500, TRUE), score = round(runif(500, 0, 100), 2), x = round(rnorm(500), 2))
s$sector <- sample(c("a", "b", "c"), 500, TRUE)
s$w <- sample(3, 500, TRUE)
s$taken <- rbinom(500, 1, ifelse(s$score >= 50, 0.9, 0.1))
s$y <- round(sin(s$score / 20) + s$taken + s$x / 2 + rnorm(500, sd = 0.4), 3)
write.csv(s, "threshold.csv", row.names = FALSE, quote = FALSE)
near <- transform(subset(s, abs(score - 50) < 20), r = score - 50, above = as.numeric(score >= 50), k = 1 - abs(score - 50) / 20)
jump <- function(formula, term = "above") {
  m <- lm(formula, near, weights = k)
  c(coef(m)[[term]], sqrt(vcovHC(m, "HC0")[term, term]))
}
discontinuity <- list(
  conventional = jump(y ~ above * r), robust = jump(y ~ above * (r + I(r^2))),
  covariates = jump(y ~ above * r + x + sector)[1], first_stage = jump(taken ~ above * r)[1],
  fuzzy = coef(ivreg(y ~ taken + r + above:r | above * r, data = near, weights = k))[["taken"]],
  weighted_uniform = coef(lm(y ~ above * r, near, weights = w))[["above"]],
  left = unname(coef(lm(y ~ r, subset(near, r < 0), weights = k))), nobs = as.vector(table(near$above))
)

jsonlite::write_json(
  list(sun_abraham = sun_abraham, callaway_santanna = callaway_santanna, before = before[c("stat", "df1", "df2", "p")],
       bacon = as.list(bacon), instruments = lapply(instruments, unname), anderson_rubin = anderson_rubin,
       randomization = randomization, discontinuity = discontinuity),
  "designs.json", digits = NA, auto_unbox = TRUE, pretty = TRUE
)
