"""A review as one audience is to see it, and what the advice made of the evidence that is shown."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from modelreview import words
from modelreview.advice import Answer, Finding, Level
from modelreview.cohort.naming import Naming
from modelreview.model.analysis import Refit
from modelreview.model.design import Design
from modelreview.model.residuals import Residuals
from modelreview.plan import Plan
from modelreview.report.blocks import Figure
from modelreview.report.charts import Spec
from modelreview.report.charts.scatter import Scatter
from modelreview.reviewing import Review
from modelreview.small_counts import WITHHELD, SmallCounts

MOST_FLAGGED = 20_000
MOST_NAMED = 2


@dataclass(frozen=True)
class View:
    review: Review
    public: bool = False  # for a journal's readers, who are not addressed as "you" and see no single row
    held_out: bool = False
    cited: Mapping[str, str] = field(default_factory=dict)  # in a paper: "flow" -> "Table 2"
    is_secondary: bool = False  # the primary's methods have given the decisions that all analyses share
    is_post_hoc: bool = False  # of a further analysis that was not planned, and was added after the results

    @property
    def answer(self) -> Answer:
        return self.review.answer

    @property
    def plan(self) -> Plan:
        return self.review.cohort.plan

    @property
    def naming(self) -> Naming:
        return self.review.cohort.naming

    @property
    def counts(self) -> SmallCounts:
        return self.review.cohort.counts if self.public else SmallCounts()

    @property
    def model(self) -> str:
        return model_name(public=self.public)

    @property
    def model_label(self) -> str:
        """For a row of a table or of a chart."""
        return "Main model" if self.public else "Your model"

    def see(self, *keys: str) -> str:
        """ " (Table 2; Figure 1)", or nothing where the paper has none of them."""
        names = [self.cited[key] for key in keys if key in self.cited]
        return f" ({'; '.join(names)})" if names else ""

    @cached_property
    def residuals(self) -> Residuals:
        return Residuals(self.review.evidence.fit, self.held_out)

    @property
    def design(self) -> Design:
        return self.review.fit.design

    def named(self, title: str) -> str:
        return f"{title} (held out)" if self.held_out else title

    @cached_property
    def scatter(self) -> Scatter:
        # A finding that names more rows than a browser can draw is about a group, and the sample shows it.
        cards = [f for f in self.review.findings if f.level.is_raised and len(f.rows) <= MOST_FLAGGED]
        flagged = {row for finding in cards if finding.chart or finding.is_fault for row in finding.rows}
        return Scatter(self.review.cohort, flagged, {row for finding in cards for row in finding.rows}, self.public)

    def points(self, key: str, title: str, spec: Callable[[], Spec], reading: str, shows: str) -> Figure:
        """A figure with a point for each row, which the author can click."""
        reading = sentences(reading, self.scatter.reading(self.review.fit.design.size))
        return Figure(key, title, spec, reading, shows.strip(), selectable=not self.public)

    def raised(self, key: str) -> list[Finding]:
        """The alarms and notes that point to this chart."""
        return [finding for finding in self.review.findings if finding.chart == key and finding.level.is_raised]

    def judged(self, key: str, topic: str, variable: str | None = None) -> str:
        """The advice's own conclusion, so that a chart never says anything else. A journal gets the figures alone."""
        if self.public:
            return ""
        findings = [finding for finding in self.review.findings if finding.topic == topic]
        about = [f for f in findings if f.level.is_raised and (variable in f.variables if variable else not f.chart)]
        if raised := self.raised(key) or about:
            # Symptoms of one cause would each repeat its name.
            distinct = {(finding.part_of or finding).id: finding for finding in reversed(raised)}
            return " ".join(map(_conclusion, [f for f in raised if f in distinct.values()][:MOST_NAMED]))
        if any(finding.level is Level.UNCHECKED for finding in findings):
            return "These data are not enough to judge it."
        return f"{Level.CLEAR.reads}." if findings else ""

    def found(self, topic: str) -> list[str]:
        """What the rules have to say for a paper."""
        return [finding.paper for finding in self.review.findings if finding.topic == topic and finding.paper]

    def doubts(self, topic: str) -> list[str]:
        """The same, from alarms and notes only."""
        return [f.paper for f in self.review.findings if f.topic == topic and f.paper and f.level.is_raised]

    def analysed(self, refit: Refit) -> str:
        return analysed(self.review, refit.rows_used) if self.public else f"{refit.rows_used:,}"

    def refits(self, topic: str) -> Iterator[str]:
        for refit in (refit for finding in self.review.findings if finding.topic == topic for refit in finding.refits):
            if not refit.failure:
                label = refit.public_label or refit.label
                yield f"{label} (n = {self.analysed(refit)}): {self.answer.reported(refit)}."


def analysed(review: Review, size: int) -> str:
    """The size of another analysis, for a journal. One that regains rows would give away a small exclusion."""
    cohort, main = review.cohort, review.fit.design.observations
    return WITHHELD if size > main and cohort.counts.hides(*cohort.losses()) else cohort.counts.near(size, main)


def model_name(*, public: bool) -> str:
    return "the main model" if public else "your model"


def sentences(*parts: str) -> str:
    return " ".join(map(words.capital, filter(None, parts)))


def _conclusion(finding: Finding) -> str:
    if finding.part_of:
        return f"{finding.title}, but that fades once this is dealt with: “{finding.part_of.title}”."
    return f"{finding.status}: {finding.title}."
