"""A date or time of the event that is unknown, and so counts as no event.

Follow-up that is made from dates takes a blank date of the event to mean that there was none. A date that is coded,
marked or written as unknown is blank too, which would make a survivor of a patient who died. Only the user can say
which it was. The same goes for a number, such as the days to death, whose blank a formula reads as no event.

Sources:
- How dates become follow-up is described in docs/preparing.md.
"""

from collections.abc import Iterator

from modelreview import words
from modelreview.advice import Answer, Finding, Level
from modelreview.advice.remedies import compared

TOPIC = "data"
TITLE = "Unknown dates of events"


def advise(answer: Answer) -> Iterator[Finding]:
    for name, rows in answer.cohort.undated.items():
        label, count = answer.label(name), words.count(len(rows), "row")
        refit = answer.analysis.without_rows(rows, f"those with an unknown {label}")
        yield Finding(
            Level.CHECK,
            f"An unknown {label} is counted as no event",
            f"{label} is unknown in {count}. A blank there means that the event never happened, so that is how the "
            f"model counts {'them' if rows[1:] else 'it'}.",
            "Yes, if the event did happen: it is then missing from the results, and the risk is too low.",
            "Did the event happen? If so, give the time or your best estimate, or leave the patient out. If not, say "
            "so. In Python, that is the status “unknown” with no_event=True.",
            limitation=f"Where {label} was unknown, we assumed that there had been no event."
            + compared(answer, refit, "Without those observations"),
            variables=(name,),
            rows=tuple(rows),
            refits=(refit,),
            asks_if_it_happened=True,
        )
