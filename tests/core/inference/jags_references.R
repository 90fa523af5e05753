# Makes jags_references.csv. From the top of the checkout:
#   Rscript tests/core/inference/jags_references.R > tests/core/inference/jags_references.csv
# Every coefficient has a Normal(0, 5^2) prior; test_references.py states the same models.
suppressMessages(library(rjags))
example <- function(name) read.csv(sprintf("assets/examples/%s.csv", name))
cat("model,parameter,mean,sd,mcse\n")

run <- function(name, row, extra_priors, X, data, extras = c(), draws = 40000, inits = list()) {
  code <- sprintf("model {
    eta <- X %%*%% b
    for (i in 1:length(y)) { %s }
    for (j in 1:p) { b[j] ~ dnorm(0, 1 / 25) }
    %s }", row, extra_priors)
  starts <- lapply(1:2, function(k) c(inits, .RNG.name = "base::Mersenne-Twister", .RNG.seed = k))
  data <- c(data, list(X = X, p = ncol(X)))
  model <- jags.model(textConnection(code), data, starts, n.chains = 2, quiet = TRUE)
  update(model, 1000, progress.bar = "none")
  chains <- coda.samples(model, c("b", extras), draws, progress.bar = "none")
  kept <- c(sprintf("b[%d]", 1:ncol(X)), unlist(lapply(extras, grep, varnames(chains), value = TRUE)))
  found <- summary(chains[, kept])$statistics
  cat(sprintf("%s,%s,%.5g,%.5g,%.2g\n", name, kept, found[, 1], found[, 2], found[, 4]), sep = "")
}

dispersion <- "dispersion ~ dgamma(2, 2)"
sigma <- "sigma ~ dlnorm(0, 1)"
presence <- "for (j in 1:2) { g[j] ~ dnorm(0, 1 / 25) }"

sites <- example("salamanders")
X <- cbind(1, sites$cover)
counts <- list(y = sites$ec_l)
present <- "z[i] ~ dbern(ilogit(g[1] + g[2] * mined[i])); mu[i] <- z[i] * exp(eta[i]) + 1e-12"
negbin <- "y[i] ~ dnegbin(1 / (1 + dispersion * mu[i]), 1 / dispersion)"
inflated <- c(counts, list(mined = as.numeric(sites$mined == "yes")))
everywhere <- list(z = rep(1, nrow(sites)))
run("poisson", "y[i] ~ dpois(exp(eta[i]))", "", X, counts)
run("negative_binomial", paste("mu[i] <- exp(eta[i]);", negbin), dispersion, X, counts, "dispersion")
run("zero_inflated_poisson", paste(present, "; y[i] ~ dpois(mu[i])"), presence, X, inflated,
    "g", inits = everywhere)
run("zero_inflated_negative_binomial", paste(present, ";", negbin), paste(presence, dispersion),
    X, inflated, c("g", "dispersion"), inits = everywhere)

poll <- example("poll")
X <- cbind(1, poll$undecided / poll$interviewed - 0.2)
votes <- list(y = poll$in_favour, n = poll$decided)
run("binomial", "y[i] ~ dbin(ilogit(eta[i]), n[i])", "", X, votes)
run("beta_binomial",
    "y[i] ~ dbin(q[i], n[i]); q[i] ~ dbeta(ilogit(eta[i]) / dispersion, ilogit(-eta[i]) / dispersion)",
    "dispersion ~ dgamma(2, 20)", X, votes, "dispersion")

trial <- example("leukaemia")
X <- cbind(1, trial$treatment == "control")
weeks <- trial$remission_weeks
times <- list(y = ifelse(trial$relapsed == 1, weeks, NA), over = 1 - trial$relapsed, limit = weeks)
later <- list(y = ifelse(trial$relapsed == 1, NA, weeks + 1))
censored <- function(law) paste("over[i] ~ dinterval(y[i], limit[i]); y[i] ~", law)
run("exponential", censored("dexp(exp(-eta[i]))"), "", X, times, inits = later)
run("weibull", censored("dweib(shape, exp(-shape * eta[i]))"), "shape ~ dlnorm(0, 1)", X, times,
    "shape", inits = later)
run("lognormal", censored("dlnorm(eta[i], sigma^-2)"), sigma, X, times, "sigma", inits = later)

food <- example("food_expenditure")
X <- cbind(1, food$persons - 3)
run("normal", "y[i] ~ dnorm(eta[i], sigma^-2)", sigma, X, list(y = food$food), "sigma")
run("gamma", "y[i] ~ dgamma(shape, shape * exp(-eta[i]))", "shape ~ dlnorm(0, 1 / 4)", X,
    list(y = food$food), "shape")
run("student_t", "y[i] ~ dt(eta[i], sigma^-2, df)", paste(sigma, "; df <- 1 + e; e ~ dgamma(2, 0.1)"),
    X, list(y = food$food), c("sigma", "df"))

# Fifty coefficients and only 250 yes/no rows, made by a rule that Python repeats.
load.module("glm", quiet = TRUE)
i <- 1:250
X <- cbind(1, sin(outer(i^2, 1:49) / 7 + outer(i, (1:49)^2)))
y <- as.numeric((i^2 * 0.7548776662) %% 1 < plogis(X[, 2] - X[, 3] + 0.5))
run("fifty", "logit(q[i]) <- inprod(X[i, ], b); y[i] ~ dbern(q[i])", "", X, list(y = y), draws = 8000)
