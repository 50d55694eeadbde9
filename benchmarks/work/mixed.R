ratings <- data.table::fread("ratings.csv")
crossed <- lme4::lmer(score ~ a + b + c + d + e + f + (1 | rater) + (1 | product), data = ratings)
texreg::texreg(crossed, file = "main.tex")
