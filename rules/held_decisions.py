"""Corrections and exclusions that were saved for another version of the data file.

When a saved review meets a changed file, a decision about a row is applied only if its patient can be identified
for certain. The others are held, so the results lack them until the user makes them again or undoes them.

Sources:
- The matching is described in docs/decisions.md, under the saved review.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Answer, Finding, Level

TOPIC = "data"
TITLE = "Decisions on hold"


def advise(answer: Answer) -> Iterator[Finding]:
    if held := sum(d.concerns_rows and not d.is_applied and d.revoked is None for d in answer.plan.decisions):
        yield Finding(
            Level.CHECK,
            f"{words.count(held, 'row decision is', 'row decisions are')} held, and not applied",
            "The data file has changed since the review was saved, and the records concerned have changed or could "
            "not be found for certain.",
            "It may. These results do not include those decisions.",
            "In the data check, apply each one to its patient, or undo it.",
            limitation=f"{words.count(held, 'decision')} on single records, made on an earlier version of the data, "
            "could not be matched to the final data and had no effect on the analysis.",
        )
