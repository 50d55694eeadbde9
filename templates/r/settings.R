# These settings give the same levels and terms on every machine.
if (!l10n_info()$`UTF-8`) invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
if (capabilities("ICU")) icuSetCollate(locale = "en_US")
Sys.setenv(TZ = "UTC")
options(contrasts = c("contr.treatment", "contr.treatment"))
