# R's answers for the fits and checks. Run from the project's root: Rscript tests/reference/models.R
suppressPackageStartupMessages({
  library(MASS); library(survival); library(car); library(sandwich); library(lmtest); library(logistf);
})
example <- function(name) read.csv(file.path("modelreview/examples", name))
births <- transform(example("birthwt.csv"), race = factor(race))
totals <- example("epilepsy_totals.csv")
visits <- example("epilepsy_visits.csv")
lung <- na.omit(example("lung.csv")[c("inst", "time", "status", "age", "sex", "ph.ecog")])
veteran <- read.csv("tests/data/veteran.csv")
quine <- read.csv("tests/data/quine.csv")
exact <- glm.control(epsilon = 1e-13, maxit = 100)
tight <- coxph.control(eps = 1e-11, iter.max = 100)

summarise <- function(fit, variance = vcov(fit)) {
  list(estimate = unname(coef(fit)), se = unname(sqrt(diag(variance))))
}
rows <- function(fit) {
  list(leverage = unname(hatvalues(fit)), residual = unname(rstandard(fit)), cook = unname(cooks.distance(fit)))
}
spline <- function(x) Hmisc::rcspline.eval(x, knots = quantile(x, c(.05, .35, .65, .95)), inclx = TRUE)
out <- list()

linear <- lm(bwt ~ smoke + age + lwt + race + ht + ui, births)
out$linear <- c(summarise(linear), rows(linear), list(
  interval = unname(confint(linear)["smoke", ]),
  crude = unname(coef(lm(bwt ~ smoke, births))[2]),
  gvif = unname(vif(linear)[, 1]),
  held_out = unname(residuals(linear) / (1 - hatvalues(linear))),
  tukey = anova(linear, lm(bwt ~ smoke + age + lwt + race + ht + ui + I(fitted(linear)^2), births))$`Pr(>F)`[2],
  square = anova(linear, update(linear, . ~ . + I(age^2)))$`Pr(>F)`[2],
  spline = anova(linear, update(linear, . ~ . - age + spline(age)))$`Pr(>F)`[2],
  interaction = anova(linear, update(linear, . ~ . + smoke:race))$`Pr(>F)`[2],
  race = anova(update(linear, . ~ . - race), linear)$`Pr(>F)`[2],
  shapiro = shapiro.test(residuals(linear))$p.value,
  bp_fitted = unname(bptest(linear, ~ fitted(linear))$p.value),
  bp_exposure = unname(bptest(linear, ~smoke, data = births)$p.value),
  bp_all = unname(bptest(linear)$p.value),
  without_131 = unname(coef(summary(update(linear, data = births[-131, ])))["smoke", 1:2]),
  all_curved = unname(coef(summary(update(linear, . ~ . - age - lwt + spline(age) + spline(lwt))))["smoke", 1:2])
))
out$linear_robust <- summarise(linear, vcovHC(linear, "HC3"))
out$linear_log_outcome <- summarise(update(linear, log(.) ~ .))
out$linear_curves <- summarise(lm(bwt ~ smoke + spline(age) + lwt + I(lwt^2) + race + ht + ui, births))
out$linear_interaction <- summarise(update(linear, . ~ . + smoke:race))
repeated <- lm(seizures ~ trt + base + age, visits)
out$linear_clustered <- c(summarise(repeated, vcovCL(repeated, ~subject)), list(
  jackknife = sqrt(vcovJK(repeated, ~subject, center = "estimate")[2, 2])
))

logistic <- glm(low ~ smoke + age + lwt + race + ht + ui, binomial, births, control = exact)
risk <- function(beta, smoking) {
  mean(plogis(model.matrix(logistic, data = transform(births, smoke = smoking)) %*% beta))
}
slope <- function(f) sapply(seq_along(coef(logistic)), function(i) {
  step <- replace(0 * coef(logistic), i, 1e-6)
  (f(coef(logistic) + step) - f(coef(logistic) - step)) / 2e-6
})
difference <- function(beta) risk(beta, 1) - risk(beta, 0)
tenth <- cut(fitted(logistic), unique(quantile(fitted(logistic), 0:10 / 10)), include.lowest = TRUE)
observed <- xtabs(cbind(1 - births$low, births$low) ~ tenth)
expected <- xtabs(cbind(1 - fitted(logistic), fitted(logistic)) ~ tenth)
out$logistic <- c(summarise(logistic), rows(logistic), list(
  gvif = unname(vif(logistic)[, 1]),
  square = anova(logistic, update(logistic, . ~ . + I(age^2)), test = "Rao")$`Pr(>Chi)`[2],
  auc = concordance(logistic)$concordance,
  hosmer_lemeshow = sum((observed - expected)^2 / expected),
  risks = c(risk(coef(logistic), 0), risk(coef(logistic), 1)),
  difference_se = sqrt(drop(slope(difference) %*% vcov(logistic) %*% slope(difference))),
  without = sapply(seq_len(nrow(births)), function(i) coef(update(logistic, data = births[-i, ]))[["smoke"]])
))
out$logistic_robust <- summarise(logistic, vcovHC(logistic, "HC3"))
separated <- transform(births, low = low * (1 - ht))
firth <- logistf(low ~ ht + age + smoke, separated, control = logistf.control(xconv = 1e-9, gconv = 1e-9, maxit = 500))
out$firth <- list(estimate = unname(coef(firth)), low = unname(firth$ci.lower), high = unname(firth$ci.upper), p = unname(firth$prob))
corrected <- flic(firth)
flic_risk <- function(value) mean(plogis(model.matrix(~ ht + age + smoke, transform(separated, ht = value)) %*% coef(corrected)))
out$flic <- list(
  intercept = unname(c(coef(corrected)[1], corrected$ci.lower[1], corrected$ci.upper[1])),
  predicted = corrected$predict, risks = c(flic_risk(0), flic_risk(1))
)
out$separated_covariate <- summarise(glm(low ~ smoke + age, binomial, separated[separated$ht == 0, ], control = exact))

poisson <- glm(seizures ~ trt + log(base) + log(age), poisson, totals, control = exact)
out$poisson <- c(summarise(poisson), rows(poisson), list(dispersion = sum(residuals(poisson, "pearson")^2) / poisson$df.residual))
out$poisson_quasi <- summarise(update(poisson, family = quasipoisson))
out$poisson_robust <- summarise(poisson, vcovHC(poisson, "HC3"))
out$poisson_time <- summarise(glm(seizures ~ trt + age + offset(log(base)), stats::poisson, totals, control = exact))
counts <- glm(seizures ~ trt + log(base) + log(age), stats::poisson, visits, control = exact)
out$poisson_clustered <- summarise(counts, vcovCL(counts, ~subject))
negbin <- glm.nb(Days ~ Eth + Sex + Age + Lrn, quine, control = glm.control(epsilon = 1e-12, maxit = 200))
out$negbin <- c(summarise(negbin), rows(negbin), list(theta = negbin$theta))
out$negbin_robust <- summarise(negbin, vcovHC(negbin, "HC3"))

survive <- function(fit) {
  zph <- cox.zph(fit)
  c(summarise(fit), list(
    martingale = unname(residuals(fit)),
    deviance = unname(residuals(fit, "deviance")),
    dfbeta = unname(residuals(fit, "dfbeta")[, 1]),
    schoenfeld = unname(sort(residuals(fit, "schoenfeld")[, 1])),
    zph = unname(zph$table[, "p"]),
    concordance = concordance(fit)$concordance
  ))
}
cox <- coxph(Surv(time, status) ~ trt + karno + age + celltype, veteran, control = tight)
halves <- survSplit(Surv(time, status) ~ ., veteran, cut = 60, episode = "period")  # the median event time, rounded
out$cox <- c(survive(cox), list(
  gvif = unname(suppressWarnings(vif(cox))[, 1]),
  early_late = unname(tail(coef(coxph(Surv(tstart, time, status) ~ karno + age + celltype + trt:strata(period), halves)), 2))
))
out$cox_strata <- survive(coxph(Surv(time, status) ~ trt + karno + age + strata(celltype), veteran, control = tight))
out$cox_robust <- summarise(update(cox, robust = TRUE))
out$cox_clustered <- c(summarise(coxph(Surv(time, status) ~ sex + age + ph.ecog, lung, cluster = inst, control = tight)), list(
  jackknife = local({
    sex <- function(rows) coef(coxph(Surv(time, status) ~ sex + age + ph.ecog, rows, control = tight))[[1]]
    changes <- sapply(unique(lung$inst), function(inst) sex(lung[lung$inst != inst, ])) - sex(lung)
    sqrt(sum(changes^2) * (length(changes) - 1) / length(changes))
  }),
  median_survival = unname(median(survfit(Surv(time, status) ~ 1, lung))[1]),
  median_follow_up = unname(median(survfit(Surv(time, status == 1) ~ 1, lung))[1])
))

writeLines(jsonlite::toJSON(out, digits = I(10), auto_unbox = TRUE), "tests/reference/models.json")
