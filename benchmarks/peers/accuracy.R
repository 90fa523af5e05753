# Writes each data set with its folds, and 400 draws from a hand-built model for each held-out row.
suppressPackageStartupMessages({ library(mgcv); library(lme4); library(MASS); library(nnet); library(glmmTMB) })
folder <- commandArgs(TRUE)[1]
DRAWS <- 400
data_of <- function(name, package) {
  place <- new.env(); data(list = name, package = package, envir = place)
  as.data.frame(place[[name]])
}
each <- function(test, draw) matrix(draw(nrow(test) * DRAWS), nrow(test))

linear <- function(formula, back = identity) function(train, test) {
  p <- predict(lm(formula, train), test, se.fit = TRUE)
  back(each(test, function(n) p$fit + sqrt(p$se.fit^2 + p$residual.scale^2) * rt(n, p$df)))
}
smooth <- function(mean, spread = ~1, back = identity) function(train, test) {
  p <- predict(gam(list(mean, spread), family = gaulss(), data = train), test, "response", se.fit = TRUE)
  back(each(test, function(n) rnorm(n, p$fit[, 1], sqrt(p$fit[, 2]^-2 + p$se.fit[, 1]^2))))
}
mixed <- function(formula, family = NULL, back = identity) function(train, test) {
  model <- if (is.null(family)) lmer(formula, train) else glmer(formula, train, family)
  drawn <- simulate(model, DRAWS, newdata = test, allow.new.levels = TRUE, re.form = NA)
  back(sapply(drawn, function(column) as.matrix(column)[, 1]))
}
labelled <- function(fitter, formula) function(train, test) {
  train[[all.vars(formula)[1]]] <- labels <- factor(train[[all.vars(formula)[1]]])
  chances <- predict(fitter(formula, train), test, type = "probs")
  if (is.null(dim(chances))) chances <- cbind(1 - chances, chances)
  t(apply(chances, 1, function(p) sample(levels(labels), DRAWS, TRUE, p)))
}
ordinal <- function(formula) labelled(function(f, d) polr(f, d), formula)
nominal <- function(formula) labelled(function(f, d) multinom(f, d, trace = FALSE), formula)
counts <- function(formula) function(train, test) {
  model <- gam(formula, nb(), train)
  mean <- predict(model, test, "response")
  each(test, function(n) rnbinom(n, mu = mean, size = model$family$getTheta(TRUE)))
}
zeros <- function(formula, family) function(train, test) {
  model <- glmmTMB(formula, train, family, ziformula = ~.)
  mean <- predict(model, test, type = "conditional"); zero <- predict(model, test, type = "zprob")
  s <- sigma(model)
  amount <- if (family$family == "nbinom2") function(n) rnbinom(n, mu = mean, size = s)
            else function(n) rgamma(n, s^-2, scale = mean * s^2)
  each(test, function(n) amount(n) * (runif(n) > zero))
}
share <- function(formula) function(train, test) {
  y <- all.vars(formula)[1]
  train[[y]] <- (train[[y]] * (nrow(train) - 1) + 0.5) / nrow(train)
  model <- gam(formula, betar(), train)
  mean <- predict(model, test, "response"); precision <- model$family$getTheta(TRUE)
  each(test, function(n) rbeta(n, mean * precision, (1 - mean) * precision))
}

case <- function(name, table, columns, model, group = NULL) {
  set.seed(1)
  table <- droplevels(na.omit(table[c(strsplit(columns, " ")[[1]], group)]))
  for (by in group[1]) table[[by]] <- factor(table[[by]], ordered = FALSE)
  units <- if (is.null(group)) seq_len(nrow(table)) else as.integer(factor(table[[group[1]]]))
  fold <- sample(rep_len(1:5, max(units)))[units]
  drawn <- matrix(NA, nrow(table), DRAWS)
  for (k in 1:5) drawn[fold == k, ] <- model(table[fold != k, ], table[fold == k, ])
  write.csv(cbind(table, fold), file.path(folder, paste0(name, ".csv")), row.names = FALSE)
  write.csv(drawn, file.path(folder, paste0(name, ".draws")), row.names = FALSE)
  cat(name, columns, "\n", file = file.path(folder, "cases.txt"), append = TRUE)
}
unlink(file.path(folder, "cases.txt"))
gamma <- ziGamma("log")

# Those by which the choice was built.
case("mcycle", mcycle, "accel times", smooth(accel ~ s(times, k = 20), ~ s(times)))
case("boys", data_of("boys", "mice"), "hgt age", smooth(hgt ~ s(age, k = 20), ~ s(age)))
case("CPS1985", data_of("CPS1985", "AER"), "wage education age gender",
     smooth(log(wage) ~ s(education) + s(age) + gender, ~ s(age), exp))
case("SLID", data_of("SLID", "carData"), "wages education age sex language",
     smooth(log(wages) ~ s(education) + s(age) + sex + language, ~ s(age), exp))
case("sleepstudy", sleepstudy, "Reaction Days", mixed(Reaction ~ Days + (Days | Subject)), "Subject")
case("ChickWeight", as.data.frame(ChickWeight), "weight Time Diet",
     mixed(log(weight) ~ Time * Diet + (Time | Chick), back = exp), "Chick")
schools <- merge(data_of("MathAchieve", "nlme"), data_of("MathAchSchool", "nlme")[c("School", "Sector")])
case("MathAchieve", schools, "MathAch SES Sector", mixed(MathAch ~ SES + Sector + (1 | School)), "School")
case("brandsma", data_of("brandsma", "mice"), "lpo iqv ses sex ssi",
     mixed(lpo ~ iqv + ses + sex + ssi + (1 | sch)), "sch")
case("cbpp", cbpp, "incidence period",
     mixed(cbind(incidence, size - incidence) ~ period + (1 | herd), binomial), c("herd", "size"))
case("wine", transform(data_of("wine", "ordinal"), rating = as.integer(rating)), "rating temp contact",
     ordinal(rating ~ temp + contact))
people <- transform(housing[rep(seq_len(nrow(housing)), housing$Freq), ], Sat = as.integer(Sat))
case("housing", people, "Sat Infl Type Cont", ordinal(Sat ~ Infl + Type + Cont))
case("WVS", data_of("WVS", "carData"), "poverty religion degree country age gender",
     ordinal(poverty ~ religion + degree + country + age + gender))
case("Chile", data_of("Chile", "carData"), "vote statusquo age sex", nominal(vote ~ statusquo + age + sex))
case("iris", iris, "Species Sepal.Length Sepal.Width", nominal(Species ~ Sepal.Length + Sepal.Width))
case("CreditCard", data_of("CreditCard", "AER"), "expenditure reports age income owner",
     zeros(expenditure ~ reports + age + income + owner, gamma))
case("PSID1976", data_of("PSID1976", "AER"), "hours youngkids age education experience",
     zeros(hours ~ youngkids + age + education + experience, gamma))
case("Affairs", data_of("Affairs", "AER"), "affairs age yearsmarried religiousness rating",
     zeros(affairs ~ age + yearsmarried + religiousness + rating, nbinom2()))
case("RecreationDemand", data_of("RecreationDemand", "AER"), "trips quality ski income userfee costC costS costH",
     zeros(trips ~ quality + ski + income + userfee + costC + costS + costH, nbinom2()))
case("CASchools", transform(data_of("CASchools", "AER"), lunch = lunch / 100), "lunch income english",
     share(lunch ~ income + english))
case("trees", trees, "Volume Girth Height", linear(log(Volume) ~ log(Girth) + log(Height), exp))

# Those first seen when it was finished.
case("Prestige", data_of("Prestige", "carData"), "prestige income education women",
     smooth(prestige ~ s(log(income), k = 5) + s(education, k = 5) + women))
case("Boston", Boston, "medv lstat rm crim ptratio",
     smooth(log(medv) ~ s(lstat) + s(rm) + s(log(crim)) + ptratio, ~ s(lstat), exp))
case("airquality", airquality, "Ozone Solar.R Wind Temp",
     smooth(log(Ozone) ~ s(Solar.R, k = 5) + s(Wind, k = 5) + s(Temp, k = 5), back = exp))
case("quine", quine, "Days Eth Sex Age Lrn", counts(Days ~ Eth + Sex + Age + Lrn))
case("warpbreaks", warpbreaks, "breaks wool tension", counts(breaks ~ wool * tension))
case("Orthodont", data_of("Orthodont", "nlme"), "distance age Sex",
     mixed(distance ~ age * Sex + (1 | Subject)), "Subject")
case("Pima", Pima.te, "type glu bmi age ped", nominal(type ~ glu + bmi + age + ped))
case("mammals", mammals, "brain body", linear(log(brain) ~ log(body), exp))
case("faithful", faithful, "waiting eruptions", smooth(waiting ~ s(eruptions)))
case("UN", data_of("UN", "carData"), "infantMortality ppgdp fertility",
     smooth(log(infantMortality) ~ s(log(ppgdp)) + s(fertility), back = exp))
case("HousePrices", data_of("HousePrices", "AER"), "price lotsize bedrooms bathrooms stories aircon",
     linear(log(price) ~ log(lotsize) + bedrooms + bathrooms + stories + aircon, exp))
case("cats", cats, "Hwt Bwt Sex", linear(Hwt ~ Bwt * Sex))
case("Cars93", Cars93, "MPG.city Weight Horsepower", linear(log(MPG.city) ~ log(Weight) + log(Horsepower), exp))
case("cars", cars, "dist speed", linear(log(dist) ~ log(speed), exp))
case("swiss", swiss, "Fertility Education Catholic Agriculture Infant.Mortality",
     linear(Fertility ~ Education + Catholic + Agriculture + Infant.Mortality))
case("Salaries", data_of("Salaries", "carData"), "salary yrs.since.phd rank discipline",
     smooth(log(salary) ~ s(yrs.since.phd) + rank + discipline, ~ rank, exp))
