# R's answers for tests between groups, Table 1, correlations and alpha. From this folder: Rscript comparisons.R
# It also draws baseline.csv.
suppressMessages(library(survey))
set.seed(11)
n <- 150
trait <- rnorm(n)
gaps <- function(x, count) replace(x, sample(n, count), NA)
answer <- function(sign) gaps(pmin(pmax(round(3 + sign * trait + rnorm(n, 0, 0.8)), 1), 5), 6)
d <- data.frame(
  id = 1:n, stratum = rep(1:5, each = 30), psu = rep(1:6, each = 5), w = round(runif(n, 0.5, 4), 2),
  arm = gaps(sample(c("drug", "placebo"), n, TRUE), 3), site = sample(c("east", "north", "west"), n, TRUE),
  age = gaps(round(rnorm(n, 60, 11)), 5), crp = round(rlnorm(n, 1 + trait / 3), 4),
  before = round(trait + rnorm(n), 4), after = gaps(round(trait + 0.3 + rnorm(n), 4), 4),
  smoker = gaps(sample(c("no", "yes"), n, TRUE, c(0.7, 0.3)), 4), diabetic = rbinom(n, 1, plogis(trait - 0.5)),
  stage = gaps(sample(c("I", "II", "III"), n, TRUE), 7),
  blood = sample(c("A", "AB", "B", "O"), n, TRUE, c(0.4, 0.04, 0.12, 0.44)),
  q1 = answer(1), q2 = answer(1), q3 = answer(-1), q4 = answer(1)
)
write.csv(d, "baseline.csv", row.names = FALSE, na = "", quote = FALSE)
few <- d[d$id <= 30, ]

reported <- function(test, effect) {
  df <- unname(test$parameter)
  Filter(length, list(
    statistic = unname(test$statistic), df = if (length(df) == 1) df, df1 = if (length(df) == 2) df[1],
    df2 = if (length(df) == 2) df[2], p_value = test$p.value, conf_low = test$conf.int[1],
    conf_high = test$conf.int[2], effect_size = effect
  ))
}
cohen <- function(fit) -unname(coef(fit)[2]) / sigma(fit)
dominance <- function(x, g) mean(sign(outer(x[g %in% "drug"], x[g %in% "placebo"], "-")), na.rm = TRUE)
signed <- function(x) with(list(x = x[which(x != 0)]), sum(sign(x) * rank(abs(x))) / sum(rank(abs(x))))
cramer <- function(a, b) with(list(t = table(a, b)), sqrt(summary(t)$statistic / sum(t) / (min(dim(t)) - 1)))
eta <- summary(lm(age ~ site, d))$r.squared
change <- na.omit(d$after - d$before)
changes <- table(d$before > 0, d$after > 0)
analyses <- suppressWarnings(list(
  welch = reported(t.test(age ~ arm, d, conf.level = 0.9), cohen(lm(age ~ arm, d))),
  student = reported(t.test(age ~ arm, d, var.equal = TRUE), cohen(lm(age ~ arm, d))),
  paired_t = reported(t.test(d$after, d$before, paired = TRUE), mean(change) / sd(change)),
  welch_f = reported(oneway.test(age ~ site, d), eta),
  classical_f = reported(oneway.test(age ~ site, d, var.equal = TRUE), eta),
  ranks = reported(wilcox.test(crp ~ arm, d), dominance(d$crp, d$arm)),
  ranks_exact = reported(wilcox.test(crp ~ arm, few), dominance(few$crp, few$arm)),
  ranks_tied = reported(wilcox.test(q1 ~ arm, few), dominance(few$q1, few$arm)),
  signed = reported(wilcox.test(d$after, d$before, paired = TRUE), signed(change)),
  signed_exact = reported(wilcox.test(few$after, few$before, paired = TRUE), signed(few$after - few$before)),
  signed_tied = reported(wilcox.test(few$q1, few$q2, paired = TRUE), signed(few$q1 - few$q2)),
  kruskal = reported(kruskal.test(q1 ~ site, d), summary(lm(rank(q1) ~ site, d[!is.na(d$q1), ]))$r.squared),
  yates = reported(chisq.test(d$smoker, d$arm), cramer(d$smoker, d$arm)),
  chi_squared = reported(chisq.test(d$stage, d$site), cramer(d$stage, d$site)),
  fisher = reported(fisher.test(d$blood, d$site, workspace = 2e7), cramer(d$blood, d$site)),
  mcnemar = reported(mcnemar.test(changes), max(changes[2], changes[3]) / (changes[2] + changes[3]) - 0.5)
))
odds <- with(fisher.test(d$smoker, d$arm), list(p_value = p.value, estimate = unname(estimate), ends = c(conf.int)))

counts <- list(
  rbind(c(3, 1), c(1, 3)), rbind(c(10, 0), c(0, 12)), rbind(c(2, 2, 2), c(2, 2, 2)), diag(4) * 3,
  rbind(c(1, 2, 1, 0), c(3, 3, 6, 1), c(10, 10, 14, 9), c(6, 7, 12, 11)),
  rbind(c(900, 870), c(410, 450), c(120, 95), c(40, 52), c(3, 1), c(0, 2)),
  rbind(c(205, 190, 210), c(80, 95, 71), c(30, 36, 41), c(1, 5, 2), c(2, 0, 1))
)
exact <- lapply(counts, function(t) list(table = t, p_value = fisher.test(t, workspace = 2e8)$p.value))

# Standardized differences, by the formulas of Austin (2009) and of Yang and Dalton (2012).
smd <- function(x, g, w = rep(1, length(x))) {
  rows <- split(which(!is.na(x)), g[!is.na(x)])
  columns <- if (is.character(x)) outer(x, sort(unique(x))[-1], "==") + 0 else cbind(x)
  moments <- lapply(rows, function(i) {
    m <- cov.wt(columns[i, , drop = FALSE], w[i] / sum(w[i]), method = "ML")
    list(mean = m$center, cov = m$cov * if (is.character(x)) 1 else length(i) / (length(i) - 1))
  })
  mean(combn(moments, 2, function(m) sqrt(mahalanobis(m[[1]]$mean, m[[2]]$mean, (m[[1]]$cov + m[[2]]$cov) / 2))))
}
smds <- function(rows, by, w = rep(1, nrow(rows))) {
  rows$diabetic <- as.character(rows$diabetic)
  unname(sapply(rows[c("age", "crp", "smoker", "diabetic", "stage", "blood")], smd, rows[[by]], w))
}
plain <- function(by) {
  g <- d[[by]]
  ranks <- if (by == "arm") wilcox.test(d$crp ~ g) else kruskal.test(d$crp ~ g)
  pearson <- sapply(d[c("smoker", "diabetic", "stage")], function(x) chisq.test(x, g, correct = FALSE)$p.value)
  p <- c(oneway.test(d$age ~ g)$p.value, ranks$p.value, pearson, fisher.test(d$blood, g, workspace = 2e7)$p.value)
  list(p_value = unname(p), smd = smds(d, by))
}
surveyed <- function(design, by) {
  on <- function(y) reformulate(by, y)
  means <- if (by == "arm") svyttest(on("age"), design)$p.value else regTermTest(svyglm(on("age"), design), by)$p
  shares <- sapply(c("smoker", "diabetic", "stage", "blood"), \(x) svychisq(reformulate(c(x, by)), design)$p.value)
  p <- c(means, svyranktest(on("crp"), design)$p.value, shares)
  list(p_value = unname(p), smd = smds(design$variables, by, weights(design)))
}
full <- svydesign(~psu, strata = ~stratum, weights = ~w, data = d, nest = TRUE)
part <- subset(full, id %% 30 > 6)
table_one <- list(
  two = plain("arm"), three = plain("site"),
  weighted = surveyed(svydesign(~1, weights = ~w, data = d), "arm"),
  clustered = surveyed(svydesign(~psu, weights = rep(1, n), data = d), "arm"),
  stratified = surveyed(svydesign(~1, strata = ~stratum, weights = ~w, data = d), "site"),
  survey_two = surveyed(full, "arm"), survey_three = surveyed(full, "site"), subpopulation = surveyed(part, "arm")
)
errors <- lapply(list(age = ~age, yes = ~ as.numeric(smoker == "yes")), function(f) {
  c(t(svyby(f, ~site, part, svymean, na.rm = TRUE)[, 2:3]))
})
within_sites <- unname(sapply(split(d, d$site), function(rows) t.test(age ~ arm, rows)$p.value))

pearson <- with(cor.test(d$age, d$after, conf.level = 0.9), unname(c(estimate, p.value, conf.int, parameter + 2)))
spearman <- suppressWarnings(lapply(c(tiny = 8, small = 25, whole = n), function(size) {
  sapply(c("crp", "q3"), USE.NAMES = FALSE, simplify = FALSE, function(x) {
    with(cor.test(d$before[1:size], d[1:size, x], method = "spearman"), unname(c(estimate, p.value)))
  })
}))

# Alpha from the two-way analysis of variance (Hoyt 1941), which does not use the items' covariances.
items <- transform(d[paste0("q", 1:4)], q3 = 6 - q3)
whole <- na.omit(items)
hoyt <- function(x) 1 - 1 / anova(lm(unlist(x) ~ factor(row(x)) + factor(col(x))))$F[1]
pairwise <- cov(items, use = "pairwise")
alpha <- list(
  scale = list(
    n = nrow(whole), mean = mean(rowMeans(whole)), sd = sd(rowMeans(whole)), alpha = hoyt(whole),
    conf_low = 1 - (1 - hoyt(whole)) * qf(0.975, nrow(whole) - 1, 3 * (nrow(whole) - 1)),
    conf_high = 1 - (1 - hoyt(whole)) * qf(0.025, nrow(whole) - 1, 3 * (nrow(whole) - 1)),
    standardized_alpha = hoyt(data.frame(scale(whole))), mean_correlation = mean(as.dist(cor(whole)))
  ),
  items = list(
    mean = unname(colMeans(whole)), sd = unname(sapply(whole, sd)),
    item_rest_correlation = sapply(1:4, function(i) cor(whole[[i]], rowSums(whole[-i]))),
    alpha_if_dropped = sapply(1:4, function(i) hoyt(whole[-i]))
  ),
  pairwise = list(
    alpha = 4 / 3 * (1 - sum(diag(pairwise)) / sum(pairwise)), mean = mean(rowMeans(items, na.rm = TRUE)),
    mean_correlation = mean(as.dist(cor(items, use = "pairwise")))
  )
)

jsonlite::write_json(list(
  analyses = analyses, odds = odds, exact = exact, table_one = table_one, errors = errors,
  within_sites = within_sites, pearson = pearson, spearman = spearman, alpha = alpha,
  age = c(mean(d$age, na.rm = TRUE), sd(d$age, na.rm = TRUE))
), "comparisons.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
