# Writes values.json and the files in values/: labelled columns, times and other programs' formats.
# Run it in this folder. The data are invented.
suppressPackageStartupMessages({
  library(haven)
  library(dplyr)
  library(lubridate)
})
# R reads a time in quotes by its session's zone, which is here that of the data.
Sys.setenv(TZ = "Europe/Berlin")

risk_labels <- c(None = 0, Low = 1, Medium = 2, High = 3, `Don't know` = 88, Refused = 99)
survey <- tibble(
  firm = rep(c("a", "b"), each = 4),
  year = c(2001, 2002, 2002, 2004, 2002, 2005, 2005, 2009),
  y = c(1.5, 2.25, 0.5, 4, 3.5, 2, 6.5, 1),
  risk = labelled(c(0, 3, 88, 1, 2, 99, 3, NA), risk_labels, label = "Risk of loss"),
  job = labelled(c(1, 2, 4, 5, 1, 4, 5, 2), c(Clerk = 1, Smith = 2, Other = 4, Other = 5)),
  age = labelled(c(20, 35, -9, 41, 58, 64, -9, 29), c(Refused = -9)),
  sex = c("female", "male", "male", "female", "female", "male", "female", "male"),
  t = as.POSIXct(tz = "Europe/Berlin", c(
    "2020-01-01 00:00:00", "2020-01-31 09:00:00", "2020-01-31 15:47:09", "2020-04-01 00:30:00",
    "2020-10-25 23:59:59", "2021-01-03 12:00:00", "1969-12-29 06:10:00", NA
  ))
)
write_dta(survey, "values/survey.dta")
write_sav(survey, "values/survey.sav")
saveRDS(survey, "values/survey.rds")

# Each is evaluated as it is written, or else stands for the R beside it.
same <- c(
  "risk != 0", "risk %in% c(0, 88)", "between(risk, 1, 2)", "as.numeric(job)", "job * 2", "mean(job)",
  "as.numeric(factor(job))", "ifelse(risk < 88, risk * 2, NA)", "mean(risk[risk < 88], na.rm = TRUE)",
  "case_when(risk >= 88 ~ NA, TRUE ~ risk + 1)", "ifelse(age > 0, log(age), 0)",
  "as.character(cut(risk, c(-1, 1, 3)))", "as.character(factor(risk, levels = c(3, 0), labels = c('hi', 'no')))",
  "year(t)", "quarter(t)", "day(t)", "hour(t)", "minute(t)", "second(t)", "isoweek(t)", "isoyear(t)", "wday(t)",
  "wday(t, week_start = 1)", "format(t, '%Y-%m-%d %H:%M:%S')", "t > '2020-01-31 12:00'", "t == '2020-01-31 15:47:09'",
  "t <= '2020-01-31'", "format(floor_date(t, 'week'), '%F')", "format(floor_date(t, 'week', week_start = 1), '%F')",
  "format(floor_date(t, 'weeks', week_start = 'Saturday'), '%F')", "format(floor_date(t, '15 minutes'), '%F %T')",
  "format(floor_date(t, '5 hours'), '%F %T')", "format(floor_date(t, '10 days'), '%F')",
  "format(floor_date(t, 'halfyear'), '%F')", "format(floor_date(t, '5 months'), '%F')",
  "format(floor_date(t, '4 years'), '%F')", "format(as.Date('2020-1-5'), '%F')",
  "format(as.Date('2020-01-05', format = '%F'), '%j')",
  "as.numeric(difftime(as.POSIXct('2020-01-02 06:30'), as.POSIXct('2020-01-01'), units = 'hours'))",
  "case_when(.default = 0, y > 2 ~ 1)", "if_else(year > 2002 | NA, 1, 2, missing = 3)",
  "as.logical(c('t', 'true', 'F', 'yes'))", "as.integer(c(-2.7, Inf))", "signif(1234, 0)", "round(1.25, NA)",
  "round(c(0.15, 2.5, -0.35, 1234.567), c(1, 0, 1, -2))", "is.na(gamma(c(0, -1, 3)))", "c(-7, 7, 5.5) %% c(2, -2, 2)",
  "c(-7, 7) %/% 2", "levels(cut(y, c(-Inf, 2, Inf)))", "year == '2002'", "year %in% c('2001', '2009')"
)
translated <- c(
  "risk == 'High'" = "as_factor(risk) == 'High'",
  "risk >= 'Medium'" = "risk >= 2",
  "job == 'Other'" = "as_factor(job) == 'Other'",
  "job == 'Other (5)'" = "job == 5",
  "job %in% c('Other', 1)" = "job %in% c(1, 4, 5)",
  "age == 'Refused'" = "age == -9",
  "as.character(na_if(risk, 88))" = "as.character(as_factor(na_if(risk, 88)))",
  "levels(relevel(risk, ref = 2))[1]" = "'Medium'"
)
expressions <- c(setNames(same, same), translated)
values <- lapply(expressions, function(source) {
  suppressWarnings(as.vector(unclass(eval(parse(text = source), survey))))
})
within_firms <- survey |> mutate(nth = as.integer(factor(year)), .by = firm)

refused <- tibble(
  score = labelled_spss(c(1, 2, 8, 9, -1), c(Bad = 1, Good = 2, Unsure = 8), na_values = -1, na_range = c(8, Inf)),
  answer = labelled_spss(c("y", "n", "x", "y", "n"), c(Yes = "y", No = "n"), na_values = "x"),
  took = hms::hms(c(30, 3600, 90000, 200000, NA))
)
write_sav(refused, "values/refused.sav")
saveRDS(refused, "values/refused.rds")

visits <- tibble(
  WEIGHT = structure(c(0, 71.5, NA), label = "Weight in kg"),
  SITE = c("North", "", "South"),
  SEEN = as.Date(c("2020-02-29", "1959-12-31", NA)),
  AT = as.POSIXct(c("2020-02-29 13:45:10", "1959-12-31 00:00:01", NA), tz = "UTC")
)
write_xpt(visits, "values/visits_5.xpt", version = 5, name = "VISITS")
write_xpt(visits, "values/visits_8.xpt", version = 8, name = "VISITS")
write_xpt(tibble(DOSE = c(5, 10)), "values/doses.xpt", version = 5, name = "DOSES")
suppressWarnings(write_sas(visits, "values/visits.sas7bdat"))

jsonlite::write_json(
  list(expressions = values, nth_year = within_firms$nth),
  "values.json", digits = NA, na = "null", pretty = TRUE
)
