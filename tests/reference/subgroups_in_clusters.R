# Twelve clusters of 24, with the arm and the subgroup given to clusters or to patients. It needs clubSandwich.
library(clubSandwich)
row <- 0:287
cluster <- row %/% 24
y <- sin(row^2) + sin(cluster^2 * (1 + row %% 2))
by_cluster <- list(arm = cluster %% 2, group = cluster %/% 2 %% 3)
by_patient <- list(arm = row %% 2, group = row %/% 2 %% 3)
compared <- function(y, arm, group) {
  group <- factor(group)
  within <- conf_int(lm(y ~ 0 + group / arm), "CR2", cluster = cluster)[4, ]
  test <- Wald_test(lm(y ~ group * arm), constrain_zero(5:6), "CR2", cluster = cluster, test = "HTZ")
  print(c(within$CI_L, within$CI_U, test$p_val), digits = 8)
}
compared(y, by_cluster$arm, by_cluster$group)
compared(y, by_cluster$arm, by_patient$group)
compared(y, by_patient$arm, by_cluster$group)
compared(y, by_patient$arm, by_patient$group)
compared(as.numeric(y > 0), by_cluster$arm, by_patient$group)
