# Makes model_matrices.json:
#   Rscript tests/core/models/model_matrices.R > tests/core/models/model_matrices.json
frame <- data.frame(
  x = c(1, 4, 2, 8, 5, 7, 3), `m²` = c(3, 1, 4, 1.5, 9, 2, 6), k = c(2, 10, 2, 1, 10, 1, 2),
  a = c("u", "v", "w", "u", "v", "w", "u"), b = c("p", "p", "q", "q", "p", "q", "p"),
  check.names = FALSE
)
sides <- c(
  "x + log(`m²`)", "x * `m²`", "x * a", "a * b", "a:b", "x:a", "a + x:a", "x + x:a", "x - 1",
  "x + a - 1", "0 + a * b", "a:b - 1", "x:a - 1", "b:x + a", "poly(x, 3)", "poly(log(x), 2):b",
  "C(k) + sqrt(x)", "(x + `m²`) * b", "x * a * b - x:a:b", "a + a + x:x", "a + a:b:x", "b:a + a"
)
lines <- sapply(sides, function(side) {
  values <- model.matrix(as.formula(paste("~", gsub("C(", "factor(", side, fixed = TRUE))), frame)
  sprintf('  "%s": %s', side, jsonlite::toJSON(unname(t(values)), digits = 9))
})
cat("{", paste(lines, collapse = ",\n"), "}", sep = "\n")
