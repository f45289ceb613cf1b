# Rscript tests/reference/censoring_groups.R prints the figures in tests/designs/test_censoring_and_clusters.py.
library(survival)
d <- mgus2
closed <- ifelse(d$sex == "M" & d$id %% 7 > 0, d$id %% 60 + 0.5, Inf)
status <- ifelse(d$ptime > closed, 0, ifelse(d$pstat == 1, 1, 2 * d$death))
fit <- cmprsk::crr(pmin(d$ptime, closed), status, cbind(d$sex == "M", d$age), cengroup = d$sex, gtol = 1e-12)
print(c(fit$coef[1], sqrt(fit$var[1, 1])), digits = 10)
thirds <- findInterval(d$age, sort(d$age)[(1:2 * (nrow(d) - 1)) %/% 3 + 1], left.open = TRUE)
print(cmprsk::crr(d$ptime, ifelse(d$pstat == 1, 1, 2 * d$death), d$age, cengroup = thirds, gtol = 1e-12)$coef, digits = 10)

# The robust score test of a trend on the Kaplan-Meier scale, at the fit that has none.
plain <- coxph(Surv(tstart, tstop, status) ~ age, cgd)
curve <- survfit(Surv(tstart, tstop, status) ~ 1, cgd)
cut <- survSplit(Surv(tstart, tstop, status) ~ age + id, cgd, cut = unique(cgd$tstop[cgd$status == 1]))
cut$trend <- cut$age * (1 - c(1, curve$surv)[findInterval(cut$tstop, curve$time, left.open = TRUE) + 1])
wider <- coxph(Surv(tstart, tstop, status) ~ age + trend, cut, init = c(coef(plain), 0), iter.max = 0)
information <- solve(wider$var)
scores <- residuals(wider, "score", collapse = cut$id) %*% c(-information[1, 2] / information[1, 1], 1)
print(sum(scores)^2 / sum(scores^2), digits = 10)

# With the patients dealt into 13 clusters, it is the t test of their scores, less a degree of freedom for the baseline hazard.
by_ward <- rowsum(scores, as.numeric(rownames(scores)) %% 13)
print(2 * pt(-abs(t.test(by_ward)$statistic[[1]]) * sqrt(11 / 12), 11), digits = 10)
