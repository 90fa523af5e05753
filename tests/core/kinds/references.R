# The values in test_against_r.py. Run from the top of the checkout, with R 4.2.
suppressMessages({library(MASS); library(mgcv); library(nnet); library(glmmTMB); library(survival)})
read <- function(name) read.csv(file.path("tests/data/kinds", paste0(name, ".csv")))
show <- function(x) print(x, digits = 5)

show(coef(summary(polr(Sat ~ Infl + Type + Cont, housing, Freq, Hess = TRUE))))
show(summary(multinom(Sat ~ Infl + Cont, housing, Freq, trace = FALSE)))
wine <- transform(read("wine"), rating = ordered(rating), judge = factor(judge))
show(coef(summary(ordinal::clmm(rating ~ temp + contact + (1 | judge), data = wine, nAGQ = 10))))

hours <- read("hours")  # glmmTMB gives the log odds of a zero, so its signs are the other way
show(summary(glmmTMB(hours ~ youngkids + education, hours, ziGamma("log"), ~ youngkids + education)))
show(coef(summary(lm(log(hours) ~ youngkids + education, hours, hours > 0))))

schools <- transform(read("schools"), y = lunch / 100)
show(summary(glmmTMB(y ~ log(income) + english, schools, ordbeta(), start = list(psi = c(-1, 1)))))
inner <- subset(schools, y > 0 & y < 1)
show(summary(glmmTMB(y ~ log(income), inner, beta_family(), dispformula = ~english)))

at <- data.frame(times = c(10, 21, 31, 45))
curve <- accel ~ s(times, k = 20, bs = "cr")
show(predict(gam(curve, data = read("mcycle"), method = "REML"), at, se = TRUE))
scatter <- ~ s(times, k = 20, bs = "cr")
show(predict(gam(list(curve, scatter), data = read("mcycle"), family = gaulss(b = 0)), at, se = TRUE))
boys <- read.csv("assets/examples/growth.csv")
both <- list(height_cm ~ s(age_years, k = 20, bs = "cr"), ~ s(age_years, k = 20, bs = "cr"))
at <- data.frame(age_years = c(0.1, 2, 10, 14, 20))
show(predict(gam(both, data = boys, family = gaulss(b = 0)), at, se = TRUE))

# survreg takes no late entry, so its Weibull likelihood is written out.
home <- read("channing")
deviance <- function(t) with(home, {
  scale <- exp(t[1] + t[2] * (sex == "Male"))
  beyond <- function(x) pweibull(x, exp(t[3]), scale, lower.tail = FALSE, log.p = TRUE)
  -sum(ifelse(died == 1, dweibull(exit, exp(t[3]), scale, log = TRUE), beyond(exit)) - beyond(entry))
})
best <- optim(c(7, 0, 2), deviance, hessian = TRUE, control = list(reltol = 1e-14, maxit = 5000))
show(rbind(best$par, sqrt(diag(solve(best$hessian)))))
women <- survfit(Surv(entry, exit, died) ~ 1, subset(home, sex == "Female"))
show(summary(women, times = c(900, 1000, 1100))$surv)
