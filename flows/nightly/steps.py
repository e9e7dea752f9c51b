"""The steps of a nightly run. Its nights, its refits and its snapshot go into one commit."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import partial

from flows.collect import collect
from flows.config.root import Config
from flows.graph.catalog import needed_for
from flows.graph.inputs import COMPANIES, INDEX, NEWS, NEWS_VERSIONS, PRICES
from flows.graph.market import RESPONSES
from flows.nightly import refit as refits
from flows.nightly.freshness import JustLateError, require_news, require_open_corpus, require_prices
from flows.nightly.ledger import Ledger
from flows.nightly.nights import Agenda, agenda
from flows.nightly.plan import Spell, plan_spells
from flows.nightly.refit import Refit
from flows.nightly.signals import new_signals, train_forecaster
from flows.nightly.tables import UpdatedTables
from flows.nightly.update import Update, Updater
from flows.orchestration.step import Retry, Step
from flows.pipeline.build import Build
from flows.pipeline.publishing import (
    REFIT_FOLDER,
    carry_refit,
    remember,
    renew_signals,
    write_snapshot,
)
from flows.pipeline.run import stage_steps
from flows.progress import log, stage_progress
from flows.stages.interface import Inputs
from flows.workfolder.folder import Commit, WorkFolder
from market.calendar import TradingCalendar
from preprocessing.errors import SourceDownError


class NightlySteps:
    """Iterate to get the steps. Each must be performed before the next is taken."""

    agenda: Agenda
    _build: Build
    _refit: Refit
    _last_update: Update

    def __init__(self, config: Config, commit: Commit, since: date | None, refit: bool) -> None:
        self._config, self._commit = config, commit
        self._since, self._refit_tonight = since, refit
        self._calendar = TradingCalendar(config.exchange)
        self._folder = WorkFolder(config.workdir)
        self._ledger = Ledger(self._folder.record, config.model.topics)
        self._stored = Refit.load(self._folder.latest / REFIT_FOLDER)

    def __iter__(self) -> Iterator[Step]:
        passing_faults = Retry((SourceDownError, JustLateError), self._config.nightly.retry_seconds)
        yield Step("take in", self._take_in, retry=passing_faults)
        spells = plan_spells(
            self.agenda.nights, self._stored, self._config, refit_tonight=self._refit_tonight
        )
        for spell in spells:
            yield from self._choose_refit(
                spell, spell is spells[-1] and not self.agenda.is_backfill
            )
            yield Step("signals", partial(self._forecast, spell))
        self._ledger.write(self._commit)
        if self.agenda.is_backfill:
            yield Step("snapshot", partial(renew_signals, self._folder.latest, self._commit))
            return
        yield Step("update tables", self._update_tables)
        yield from stage_steps(self._build, refits.RENEWED)
        yield Step("snapshot", self._write_snapshot)

    @property
    def _current(self) -> Inputs:
        return self._build.inputs([COMPANIES, NEWS, NEWS_VERSIONS, PRICES, INDEX, RESPONSES])

    def _take_in(self) -> None:
        config, calendar = self._config, self._calendar
        with stage_progress("collect") as progress:
            collect(config, self._folder.record, progress)
        # Read after collecting, since an undated article is known from when it was collected.
        now = datetime.now(UTC)
        self.agenda = agenda(config.as_of, self._since, self._ledger.nights, calendar, now=now)
        if not self.agenda.nights:
            return
        last = self.agenda.nights[-1]
        self._ledger.require_same_topics(last)
        require_open_corpus(config.corpus.end, last.as_of)
        self._build = Build(config.at(last.as_of), commit=self._commit)
        for stage in refits.READERS:
            self._build.ensure(stage)
        prices, index = (self._current.read(t, ["date", "close"]) for t in (PRICES, INDEX))
        require_prices(prices, index, last.as_of, calendar, now=now)
        known_at = self._current.read(NEWS, ["known_at"])["known_at"]
        require_news(known_at, last.as_of, config.nightly.max_quiet_days, calendar)
        self._build.ensure(refits.RESPONSES)

    def _choose_refit(self, spell: Spell, is_published: bool) -> Iterator[Step]:
        if self._stored and not spell.refit_reason:
            self._refit = self._stored
            return
        log.info("Full refit as of %s: %s", f"{spell.refit_as_of:%F %R}", spell.refit_reason)
        build = Build(self._config.at(spell.refit_as_of), commit=self._commit)
        # Signals need no more of a refit than its fit.
        stages = refits.refit_stages(build.config) if is_published else needed_for([refits.FIT])
        yield from stage_steps(build, stages)
        yield Step("keep refit", partial(self._keep_refit, build, is_published))

    def _keep_refit(self, build: Build, is_published: bool) -> None:
        # A refit of the past takes its topic numbers from the record's last model, and sets none.
        if is_published or not (self._ledger.nights["as_of"] > build.config.as_of).any():
            remember(build.results, self._commit)
        published = self._commit.snapshot / REFIT_FOLDER
        folder = published if is_published else self._folder.cache.scratch("refit")
        self._refit = Refit.keep(build, folder)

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
        of_refit = self._refit.results
        for stage in refits.frozen_stages(self._config):
            self._build.results[stage] = of_refit[stage]
        tables = UpdatedTables(self._refit.inputs, self._last_update, self._current, self._config)
        self._build.substitute(refits.CORPUS, tables.corpus(), of_refit[refits.CORPUS])
        self._build.substitute(refits.FIT, tables.topics(), of_refit[refits.FIT])

    def _write_snapshot(self) -> None:
        if self._refit is self._stored:
            carry_refit(self._folder.latest, self._commit.snapshot)
        write_snapshot(self._build, self._commit)
