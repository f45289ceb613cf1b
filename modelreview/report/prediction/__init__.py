"""The parts of a report that concern prediction models, and the demonstration of stepwise selection."""

from modelreview.prediction.external import External
from modelreview.report.prediction.external import external_blocks, external_verdict, miscalibration, validate_external
from modelreview.report.prediction.internal import prediction_blocks, validation_figure
from modelreview.report.prediction.paper import prediction_exhibits, prediction_methods, prediction_results, size_table
from modelreview.report.prediction.size import riley_blocks
from modelreview.report.prediction.stepwise import stepwise_blocks

__all__ = [
    "External",
    "external_blocks",
    "external_verdict",
    "miscalibration",
    "prediction_blocks",
    "prediction_exhibits",
    "prediction_methods",
    "prediction_results",
    "riley_blocks",
    "size_table",
    "stepwise_blocks",
    "validate_external",
    "validation_figure",
]
