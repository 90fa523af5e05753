# Rscript samplers.R PEER FAMILY FOLDER TERMS: reads data.csv, writes draws0.csv, prints CPU seconds.
# Compilation is not timed; warm-up is. Priors are Unseen's defaults, as far as the peer has them.
arguments <- commandArgs(trailingOnly = TRUE)
family <- arguments[2]
frame <- read.csv(file.path(arguments[3], "data.csv"))
terms <- strsplit(arguments[4], " ")[[1]]
predictors <- grep("^x", names(frame), value = TRUE)
formula <- reformulate(predictors, "y")
timed <- function(work) {
  start <- proc.time()
  force(work)
  cat(sum((proc.time() - start)[1:2]), "\n")
  work
}

with_jags <- function() {
  suppressMessages(library(rjags))
  # Its samplers for counts mix worse than the plain ones.
  if (family %in% c("normal", "lognormal", "binomial")) load.module("glm", quiet = TRUE)
  X <- cbind(1, as.matrix(frame[predictors]))
  negbin <- "y[i] ~ dnegbin(1 / (1 + e[1] * mu[i]), 1 / e[1])"
  present <- "logit(q[i]) <- inprod(X[i, ], g); z[i] ~ dbern(q[i]); mu[i] <- z[i] * exp(eta[i]) + 1e-12;"
  any <- "logit(q[i]) <- inprod(X[i, ], g); z[i] ~ dbern(q[i]);"
  spread <- "spread" %in% terms
  row <- switch(family,
    normal = sprintf("y[i] ~ dnorm(eta[i], %s)", if (spread) "exp(-2 * wide[i])" else "tau"),
    gamma = "y[i] ~ dgamma(e[1], e[1] * exp(-eta[i]))",
    beta = "y[i] ~ dbeta(e[1] * ilogit(eta[i]), e[1] * ilogit(-eta[i]))",
    hurdle_gamma = paste(any, "y[i] ~ dgamma(e[1], e[1] * exp(-eta[i]))"),
    hurdle_lognormal = paste(any, "y[i] ~ dlnorm(eta[i], tau)"),
    ordinal = "for (k in 1:(K - 1)) { over[i, k + 1] <- ilogit(eta[i] - cuts[k]) }
      over[i, 1] <- 1; over[i, K + 1] <- 0; y[i] ~ dcat(over[i, 1:K] - over[i, 2:(K + 1)])",
    categorical = "odds[i, 1] <- 1; odds[i, 2] <- exp(eta[i]); y[i] ~ dcat(odds[i, ])
      for (k in 3:K) { odds[i, k] <- exp(inprod(X[i, ], g[, k - 2])) }",
    lognormal = "y[i] ~ dlnorm(eta[i], tau)",
    student_t = "y[i] ~ dt(eta[i], tau, e[2])",
    poisson = "log(mu[i]) <- eta[i]; y[i] ~ dpois(mu[i])",
    negative_binomial = paste("log(mu[i]) <- eta[i];", negbin),
    zero_inflated_poisson = paste(present, "y[i] ~ dpois(mu[i])"),
    zero_inflated_negative_binomial = paste(present, negbin),
    binomial = "logit(q[i]) <- eta[i]; y[i] ~ dbern(q[i])",
    beta_binomial = "y[i] ~ dbin(q[i], n[i])
      q[i] ~ dbeta(ilogit(eta[i]) / e[1], ilogit(-eta[i]) / e[1]) T(1e-9, 1 - 1e-9)",
    exponential = "y[i] ~ dexp(exp(-eta[i]))",
    weibull = "y[i] ~ dweib(e[1], exp(-e[1] * eta[i]))"
  )
  noise <- "tau ~ dgamma(0.01, 0.01); e[1] <- 1 / sqrt(tau)"
  extras <- switch(family,
    normal = , lognormal = , hurdle_lognormal = if (spread) "" else noise,
    gamma = , hurdle_gamma = , beta = "e[1] ~ dlnorm(1, 3^-2)",
    ordinal = "ends[1] <- 0; for (k in 1:(K - 2)) { e[k] ~ dexp((K - 1) / 16); ends[k + 1] <- ends[k] + e[k] }
      cuts <- ends - ends[trunc((K - 2) / 2) + 1]",
    student_t = paste(noise, "; excess ~ dgamma(2, 0.1); e[2] <- 1 + excess"),
    negative_binomial = , zero_inflated_negative_binomial = , beta_binomial = "e[1] ~ dgamma(0.5, 0.2)",
    weibull = "e[1] ~ dlnorm(0, 1.5^-2)",
    ""
  )
  data <- list(X = X, y = frame$y, N = nrow(X), p = ncol(X))
  data$n <- frame[["n"]]
  starts <- list(.RNG.name = "base::Mersenne-Twister")
  two_part <- grepl("zero|hurdle", family)
  monitored <- c("b", if (two_part || spread || family == "categorical") "g", if (nzchar(extras)) "e")
  if (two_part) extras <- paste(extras, "\n for (j in 1:p) { g[j] ~ dnorm(0, 2.5^-2) }")
  if (grepl("zero", family)) starts$z <- rep(1, nrow(X))
  if (grepl("hurdle", family)) data[c("z", "y")] <- list(+(frame$y > 0), ifelse(frame$y > 0, frame$y, NA))
  if (family %in% c("ordinal", "categorical")) data[c("y", "K")] <- list(frame$y + 1, max(frame$y) + 1)
  if (family == "categorical") {
    extras <- "for (j in 1:p) { for (k in 3:K) { g[j, k - 2] ~ dnorm(0, 2.5^-2) } }"
  }
  eta <- "inprod(X[i, ], b)"
  scales <- 0
  # Normal effects with a scale of their own. The glm module draws them with the slopes.
  effects <- function(name, count, prior) {
    scales <<- scales + 1
    extras <<- sprintf("%s\n s[%d] ~ %s; for (j in 1:%d) { %s[j] ~ dnorm(0, s[%d]^-2) }",
                       extras, scales, prior, count, name, scales)
  }
  for (name in intersect(c("g", "h"), terms)) {
    data[[paste0("of_", name)]] <- frame[[name]] + 1
    effects(paste0("u", name), max(frame[[name]]) + 1, "dexp(0.7)")
    eta <- sprintf("%s + u%s[of_%s[i]]", eta, name, name)
  }
  if ("slope" %in% terms) {
    effects("w", max(frame$g) + 1, "dexp(0.7)")
    extras <- paste(extras, "\n lean ~ dnorm(0, 1)")
    eta <- paste(eta, "+ (w[of_g[i]] + lean * ug[of_g[i]]) * X[i, 2]")
  }
  wide <- "g[1] + g[2] * X[i, 2]"
  if ("smooth" %in% terms) {
    data$B <- as.matrix(frame[grep("^bend", names(frame))])
    effects("c", ncol(data$B), "dlnorm(-2, 0.25)")
    eta <- paste(eta, "+ inprod(B[i, ], c)")
    if (spread) effects("d", ncol(data$B), "dlnorm(-1.6, 0.25)")
    wide <- paste(wide, "+ inprod(B[i, ], d)")
  }
  if (spread) {
    row <- paste(row, "; wide[i] <-", wide)
    extras <- paste(extras, "\n g[1] ~ dnorm(0, 3^-2); g[2] ~ dnorm(0, 1.5^-2)")
  }
  if (scales) monitored <- c(monitored, "s")
  if (scales) starts$s <- rep(0.5, scales)
  if ("seen" %in% names(frame)) {
    row <- paste(row, "; over[i] ~ dinterval(y[i], limit[i])")
    data[c("y", "over", "limit")] <- list(ifelse(frame$seen, frame$y, NA), 1 - frame$seen, frame$y)
    starts$y <- ifelse(frame$seen, NA, frame$y * 1.1)
  }
  given <- which(!is.na(colSums(X)))
  for (j in which(is.na(colSums(X)))) {
    mean <- paste(sprintf("a%d[%d] * X[i, %d]", j, seq_along(given), given), collapse = " + ")
    row <- sprintf("%s\n X[i, %d] ~ dnorm(%s, t%d)", row, j, mean, j)
    extras <- sprintf("%s\n t%d ~ dgamma(0.01, 0.01); for (k in 1:%d) { a%d[k] ~ dnorm(0, 2.5^-2) }",
                      extras, j, length(given), j)
    given <- c(given, j)
  }
  code <- sprintf("model { for (i in 1:N) { eta[i] <- %s; %s }
    for (j in 1:p) { b[j] ~ dnorm(0, 2.5^-2) }\n %s }", eta, row, extras)
  starts <- lapply(1:2, function(k) c(starts, .RNG.seed = k))
  model <- jags.model(textConnection(code), data, starts, 2, n.adapt = 0, quiet = TRUE)
  chains <- timed({
    adapt(model, 100, end.adaptation = TRUE, progress.bar = "none")
    coda.samples(model, monitored, 600, progress.bar = "none")
  })
  lapply(chains, function(chain) chain[, order(match(substr(colnames(chain), 1, 1), monitored))])
}

with_rstanarm <- function() {
  suppressMessages(library(rstanarm))
  kind <- switch(family, normal = gaussian(), binomial = binomial(), poisson = poisson(),
                 negative_binomial = neg_binomial_2(), gamma = Gamma("log"))
  run <- function(...) stan_glm(formula, kind, frame, prior = normal(0, 2.5), refresh = 0, seed = 1, ...)
  suppressWarnings(run(chains = 1, iter = 10))  # loads the compiled model
  draws <- as.array(timed(run(chains = 2, cores = 1, warmup = 200, iter = 2200)))
  lapply(1:2, function(chain) draws[, chain, ])
}

with_mcmcpack <- function() {
  suppressMessages(library(MCMCpack))
  if (family == "categorical") {
    frame$y <- factor(frame$y)
    draws <- timed(MCMCmnl(formula, "0", frame, burnin = 200, mcmc = 5000, B0 = 2.5^-2))
    return(list(draws[, order(sub(".*[.]", "", colnames(draws)))]))
  }
  sampler <- switch(family, normal = MCMCregress, binomial = MCMClogit, poisson = MCMCpoisson)
  tune <- 2.38 / sqrt(1 + length(predictors))  # the best scale for a random walk
  list(timed(sampler(formula, frame, burnin = 200, mcmc = 20000, B0 = 2.5^-2, tune = tune)))
}

chains <- switch(arguments[1], JAGS = with_jags, rstanarm = with_rstanarm, MCMCpack = with_mcmcpack)()
table <- do.call(rbind, lapply(seq_along(chains), function(k) cbind(k, as.matrix(chains[[k]]))))
write.csv(table, file.path(arguments[3], "draws0.csv"), row.names = FALSE)
