# The numbers that tests/project/test_shipped_specs.py expects of specs/trial.yaml and specs/apa_paper.yaml.
# Run from the project's folder.
library(survival)
d <- subset(read.csv("data/colon.csv"), rx != "Lev")
d <- transform(d, years = time / 365.25, arm = rx == "Lev+5FU", old = age >= 60, spread = extent >= 3)
curves <- survfit(Surv(years, status) ~ arm, d)
print(curves)
print(summary(curves, times = seq(0, 8, 2))$n.risk)
print(summary(curves, times = 5)$surv)
print(survdiff(Surv(years, status) ~ arm, d)$chisq)
print(summary(coxph(Surv(years, status) ~ arm, d))$conf.int)
adjusted <- coxph(Surv(years, status) ~ arm + old + sex + node4 + spread, d)
print(summary(adjusted)$conf.int)
print(cox.zph(adjusted))
print(summary(coxph(Surv(years, status) ~ sex + as.numeric(arm):factor(sex), d))$conf.int)
print(coef(summary(coxph(Surv(years, status) ~ sex * arm, d))))

p <- subset(read.csv("data/personality.csv"), age >= 18 & !is.na(education))
p[c("A1", "E1", "E2")] <- 7 - p[c("A1", "E1", "E2")]
for (trait in c("A", "E", "N")) {
  items <- p[paste0(trait, 1:5)]
  p[[trait]] <- rowMeans(items, na.rm = TRUE)
  covariance <- cov(na.omit(items))
  print(5 / 4 * (1 - sum(diag(covariance)) / sum(covariance)))
}
p <- transform(p, gender = factor(gender), education = cut(education, c(0, 2, 3, 5)))
print(c(mean(p$E), sd(p$E), cor(p$A, p$E)))
print(t.test(A ~ gender, p))
print(anova(lm(A ~ age + gender, p), lm(A ~ age + gender + N + E, p)))
factorial <- lm(A ~ gender * education, p, contrasts = list(gender = contr.sum, education = contr.sum))
print(car::Anova(factorial, type = 3))
print(pairs(emmeans::emmeans(factorial, "education"), reverse = TRUE))
indirect <- function(rows) coef(lm(E ~ age + gender + N, rows))[["N"]] * coef(lm(A ~ age + gender + N + E, rows))[["E"]]
set.seed(1)
print(c(indirect(p), quantile(replicate(1000, indirect(p[sample(nrow(p), replace = TRUE), ])), c(0.025, 0.975))))
