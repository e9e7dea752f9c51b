"""The nights of a run, grouped by the full refit that each builds on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from flows.config.root import Config
from flows.nightly.nights import Night
from flows.nightly.refit import Refit


@dataclass(frozen=True)
class Spell:
    """Consecutive nights on one refit: the stored one, or a new one at the first night."""

    refit_as_of: datetime
    refit_reason: str | None
    """Why there is a new refit. None for the stored one."""
    nights: list[Night] = field(default_factory=list)


def plan_spells(
    nights: Sequence[Night], stored: Refit | None, config: Config, *, refit_tonight: bool
) -> list[Spell]:
    outdated = stored.why_unusable(config) if stored else "no earlier night left one"
    spells: list[Spell] = []
    for night in nights:
        choices = spells[-1:]
        if stored and not outdated and stored.as_of <= night.as_of:
            choices.append(Spell(stored.as_of, None))
        spell = max(choices, key=lambda choice: choice.refit_as_of, default=None)
        if refit_tonight and night is nights[-1]:
            spell = Spell(night.as_of, "it was asked for")
        elif spell is None:
            spell = Spell(night.as_of, outdated or "the stored refit is from a later time")
        elif _is_due(spell.refit_as_of, night.as_of, config.nightly.refit_days):
            spell = Spell(night.as_of, "it was due")
        if not spells or spell is not spells[-1]:
            spells.append(spell)
        spell.nights.append(night)
    return spells


def _is_due(last_refit: datetime, as_of: datetime, refit_days: int) -> bool:
    age = as_of.date() - last_refit.astimezone(as_of.tzinfo).date()
    return refit_days > 0 and age >= timedelta(days=refit_days)
