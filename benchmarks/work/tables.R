source("models.R")
tabulate_with(texreg, file = "main.tex")
tabulate_with(htmlreg, file = "main.html")
