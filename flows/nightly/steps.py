"""The steps of a nightly run. Its nights, its refits and its snapshot go into one commit."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial

from flows.collect import collect
from flows.config.root import Config
from flows.graph.catalog import needed_for
from flows.graph.inputs import COMPANIES, INDEX, NEWS, NEWS_VERSIONS, PRICES
from flows.graph.market import RESPONSES
from flows.nightly import refit as refits
from flows.nightly.freshness import JustLateError, require_news, require_prices
from flows.nightly.ledger import Ledger
from flows.nightly.plan import Spell
from flows.nightly.refit import Refit
from flows.nightly.signals import new_signals, train_forecaster
from flows.nightly.tables import UpdatedTables
from flows.nightly.update import Update, Updater
from flows.orchestration.step import Retry, Step
from flows.pipeline.build import Build
from flows.pipeline.publishing import REFIT_FOLDER, carry_refit, remember, write_snapshot
from flows.pipeline.run import stage_steps
from flows.progress import log, stage_progress
from flows.stages.interface import Inputs
from flows.workfolder.folder import Commit
from market.calendar import TradingCalendar
from preprocessing.errors import SourceDownError


class NightlySteps:
    """Iterate to get the steps. Each must be performed before the next is taken."""

    _refit: Refit
    _last_update: Update

    def __init__(
        self, config: Config, spells: Sequence[Spell], stored: Refit | None, commit: Commit
    ) -> None:
        self._as_of = spells[-1].nights[-1].as_of
        self._config = config.at(self._as_of)
        self._spells, self._stored, self._commit = spells, stored, commit
        self._build = Build(self._config, commit=commit)
        self._ledger = Ledger(self._build.folder.record)

    def __iter__(self) -> Iterator[Step]:
        passing_faults = Retry((SourceDownError, JustLateError), self._config.nightly.retry_seconds)
        yield Step("take in", self._take_in, retry=passing_faults)
        yield from stage_steps(self._build, [refits.RESPONSES])
        for spell in self._spells:
            yield from self._choose_refit(spell)
            yield Step("signals", partial(self._forecast, spell))
        yield Step("update tables", self._update_tables)
        yield from stage_steps(self._build, refits.RENEWED)
        yield Step("snapshot", self._write_snapshot)

    @property
    def _current(self) -> Inputs:
        return self._build.inputs([COMPANIES, NEWS, NEWS_VERSIONS, PRICES, INDEX, RESPONSES])

    def _take_in(self) -> None:
        with stage_progress("collect") as progress:
            collect(self._config, self._build.folder.record, progress)
        self._build.results.clear()  # On a retry, the files may have changed.
        for stage in refits.READERS:
            self._build.ensure(stage)
        calendar, current = TradingCalendar(self._config.exchange), self._current
        prices, index = (current.read(table, ["date", "close"]) for table in (PRICES, INDEX))
        require_prices(prices, index, self._as_of, calendar, now=datetime.now(UTC))
        known_at = current.read(NEWS, ["known_at"])["known_at"]
        require_news(known_at, self._as_of, self._config.nightly.max_quiet_days, calendar)

    def _choose_refit(self, spell: Spell) -> Iterator[Step]:
        if self._stored and not spell.refit_reason:
            self._refit = self._stored
            return
        log.info("Full refit as of %s: %s", f"{spell.refit_as_of:%F %R}", spell.refit_reason)
        build = Build(self._config.at(spell.refit_as_of), commit=self._commit)
        # Only the last refit reaches the snapshot. Signals need no more than the others' fits.
        is_last = spell is self._spells[-1]
        yield from stage_steps(
            build, refits.refit_stages(build.config) if is_last else needed_for([refits.FIT])
        )
        yield Step("keep refit", partial(self._keep_refit, build))

    def _keep_refit(self, build: Build) -> None:
        remember(build.results, self._commit)
        self._refit = Refit.keep(build, self._commit.snapshot / REFIT_FOLDER)

    def _forecast(self, spell: Spell) -> None:
        with stage_progress("signals") as progress:
            updater = Updater(self._refit, self._current, spell.nights[-1].as_of, self._config)
            forecaster = train_forecaster(self._refit.inputs, self._config.exchange)
            for done, night in enumerate(spell.nights):
                progress(f"{night.day:%F}", done, len(spell.nights))
                self._last_update = updater.at(night.as_of)
                earlier = self._ledger.signals_for(night.day)
                self._ledger.add(
                    night, spell, new_signals(night, self._last_update, forecaster, earlier)
                )

    def _update_tables(self) -> None:
        self._ledger.write(self._commit)
        of_refit = self._refit.results
        for stage in refits.frozen_stages(self._config):
            self._build.results[stage] = of_refit[stage]
        tables = UpdatedTables(self._refit.inputs, self._last_update, self._current, self._config)
        self._build.substitute(refits.CORPUS, tables.corpus(), of_refit[refits.CORPUS])
        self._build.substitute(refits.FIT, tables.topics(), of_refit[refits.FIT])

    def _write_snapshot(self) -> None:
        if self._refit is self._stored:
            carry_refit(self._build.folder.latest, self._commit.snapshot)
        write_snapshot(self._build, self._commit)
