# One test of `values` between `groups`, with its effect size. Paired tests
# match rows by `pair`, or else by their order within each group.
comparison_row <- function(variable, test, values, groups, pair = NULL, level = 0.95) {
  if (startsWith(test, "paired")) {
    rows <- split(seq_along(values), groups, drop = TRUE)
    if (!is.null(pair)) {
      rows[[2]] <- rows[[2]][match(pair[rows[[1]]], pair[rows[[2]]], incomparables = NA)]
    }
    whole <- !is.na(values[rows[[1]]]) & !is.na(values[rows[[2]]])
    kept <- c(rows[[1]][whole], rows[[2]][whole])
  } else {
    kept <- which(!is.na(values) & !is.na(groups))
  }
  values <- if (is.factor(values)) droplevels(values[kept]) else values[kept]
  groups <- droplevels(groups[kept])
  x <- values[as.integer(groups) == 1]
  y <- values[as.integer(groups) == 2]
  n <- if (startsWith(test, "paired")) length(x) else length(values)
  equal <- startsWith(test, "classical")
  kind <- sub("classical_", "", test)
  result <- switch(kind,
    t = t.test(x, y, var.equal = equal, conf.level = level),
    paired_t = t.test(x, y, paired = TRUE, conf.level = level),
    anova = oneway.test(values ~ groups, var.equal = equal),
    wilcoxon = wilcox.test(x, y),
    paired_wilcoxon = wilcox.test(x, y, paired = TRUE),
    kruskal = kruskal.test(values, groups),
    chi_squared = chisq.test(values, groups),
    paired_chi_squared = mcnemar.test(x, y),
    fisher = fisher.test(values, groups, conf.level = level, workspace = 2e7)
  )
  statistic <- unname(result$statistic)
  effect <- switch(kind,
    t = c(cohens_d = (mean(x) - mean(y)) / sigma(lm(values ~ groups))),
    paired_t = c(cohens_dz = mean(x - y) / sd(x - y)),
    anova = c(eta_squared = summary(lm(values ~ groups))$r.squared),
    wilcoxon = c(rank_biserial = 2 * statistic / length(x) / length(y) - 1),
    paired_wilcoxon = c(rank_biserial = 2 * statistic / choose(sum(x != y) + 1, 2) - 1),
    kruskal = c(epsilon_squared = statistic / (n - 1)),
    paired_chi_squared = c(cohens_g = sum(abs(table(x, y) - table(y, x))) / sum(x != y) / 4),
    c(cramers_v = sqrt(summary(table(values, groups))$statistic / n / (min(nlevels(values), nlevels(groups)) - 1)))
  )
  df <- unname(result$parameter)
  tibble(
    variable = variable,
    test = test,
    contrast = if (grepl("(^|_)(t|wilcoxon)$", test)) paste(levels(groups), collapse = " - "),
    n = n,
    statistic = statistic,
    df1 = if (kind == "anova") df[1],
    df2 = if (kind == "anova") df[2],
    df = if (kind != "anova") df,
    p_value = result$p.value,
    estimate = if (kind == "t") mean(x) - mean(y) else unname(result$estimate),
    conf_low = result$conf.int[1],
    conf_high = result$conf.int[2],
    effect_size = unname(effect),
    effect = names(.env$effect)
  )
}
