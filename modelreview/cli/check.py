"""`modelreview check`: one review, from the files that it reads to those that it writes."""

import argparse
import json
from typing import TYPE_CHECKING, Any

from modelreview import destinations, words
from modelreview.cli.console import say, status_line
from modelreview.cli.flags import as_typed, flags_of
from modelreview.cli.inputs import one_analysis, read_draft, second_file, table_and_plan
from modelreview.cli.outputs import content_of, files_to_write, require_decisions_kept
from modelreview.report.writers.terminal import inert, to_text

if TYPE_CHECKING:
    from modelreview.manuscript import DraftCheck, Manuscript
    from modelreview.report.blocks import Blocks
    from modelreview.report.prediction import External
    from modelreview.reviewing import Review


def run_check(given: argparse.Namespace) -> bool:
    """Returns whether anything needs action."""
    outputs = files_to_write(given)
    with status_line() as doing:
        doing("Reading the file...")
        draft = read_draft(given)
        table, plan, notes, kept = table_and_plan(given)
        plan = one_analysis(given, plan) if given.analysis else plan
        second, kept, unfinished = second_file(given, plan, kept)
        for path in given.save:
            require_decisions_kept(path.expanduser(), given.plan, table, plan, kept)

        doing("Fitting the model...")
        from modelreview.provenance import row_decisions
        from modelreview.report.documents.summary import summary_blocks
        from modelreview.report.prediction import external_blocks, validate_external
        from modelreview.reviewing import review

        result, notes = review(table, plan), (*notes, *unfinished)
        external = validate_external(result, second) if second else None
        doing("Refitting it under every doubt...")
        checked, remarks = _checked(result, draft, external) if draft else (None, [])
        if given.json:
            held = [decision.model_dump() for decision in row_decisions(plan, held=True)]
            more = {"notes": (*table.notes, *notes), "held_decisions": held} | (checked.to_dict() if checked else {})
            said = json.dumps(result.to_dict() | more, indent=2, allow_nan=False)
        else:
            tested = external_blocks(external, public=False) if external else ()
            summary = summary_blocks(result, (*_notes_in_use(result), *notes))
            said = to_text([*summary, *_how_to_answer(result), *tested, *remarks])
        doing("Writing the files...")
        destinations.write_all(
            {path: content_of(kind, path, result, external, kept, checked) for kind, path in outputs}
        )
    say(said)
    for _, path in outputs:
        say(inert(f"Wrote {path}"), error=True)
    return result.any_needs_action or bool(checked and checked.remarks)


def _checked(review: "Review", draft: "Manuscript", external: "External | None") -> tuple["DraftCheck", "Blocks"]:
    from modelreview.manuscript import check_draft, draft_blocks

    checked = check_draft(review, draft, external=external)
    return checked, draft_blocks(checked)


def _how_to_answer(review: "Review") -> "Blocks":
    """The flags that stand for the wizard's buttons: its denials, and the remedies of alarms."""
    from modelreview.advice.denials import Denial
    from modelreview.report.blocks import Bullets, Heading

    ways, plan = [], review.cohort.plan
    for card in review.cards:
        for remedy in card.remedies:
            changed = {name: value for name, value in remedy.fields.items() if value != getattr(plan, name)}
            if isinstance(remedy, Denial):
                ways.append(f"If you have {remedy.summary}, add {as_typed(remedy.fields)}")
            elif card.level.is_alarm and remedy.makes:
                ways.append(
                    f"{remedy.label}: no flag changes the table. Use the wizard, and its saved review as the plan"
                )
            elif card.level.is_alarm and changed:
                ways.append(f"{remedy.label}: {_flags_for(changed)}")
    if any(card.remedies for card in review.cards if card.level.is_alarm):
        ways.append("A new command is a new review, so say in the paper that you made the change after seeing results")
    if review.needs_action:
        ways.append("To declare an alarm instead, use the wizard. Its saved review can then be the plan")
    return [Heading("The flags for these", 3), Bullets(tuple(dict.fromkeys(ways)))] if ways else []


def _flags_for(fields: dict[str, Any]) -> str:
    """A field that is emptied has no flag that says so."""
    gone = [name for name, value in fields.items() if value in (None, (), [], {})]
    given = as_typed({name: value for name, value in fields.items() if name not in gone})
    without = f"leave out {words.listing(flags_of(name)[0] for name in gone)}" if gone else ""
    return ", and ".join(filter(None, [given, without]))


def _notes_in_use(review: "Review") -> tuple[str, ...]:
    cohorts = [review.cohort, *(each.review.cohort for each in review.secondary if each.review)]
    used = (name for cohort in cohorts for name in (*cohort.columns_in_use, *cohort.plan.table_one))
    notes = review.table.notes_for({part for name in used for part in (name, *review.cohort.origins.parts(name))})
    if others := len(review.table.notes) - len(notes):
        return *notes, f"--json gives {words.count(others, 'note')} on how the columns that you do not use were read."
    return notes
