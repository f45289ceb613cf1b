"""Table + Plan -> the table as the user's decisions leave it, and the rows that can be analysed."""

from modelreview.cohort.editing import distinct, edit, is_categorical, matching, recognises
from modelreview.cohort.selection import Cohort, FlowStep, select

__all__ = ["Cohort", "FlowStep", "distinct", "edit", "is_categorical", "matching", "recognises", "select"]
