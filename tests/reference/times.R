# Writes times.json: R's values for clock times, lengths of time and periods. Run it in this folder.
# shifts.csv is invented, and quarters.csv is drawn here.
suppressPackageStartupMessages({
  library(dplyr)
  library(fixest)
  library(lubridate)
})
Sys.setenv(TZ = "UTC")

shifts <- read.csv("shifts.csv", na.strings = "") |>
  mutate(across(c(start, end), ymd_hms), across(c(hired, paid), as.Date))

# Each is evaluated as it is written, or else stands for the R beside it.
same <- c(
  "end > start + minutes(10)", "end - start > minutes(20)", "end - start >= minutes(20)", "end - start == hours(48)",
  "end - start > 0", "format(start + seconds(90), '%F %T')", "format(end - hours(3), '%F %T')",
  "format(weeks(2) + start, '%F %T')", "format(start + days(1:6), '%F %T')", "format(start + 2 * hours(1), '%F %T')",
  "format(start + (hours(1) + minutes(30)), '%F %T')", "format(hired + hours(9), '%F %T')",
  "format(hired + weeks(1), '%F')", "format(hired + 60, '%F')", "paid - hired > 20", "paid - hired >= weeks(2)",
  "as.numeric(paid - hired)", "format(start + (paid - hired), '%F %T')", "format(end + (end - start), '%F %T')",
  "difftime(end, start, units = 'mins') > 20", "difftime(end, start, units = 'mins') > hours(1)",
  "difftime(end, start) > minutes(20)", "as.numeric(difftime(end, start, units = 'hours'))",
  "as.numeric(end - start, units = 'mins')", "as.numeric(mean(end - start, na.rm = TRUE), units = 'secs')",
  "as.numeric(max(end, na.rm = TRUE) - min(start), units = 'weeks')", "format(min(start) + hours(1), '%F %T')",
  "format(hired + difftime(paid, hired, units = 'weeks'), '%F')", "as.numeric(hired - mean(hired)) / 7",
  sprintf(
    c("%s + %s", "%s - %s", "%s > %s", "%s == %s", "max(c(%s, %s), na.rm = TRUE)"),
    "difftime(end, start, units = 'mins')", "difftime(end, start[1], units = 'hours')"
  ),
  "pmax(difftime(end, start, units = 'mins'), difftime(start, start[1], units = 'hours'))",
  "difftime(as.POSIXct(format(end, '%R'), format = '%H:%M'), as.POSIXct('09:00', format = '%H:%M'), units = 'mins')",
  "format(as.POSIXct(paste('2020-01-01', format(end, '%R')), format = '%F %R'), '%F %T')",
  sprintf("format(seq(as.Date('2024-01-31'), by = '%s', length.out = 6), '%%F')", c("day", "2 weeks", "month", "-1 quarter", "year")),
  "format(seq(as.Date('2025-07-15'), as.Date('2026-01-14'), by = 'month'), '%F')",
  "format(seq(as.Date('2025-07-15'), as.Date('2025-02-15'), by = '-1 month'), '%F')",
  "format(seq(to = as.Date('2025-07-15'), by = 'month', length.out = 6), '%F')"
)
translated <- c(
  "(end - start) / minutes(1)" = "(end - start) / dminutes(1)",
  "(end - start) %/% minutes(10)" = "as.numeric(end - start, units = 'secs') %/% 600",
  "((end - start) %% hours(1)) / seconds(1)" = "as.numeric(end - start, units = 'secs') %% 3600",
  "pmin(end - start, hours(8)) / hours(1)" = "pmin(as.numeric(end - start, units = 'hours'), 8)",
  "ifelse(worker == 'a', end - start, 0) / minutes(1)" = "ifelse(worker == 'a', as.numeric(end - start, units = 'mins'), 0)",
  "between(end - start, minutes(10), minutes(30))" = "between(as.numeric(end - start, units = 'mins'), 10, 30)",
  "(end - start) %in% minutes(c(10, 20))" = "as.numeric(end - start, units = 'mins') %in% c(10, 20)",
  "difftime(end, start, units = 'mins') / difftime(end, start[1], units = 'hours')" =
    "as.numeric(end - start, units = 'secs') / as.numeric(end - start[1], units = 'secs')",
  "sd(start) / hours(1)" = "sd(start) / 3600",
  "length(seq(start[2], end[3], by = seconds(20)))" = "length(seq(start[2], end[3], by = 20))"
)
expressions <- lapply(c(setNames(same, same), translated), function(source) as.vector(eval(str2lang(source), shifts)))

set.seed(5)
quarters <- expand.grid(firm = 1:6, count = 0:9) |>
  mutate(q = paste0("Q", (count + 2) %% 4 + 1, " ", 2017 + (count + 2) %/% 4), treated = as.integer(firm > 3)) |>
  mutate(y = round(rnorm(n()) + count / 3 + treated * (count >= 5), 2)) |>
  slice_sample(prop = 1)
write.csv(select(quarters, -count), "quarters.csv", row.names = FALSE, quote = FALSE)
quarters <- mutate(quarters, q = reorder(q, count), cohort = ifelse(treated == 1, 5, 1000))
models <- list(
  levels = coef(lm(y ~ q, quarters)),
  later = coef(lm(y ~ treated, quarters, subset = count >= 6)),
  event = coef(feols(y ~ i(q, treated, ref = "Q3 2018") | firm + q, quarters)),
  staggered = coef(feols(y ~ sunab(cohort, count) | firm + count, quarters))
)

jsonlite::write_json(
  list(expressions = expressions, models = lapply(models, as.list)),
  "times.json", digits = NA, na = "null", pretty = TRUE
)
