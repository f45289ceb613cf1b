"""The answer to the planned question, and the same answer under any doubt."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import cycle
from typing import Any

import numpy as np

from modelreview import words
from modelreview.arrays import Floats
from modelreview.errors import CannotCheck, ReviewError
from modelreview.imputation.fits import fit_each
from modelreview.imputation.limits import refusal
from modelreview.imputation.pooling import PooledFit, median_test, pool
from modelreview.imputation.scheme import is_bent_by
from modelreview.model import least_squares
from modelreview.model.contrasts import Estimate
from modelreview.model.design import Design
from modelreview.model.estimands import Conditional, Estimand, estimand_of
from modelreview.model.fit import Fit, Model, Test, fit_model
from modelreview.model.fitted import Fitted
from modelreview.model.unsplit import unsplit
from modelreview.model.variations import Variation, WithErrors, WithoutRows

ROWS_NAMED = 4
UNFITTABLE = "the model cannot be fitted that way"
FAILURES = (CannotCheck, ReviewError, np.linalg.LinAlgError)


@dataclass(frozen=True)
class Refit:
    """The estimand's estimates from a varied model. It is known by its `variations`; labels are only for readers."""

    label: str  # begins a sentence: "Allowing a curve in age"
    estimates: tuple[Estimate, ...]
    planned: tuple[Estimate, ...]  # those to compare them with
    rows_used: int
    failure: str | None = None
    public_label: str | None = None  # for the manuscript, where `label` points at rows or patients
    variations: tuple[Variation, ...] = field(default=(), compare=False)

    @property
    def is_of_a_part(self) -> bool:
        """It answers for one period of follow-up, and so is no rival to the planned estimate."""
        return any(variation.narrows_question for variation in self.variations)

    @property
    def leaves_the_interval(self) -> bool:
        pairs = zip(self.planned, self.estimates, strict=True)
        return any(new.estimate < old.ci_low or new.estimate > old.ci_high for old, new in pairs)

    @property
    def only_overfits(self) -> bool:
        """More terms that predict worse for held-out patients speak for the planned model, and not against it."""
        old, new = self.planned[0], self.estimates[0]
        is_held_out = np.isnan(old.se) and np.isnan(new.se)
        is_larger = bool(self.variations) and all(variation.adds_terms for variation in self.variations)
        return bool(is_larger and is_held_out and new.estimate < old.estimate)


class _Refitted(Sequence[Fit]):
    """Each of some fits, varied. Only the first is fitted at once, since many checks look at no other."""

    def __init__(self, before: Sequence[Fit], variations: Sequence[Variation], first: Model) -> None:
        self._before, self._variations = before, variations
        self._fits = {0: fit_model(first, before[0])}

    def __len__(self) -> int:
        return len(self._before)

    def __getitem__(self, place: Any) -> Any:
        if place not in self._fits:
            model = (near := self._before[place]).model
            for variation in self._variations:
                model = variation.apply(model)
            self._fits[place] = fit_model(model, near)
        return self._fits[place]


class Analysis:
    """One fit, or one for each imputed table. Variations apply to each, and every estimate is pooled."""

    def __init__(self, fits: Sequence[Fit], estimand: Estimand, variations: tuple[Variation, ...] = ()) -> None:
        self.fits, self.estimand, self.variations = fits, estimand, variations
        self._refits: dict[tuple[Variation, ...], Refit] = {}  # their fits are not kept, as each holds a matrix

    @classmethod
    def of(cls, planned: Fit) -> "Analysis":
        """From the fit that `fit_planned` gives, which is that of the first table if there are gaps to impute."""
        try:
            fits = fit_each(planned.model, planned, is_first=True)
        except CannotCheck as failure:
            raise refusal(failure) from None
        return cls(fits, estimand_of(planned))

    @property
    def fit(self) -> Fit:
        """The one that diagnostics examine."""
        return self.fits[0]

    @cached_property
    def fitted(self) -> Fitted:
        """The one that estimates and tests are read from."""
        return unsplit(PooledFit(self.fits) if self.is_pooled else self.fit)

    @property
    def is_pooled(self) -> bool:
        return len(self.fits) > 1

    def pool(self, estimates_of: Callable[[Fit], Sequence[Estimate]]) -> tuple[Estimate, ...]:
        """Any estimates that a fit gives, on a scale on which they are about normal."""
        return pool(map(estimates_of, self.fits), self.fit)

    def typical(self, values_of: Callable[[Fit], Floats]) -> Floats:
        """Each row's median over the tables, so that no row stands out for a value that one table imputed."""
        return np.median(list(map(values_of, self.fits)), axis=0) if self.is_pooled else values_of(self.fit)

    def typical_tests(self, tests_of: Callable[[Fit], Sequence[Test]]) -> tuple[Test, ...]:
        """Of terms that the model lacks: for each, the test of the table with the median p-value.

        The tables were imputed as if those terms were absent, so Rubin's rules would count that against them twice.
        """
        return tuple(map(median_test, zip(*map(tests_of, self.fits), strict=True)))

    @cached_property
    def by_table(self) -> tuple[tuple[Estimate, ...], ...]:
        return tuple(self.estimand.of(fit, fit) for fit in self.fits)

    @cached_property
    def estimates(self) -> tuple[Estimate, ...]:
        return pool(self.by_table, self.fit)

    def require_answer(self) -> None:
        if not any(estimate.exists for estimate in self.estimates):
            raise CannotCheck("the model has no finite answer to put under stress")

    def under(self, *variations: Variation, label: str = "", public_label: str | None = None) -> Refit:
        """Worked out once. A refit that fails is a result too, and says why."""
        if variations not in self._refits and len(variations) == 1 and self._has_closed_forms:
            self.remember_closed_form(variations[0], *least_squares.under(self.fit, variations[0]))
        if variations not in self._refits:
            self.tried(*variations)
        return replace(self._refits[variations], label=label, public_label=public_label)

    def tried(self, *variations: Variation) -> "Analysis | None":
        """As `varied`, and remembered for `under`, which then also says why there is none."""
        try:
            self.remember(varied := self.varied(*variations))
        except FAILURES as failure:
            self.remember_failure(variations, failure)
            return None
        return None if self._refits[variations].failure else varied

    def varied(self, *variations: Variation) -> "Analysis":
        """For a check that needs more of a refit than its answer. Raises CannotCheck where there is no fit."""
        fits, model, pending = self.fits, self.fit.model, list[Variation]()
        for variation in variations:
            try:
                before, model = model.design, variation.apply(model)
            except ReviewError as refusal:  # of a model that the user did not ask for, so it must not end the review
                raise CannotCheck(UNFITTABLE) from refusal
            pending.append(variation)
            if _needs_own_tables(variation, before, model.design):
                fits, pending = fit_each(model, self.fit), []
                model = fits[0].model
        return Analysis(_Refitted(fits, pending, model), self.estimand, self.variations + variations)

    def remember(self, varied: "Analysis") -> None:
        """Spares `under` from fitting again what `varied` has fitted."""
        variations = varied.variations[len(self.variations) :]
        try:
            pairs = list(zip(varied.fits, cycle(self.fits)))
        except FAILURES as failure:
            self.remember_failure(variations, failure)
            return
        own = pool((self.estimand.of(fit, planned) for fit, planned in pairs), varied.fit)
        planned = self.estimand.comparable(varied.fit, self.fit) or self.estimates
        self._refits[variations] = Refit("", own, planned, varied.fit.design.observations, variations=variations)

    def remember_failure(self, variations: tuple[Variation, ...], failure: Exception) -> None:
        reason = str(failure) if isinstance(failure, CannotCheck) else UNFITTABLE
        nothing = tuple(Estimate() for _ in self.estimates)
        self._refits[variations] = Refit("", nothing, self.estimates, 0, reason, variations=variations)

    @property
    def _has_closed_forms(self) -> bool:
        return isinstance(self.estimand, Conditional) and not self.is_pooled

    def remember_closed_form(self, variation: Variation, answers: tuple[Estimate, ...] | None, rows: int) -> None:
        """Spares `under` a refit whose conditional answers are known exactly."""
        if answers and self._has_closed_forms:
            self._refits[variation,] = Refit("", answers, self.estimates, rows, variations=(variation,))

    # Refits that several checks and rules share.

    def without_rows(self, rows: Collection[int], what: str) -> Refit:
        """`what` names the rows without identifying them, as in "the suspect values of age"."""
        cohort = self.fit.design.cohort
        noun = "group" if cohort.plan.frequency else cohort.plan.row_noun  # here a row goes with all its patients
        public = f"Leaving out {what} ({cohort.counts.sum(len(rows), noun=noun)})"
        label = f"Leaving out {words.rows(rows)}" if len(rows) <= ROWS_NAMED else public
        return self.under(WithoutRows(frozenset(rows)), label=label, public_label=public)

    def with_robust_errors(self) -> Refit:
        """Those of GEE are robust already, and then become the jackknife's."""
        kind = "jackknife" if self.fit.estimator.is_correlated and self.fit.uses_sandwich else "robust"
        return self.under(WithErrors("robust"), label=f"Using {kind} errors")


def _needs_own_tables(variation: Variation, before: Design, after: Design) -> bool:
    """Rows and columns that were selected afresh have gaps of their own, or none."""
    if after.cohort is not before.cohort:
        return bool(before.cohort.imputed or after.cohort.imputed)
    return bool(before.cohort.imputed) and isinstance(variation, WithoutRows) and is_bent_by(before, variation.rows)


def told_apart(refits: Collection[Refit]) -> tuple[Refit, ...]:
    """With a number after any label that different refits share."""

    def numbered(labels: list[str]) -> list[str]:
        return [
            f"{label}, {labels[: place + 1].count(label)} of {labels.count(label)}"
            if labels.count(label) > 1
            else label
            for place, label in enumerate(labels)
        ]

    labels, public = numbered([r.label for r in refits]), numbered([r.public_label or r.label for r in refits])
    return tuple(
        replace(refit, label=label, public_label=refit.public_label and other)
        for refit, label, other in zip(refits, labels, public, strict=True)
    )
