"""The walk-forward test."""

from datetime import date

from pydantic import Field

from flows.config.base import Section


class EvaluationSettings(Section):
    folds: int = Field(
        5, ge=1, le=50, description="Equal stretches of days, each forecast by a refit before it."
    )
    start: date | None = Field(
        None, description="The first day to forecast. By default, after 40% of the covered days."
    )
