rmarkdown::render("report.Rmd", c("html_document", "pdf_document"), quiet = TRUE)
