# Propensity-weighted estimates, with the errors of the stacked estimating equations by numerical derivatives.
# Run from the project's root: Rscript tests/reference/propensity.R
births <- read.csv("modelreview/examples/birthwt.csv")
Z <- model.matrix(~ age + lwt + factor(race) + ht + ui, births)
A <- births$smoke
stacked <- function(y, target, link) {
  weight <- function(p) if (target == "ipw") A / p + (1 - A) / (1 - p) else abs(A - p)
  equations <- function(theta) {
    p <- plogis(drop(Z %*% theta[-(1:2)]))
    cbind(weight(p) * (1 - A) * (y - theta[1]), weight(p) * A * (y - theta[2]), Z * (A - p))
  }
  propensity <- glm.fit(Z, A, family = binomial(), control = glm.control(1e-13))
  w <- weight(propensity$fitted.values)
  theta <- c(weighted.mean(y, w * (1 - A)), weighted.mean(y, w * A), coef(propensity))
  bread <- solve(numDeriv::jacobian(function(t) colSums(equations(t)), theta))
  effect <- function(t) link(t[2]) - link(t[1])
  slope <- numDeriv::grad(effect, theta)
  through <- drop(slope %*% bread)
  influence <- equations(theta) %*% through
  # A row gets back any part of its direct influence, over a half, that it cancels through its own weight.
  p <- propensity$fitted.values
  by_eta <- numDeriv::grad(function(shift) log(weight(plogis(qlogis(p) + shift))), 0 * p)
  own <- -by_eta * (A - p) * hat(Z * sqrt(p * (1 - p)), intercept = FALSE) / (p * (1 - p))
  influence <- influence + (own > 0.5) * own * equations(theta)[, 1:2] %*% through[1:2]
  c(effect(theta), sqrt(sum(influence^2)))
}
jsonlite::write_json(sapply(c("ipw", "overlap"), simplify = FALSE, function(target) list(
  difference = stacked(births$bwt, target, identity),
  odds_ratio = stacked(births$low, target, qlogis),
  risk_ratio = stacked(births$low, target, log),
  risk_difference = stacked(births$low, target, identity)
)), "tests/reference/propensity.json", digits = 10, pretty = TRUE)
