# Medians with the log-rank test, or estimates at `times`, for each group of the
# columns `by`. `rows` has .time, .status (0 if censored, or the cause's number),
# .weight, and for late entry .start. `robust` is for sampling weights.
survival_rows <- function(rows, by = NULL, times = NULL, causes = NULL,
                          robust = FALSE, level = 0.95) {
  outcome <- function(rows, event) {
    if (".start" %in% names(rows)) {
      Surv(rows$.start, rows$.time, event)
    } else {
      Surv(rows$.time, event)
    }
  }
  curve <- function(rows) {
    event <- rows$.status
    if (length(causes)) event <- factor(event, 0:length(causes))
    survfit(
      outcome(rows, event) ~ 1, weights = rows$.weight, id = seq_along(event),
      robust = robust || length(causes) > 0, conf.int = level
    )
  }
  at_times <- function(rows, cause) {
    fit <- summary(curve(rows), times = sort(unique(times)), extend = TRUE)
    start <- if (".start" %in% names(rows)) rows$.start else -Inf
    at_risk <- function(time) {
      has_entered <- start < time | (start == time & time == min(start))
      sum(rows$.weight[has_entered & rows$.time >= time])
    }
    survival <- if (length(causes)) fit$pstate[, 1] else fit$surv
    known <- fit$time <= max(rows$.time) | survival < 1e-12
    column <- function(values) {
      values <- as.matrix(values)[, if (length(causes)) cause + 1 else 1]
      ifelse(known & (length(causes) | survival > 0), values, NA)[match(times, fit$time)]
    }
    estimate <- if (length(causes)) fit$pstate[, cause + 1] else survival
    tibble(
      time = times, at_risk = sapply(times, at_risk),
      estimate = ifelse(known, estimate, NA)[match(times, fit$time)],
      std_error = column(fit$std.err),
      conf_low = column(fit$lower), conf_high = column(fit$upper)
    )
  }
  medians <- function(rows, cause) {
    counts <- tibble(n = sum(rows$.weight), events = sum(rows$.weight[rows$.status == cause]))
    if (length(causes)) return(counts)
    fit <- curve(rows)
    # A curve at zero has no interval.
    fit$lower[fit$surv == 0] <- fit$upper[fit$surv == 0] <- NA
    found <- unname(tail(summary(fit)$table, 3))
    mutate(counts, median = found[1], conf_low = found[2], conf_high = found[3])
  }
  log_rank <- function(cause) {
    group <- interaction(rows[by], drop = TRUE)
    if (nlevels(group) < 2) return(tibble(statistic = NA, df = NA, p_value = NA))
    y <- outcome(rows, rows$.status == cause)
    if (robust) {
      fit <- coxph(y ~ group, weights = rows$.weight, cluster = seq_along(group), ties = "breslow")
      test <- tibble(statistic = c(fit$rscore), df = sum(!is.na(coef(fit))))
    } else {
      fit <- survdiff(y ~ group)
      test <- tibble(statistic = fit$chisq, df = sum(fit$exp > 0) - 1)
    }
    mutate(test, p_value = pchisq(statistic, df, lower.tail = FALSE))
  }
  of_cause <- function(cause) {
    results <- if (length(times)) at_times else medians
    found <- reframe(group_by(rows, pick(all_of(by))), results(pick(everything()), .env$cause))
    if (length(causes)) found$cause <- factor(causes[cause], causes)
    if (length(by) && !length(times)) bind_cols(found, log_rank(cause)) else found
  }
  bind_rows(lapply(seq_len(max(length(causes), 1)), of_cause))
}
