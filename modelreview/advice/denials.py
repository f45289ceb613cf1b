"""The answers that settle what the values can only suggest. They describe the study, and change no estimate."""

from modelreview.advice.finding import Remedy
from modelreview.cohort import Cohort
from modelreview.plan import Plan
from modelreview.structure import Sign
from modelreview.structure.assignment import AssignedByGroup
from modelreview.structure.competing import CompetingEvent
from modelreview.structure.earlier_event import EarlierEvent
from modelreview.structure.endings import FollowUpAsCovariate, SwappedEvent
from modelreview.structure.follow_up import LateEntry, WaitForExposure
from modelreview.structure.unused_follow_up import UnusedFollowUp


class Denial(Remedy):
    """It comes last among a card's remedies, and needs no reason."""

    def applied(self, plan: Plan, reason: str = "") -> Plan:
        return plan.describing(self.fields)


def denials_of(sign: Sign, cohort: Cohort) -> tuple[Denial, ...]:
    if isinstance(sign, SwappedEvent):
        stated = {} if cohort.plan.event is not None else {"event": cohort.as_recorded(sign.column, sign.event)[0]}
        return (_checked(f"“{sign.named}” is the event", **stated, event_confirmed=sign.event),)
    if isinstance(sign, UnusedFollowUp) and sign.is_outcome:
        return (no_time(cohort, sign.column, "is final for everyone"),)
    if isinstance(sign, FollowUpAsCovariate | UnusedFollowUp):
        return (no_time(cohort, sign.column, "is no length of follow-up"),)
    if isinstance(sign, WaitForExposure) and sign.may_be_a_dose:
        return (no_time(cohort, sign.column, "is not when the exposure began"),)
    if isinstance(sign, LateEntry):
        return (no_time(cohort, sign.column, "is not when patients came under observation"),)
    if isinstance(sign, EarlierEvent):
        return (no_time(cohort, sign.column, "is not when the event happened"),)
    if isinstance(sign, CompetingEvent):
        fact = f"{cohort.table.column(sign.column).phrase} does not rule out the event"
        return (_checked(fact, not_competing=(*cohort.plan.not_competing, sign.column)),)
    if isinstance(sign, AssignedByGroup):
        return (no_groups(cohort, sign.column),)
    return ()


def no_groups(cohort: Cohort, name: str) -> Denial:
    fact = f"{cohort.table.column(name).phrase} is no centre, ward, family or other such group"
    return _checked(fact, not_groups=(*cohort.plan.not_groups, name))


def no_time(cohort: Cohort, name: str, what: str) -> Denial:
    return _checked(f"{cohort.table.column(name).phrase} {what}", not_times=(*cohort.plan.not_times, name))


def _checked(fact: str, **fields: object) -> Denial:
    return Denial(f"I have checked: {fact}", f"checked that {fact}", fields)
