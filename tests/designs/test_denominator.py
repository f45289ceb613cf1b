"""A count against its denominator."""

import pytest
from rule_cases import denominator, person_time
from shared_studies import found

from modelreview import review


def test_the_refit_with_a_free_power_agrees_with_r():
    # glm(ftv ~ smoke + age + log(weeks) + offset(log(weeks)), poisson)
    (estimate,) = found(review(*denominator()), "denominator").doubted.estimates
    assert (estimate.estimate, estimate.se) == pytest.approx((0.12092175, 0.20996316), rel=1e-6)


def test_a_count_in_proportion_to_its_time_is_clear():
    data, plan = person_time()
    assert not found(review(data, plan.but(time="weeks")), "denominator").level.is_raised


def test_a_time_that_the_event_ends_is_not_tested():
    data, plan = denominator()
    done = review(data.assign(ftv=data["ftv"].clip(upper=1)), plan)
    assert "denominator" not in {finding.rule for finding in done.findings}
