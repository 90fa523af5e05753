# Rscript glmer.R FILE FORMULA FAMILY: prints the CPU seconds of lme4's default point estimate.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(lme4))
invisible(glmer(cbind(incidence, size - incidence) ~ (1 | herd), cbpp, binomial))  # loads its code
frame <- read.csv(arguments[1], stringsAsFactors = TRUE)
spent <- system.time(suppressMessages(suppressWarnings(glmer(as.formula(arguments[2]), frame, arguments[3]))))
cat(sum(spent[1:2]))
