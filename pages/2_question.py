"""Step 2: the question, read back with counts."""

from modelreview.decisions import Derive
from modelreview.ui import frame, history, steps, widgets
from modelreview.ui.forms import analyses, measure, options, outcome, question, recipes, structure

with frame.page(steps.QUESTION) as work:
    analyses.guide(work)
    question.ask_purpose(work)
    outcome.ask_outcome(work)
    question.ask_predictors(work)
    recipes.invite(work)
    history.decisions(work, "Columns that you made", Derive)
    if not work.unfinished:
        outcome.read_back(work)
        structure.query_event(work)
        measure.ask_competing(work)
        for name in work.analysis.cohort.plan.exposures:
            question.ask_reference(work, name)
        question.ask_categories(work)
        if not outcome.unanswered(work):
            question.show_obstacle(work)
        measure.invite(work)
        widgets.folded("Names, units and what the codes mean", "names", lambda: options.ask_names(work))
        widgets.folded(
            "Another model, curves, interactions and more", "options", lambda: options.ask_model_options(work)
        )
        analyses.invite(work)
