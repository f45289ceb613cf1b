# R's answers for the statistics that charts draw. Run from the project's root: Rscript tests/reference/charts.R
suppressPackageStartupMessages({ library(MASS); library(survival) })
example <- function(name) read.csv(file.path("modelreview/examples", name))
births <- transform(example("birthwt.csv"), race = factor(race))
lung <- na.omit(example("lung.csv")[c("time", "status", "age", "sex", "ph.ecog")])
quine <- read.csv("tests/data/quine.csv")
out <- list()

women <- subset(lung, sex == 2)
curve <- survfit(Surv(time, status) ~ 1, women)
read_off <- summary(curve, times = c(0, 5, 100, 200, 400, 600, 800))
out$kaplan_meier <- list(
  time = read_off$time, share = read_off$surv, low = read_off$lower, high = read_off$upper, at_risk = read_off$n.risk,
  median = unname(quantile(curve, 0.5)$quantile),
  follow_up = unname(quantile(survfit(Surv(time, status == 1) ~ 1, women), 0.5)$quantile)
)

cox <- coxph(Surv(time, status) ~ sex + age + ph.ecog, lung, control = coxph.control(eps = 1e-11))
scaled <- residuals(cox, "scaledsch")
out$cox <- list(
  sex = unname(sort(scaled[, 1])), age = unname(sort(scaled[, 2])), martingale = unname(residuals(cox))
)

linear <- lm(bwt ~ smoke + age + lwt + race + ht + ui, births)
at <- seq(min(fitted(linear)), max(fitted(linear)), length.out = 50)
local <- loess(r ~ f, data.frame(r = residuals(linear), f = fitted(linear)), degree = 1, surface = "direct")
out$linear <- list(
  smooth = unname(predict(local, data.frame(f = at))),
  normal_scores = sort(qqnorm(rstandard(linear), plot.it = FALSE)$x),
  standardised = unname(rstandard(linear)),
  held_out = unname(residuals(linear) / (1 - hatvalues(linear))),
  smoking_without = unname(coef(linear)["smoke"] - dfbeta(linear)[, "smoke"])
)

curved <- lm(bwt ~ lwt + I(lwt^2) + smoke, births)
ends <- range(births$lwt)
weights <- cbind(0, ends - median(births$lwt), ends^2 - median(births$lwt)^2, 0)
reach <- qt(0.975, df.residual(curved)) * sqrt(diag(weights %*% vcov(curved) %*% t(weights)))
out$curve <- list(low = c(weights %*% coef(curved)) - reach, high = c(weights %*% coef(curved)) + reach)

logistic <- glm(low ~ smoke + age + lwt + race + ht + ui, binomial, births, control = glm.control(epsilon = 1e-13))
out$logistic <- list(
  auc = concordance(logistic)$concordance,
  cook = unname(cooks.distance(logistic)),
  wilson = c(prop.test(7, 19, correct = FALSE)$conf.int)
)

absence <- glm.nb(Days ~ Eth + Sex + Age + Lrn, quine, control = glm.control(epsilon = 1e-12, maxit = 100))
plain <- glm(Days ~ Eth + Sex + Age + Lrn, poisson, quine)
out$counts <- list(
  negbin = sapply(0:60, function(k) sum(pnbinom(k, absence$theta, mu = fitted(absence)))),
  poisson = sapply(0:60, function(k) sum(ppois(k, fitted(plain))))
)

jsonlite::write_json(out, "tests/reference/charts.json", digits = I(10), auto_unbox = TRUE)
