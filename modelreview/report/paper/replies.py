"""Replies, with this analysis's numbers, to what reviewers usually ask."""

from collections.abc import Iterator

from modelreview.report.blocks import Block, Heading, Paragraph
from modelreview.report.paper.prose import paragraphs
from modelreview.report.paper.standing import alarms, declared
from modelreview.report.presentation import presentations, run
from modelreview.report.view import View


def replies(view: View) -> Iterator[Block]:
    for presentation in presentations():
        if (reply := presentation.reply) and (said := list(filter(None, run(reply.sentences, view)))):
            topics = (presentation.topic, *reply.other_topics)
            said += [finding.as_limitation for finding in declared(view.review, topics)]
            own = [finding for finding in view.review.findings if finding.topic in topics]
            unsettled = (a for a in alarms(view.review) if a.topic in topics or any(f.is_part_of(a) for f in own))
            said += [f"[Settle this before you reply: {alarm.title}.]" for alarm in unsettled]
            yield Heading(reply.question, 3)
            yield from map(Paragraph, paragraphs(dict.fromkeys(said)))
