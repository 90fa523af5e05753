# Rscript filling.R FOLDER METHOD [NAME ...] hides cells of public tables, and fills them with mice.
# METHOD is "default" or "rf". A table whose result is in FOLDER already is passed over.
arguments <- commandArgs(TRUE)
folder <- arguments[1]
method <- arguments[2]
HIDDEN <- 0.15
COPIES <- 20
MOST_ROWS <- 1500

# The package, the columns left out, and the identifiers, which are not hidden.
case <- function(package, drop = NULL, ids = NULL) list(package = package, drop = drop, ids = ids)
cases <- list(
  Boston = case("MASS"), boys = case("mice", c("gen", "phb", "tv")), CPS1985 = case("AER"),
  CreditCard = case("AER"), quakes = case("datasets"), Ornstein = case("carData"),
  Mroz = case("carData"), survey = case("MASS"), airquality = case("datasets"),
  ChickWeight = case("datasets", ids = "Chick"), brandsma = case("mice", "pup", "sch"),
  diamonds = case("ggplot2"), Affairs = case("AER"), pbc = case("survival", "id"),
  Chile = case("carData"), HousePrices = case("AER"), Salaries = case("carData"),
  UN = case("carData"), BEPS = case("carData"), SwissLabor = case("AER"),
  CASchools = case("AER", c("district", "school", "county")), DoctorVisits = case("AER"),
  fgl = case("MASS"), Pima.te = case("MASS"), flchain = case("survival", "chapter"),
  TeachingRatings = case("AER", ids = "prof"), Soybean = case("nlme", ids = "Plot"),
  economics = case("ggplot2", ids = "date"), mpg = case("ggplot2", "model"),
  HMDA = case("AER"), cpus = case("MASS", "name"), Wells = case("carData"),
  GSOEP9402 = case("AER"), CollegeDistance = case("AER"), crabs = case("MASS", "index"),
  biopsy = case("MASS", "ID"), cancer = case("survival", "inst"), Medicaid1986 = case("AER"),
  RatPupWeight = case("nlme", ids = "Litter"), gilgais = case("MASS")
)

plain <- function(x) {
  if (inherits(x, "Date")) return(as.numeric(x))
  if (is.numeric(x)) return(as.numeric(x))
  factor(paste0("_", x))  # so that a label such as 1 stays a label in the file
}

for (name in if (length(arguments) > 2) arguments[-(1:2)] else names(cases)) {
  path <- function(part) file.path(folder, paste0(name, " ", part, ".csv"))
  if (file.exists(path(method))) next
  one <- cases[[name]]
  full <- as.data.frame(get(data(list = name, package = one$package)))
  full <- na.omit(full[setdiff(names(full), one$drop)])
  set.seed(1)
  rows <- if (is.null(one$ids)) sort(sample(nrow(full))[1:min(nrow(full), MOST_ROWS)]) else TRUE
  full <- as.data.frame(lapply(head(full[rows, ], MOST_ROWS), plain))
  holed <- full
  for (column in setdiff(names(full), one$ids)) holed[runif(nrow(full)) < HIDDEN, column] <- NA
  write.csv(full, path("full"), row.names = FALSE)
  write.csv(holed, path("holed"), row.names = FALSE)
  invisible(mice::mice(mice::nhanes2, 1, maxit = 1, printFlag = FALSE))  # loads it, untimed
  seconds <- system.time(filled <- suppressWarnings(mice::mice(
    holed, COPIES, if (method == "rf") "rf", printFlag = FALSE, nnet.MaxNWts = 5000
  )))
  long <- cbind(mice::complete(filled, "long"), .seconds = seconds[["user.self"]])
  write.csv(long, path(method), row.names = FALSE)
}
